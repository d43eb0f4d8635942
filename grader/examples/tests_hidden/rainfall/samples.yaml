- name: never-resets
  about: Counts all dry months, whether or not they are in a row.
  edits:
    - {file: rainfall.ipynb, old: "else 0", new: "else spell"}
  expect: {q1: 4, q2: 4}
  hint: wet month
