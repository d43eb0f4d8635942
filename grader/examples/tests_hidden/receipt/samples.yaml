- name: counts-once
  about: Charges for an item only the first time.
  edits:
    - {file: receipt.py, old: "total += prices[item]", new: "total += prices[item]; prices[item] = 0"}
  expect: {q1: 7.5}
  hint: more than once
