- name: only-spaces
  about: Takes only a space as a gap.
  edits:
    - {file: words.c, old: "isspace(c)", new: "c == ' '"}
  expect: {q1: 7.5}
  hint: Tabs
