title: Modelling with constraints
files: [models.py]
provided: [puzzles.py, solve.py]
packages: [python-constraint2]
preload: [constraint]
limits: {cpu_seconds: 10, load_seconds: 3}
questions:
  - {id: colouring, title: Map colouring, marks: 2}
  - id: cryptarithm
    title: Cryptarithms
    marks: 6
    answers: [cryptarithm.txt]
    written:
      - {id: order, title: "Explains why the order needs few guesses, with counts", marks: 2}
  - {id: schedule, title: Scheduling, marks: 4}
  - id: queens
    title: Queens, two ways
    marks: 4
    answers: [queens.txt]
    written:
      - {id: size, title: Counts each model's variables and constraints in terms of N, marks: 2}
  - {id: photo, title: An aerial photo, marks: 4}
  - id: flute
    title: Who plays the flute?
    marks: 4
    answers: [flute.txt]
    written:
      - {id: hidden, title: Explains what the helper variables add in the variant, marks: 2}
  - {id: zebra, title: The zebra, marks: 4}
  - id: crossword
    title: A crossword
    marks: 6
    answers: [crossword.txt]
    written:
      - {id: start, title: "Says whether it starts arc consistent, with a reason that can be checked", marks: 2}
  - id: lines
    title: Line labelling, two ways
    marks: 6
    answers: [lines.txt]
    written:
      - {id: compare, title: Compares the two models of the cube and reads its labellings, marks: 2}
