title: Counting words
files: [words.c]
build: [gcc, -Wall, -O1, -o, words, words.c]  # once for each submission; students see its errors
questions:
  - {id: q1, title: The number of words, marks: 10}
