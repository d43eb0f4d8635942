- name: forgets-the-error
  about: Right code, with tests that never try a bad year.
  edits:
    - {file: test_leap.py, old: "def test_year_zero", new: "def year_zero"}
  expect: {q1: 4, q2: 4}
  hint: refused
- name: always-fails
  about: A test that fails on every version catches nothing.
  edits:
    - {file: test_leap.py, old: "assert is_leap(year) == expected", new: "assert False"}
  expect: {q1: 4, q2: 0}
