# Invented work, as edits of the reference. `validate` checks each one's marks, and `demo` grades them.
- name: uses-the-library
  about: Right, in another style.
  edits:
    - file: median.py
      old: "return ordered[middle] if is_odd else (ordered[middle - 1] + ordered[middle]) / 2"
      new: "from statistics import median; return median(numbers)"
  expect: {q1: 10}
- name: sorts-in-place
  about: Changes the caller's list.
  edits:
    - {file: median.py, old: "ordered = sorted(numbers)", new: "numbers.sort(); ordered = numbers"}
  expect: {q1: 8.75}
  hint: caller's list
- name: upper-middle
  about: Forgets that a count can be even.
  edits:
    - {file: median.py, old: "if is_odd else", new: "if True else"}
  expect: {q1: 6.25}
  hint: even
