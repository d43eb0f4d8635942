title: The largest number
files: [Largest.java]
build: [javac, Largest.java]  # once for each submission; students see its errors
questions:
  - {id: q1, title: The largest of some numbers, marks: 10}
