title: A year of rain
files: [rainfall.ipynb]
questions:
  - {id: q1, title: The year's total, marks: 4, tests: ["*::test_total*"]}
  - id: q2
    title: Dry spells
    marks: 6
    tests: ["*::test_spell*"]
    answers: [rainfall.ipynb]
    written: [{id: why, title: Says that a total hides when the rain fell, marks: 2}]
