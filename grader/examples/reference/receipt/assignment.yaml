title: A shopping receipt
files: [receipt.py]
questions:
  - {id: q1, title: The total of a basket, marks: 10}
