- name: starts-at-zero
  about: Takes 0 as the best so far.
  edits:
    - {file: Largest.java, old: "int best = numbers[0];", new: "int best = 0;"}
  expect: {q1: 7.5}
  hint: negative
