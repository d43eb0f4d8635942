title: Leap years, and testing them
files: [leap.py, test_leap.py]  # students hand in their tests too
questions:
  - {id: q1, title: The rule, marks: 4, tests: ["test_public.py::*", "test_rule.py::*"]}
  - {id: q2, title: Your tests, marks: 6}
