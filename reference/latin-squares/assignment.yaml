title: Latin squares
files: [a3q1.py, a3q2.py, a3q3.py, a3q4.py, a3ac3.py]
provided: [A1Search.py, square_files.py, run_solver.py, probe_trees.py]
packages: [numpy]
stubs: [matplotlib]
limits: {cpu_seconds: 10, load_seconds: 3}
questions:
  - id: q1
    title: Naive search
    marks: 6
    answers: [a3q1.txt, a3q1_EXECUTION.txt]
    written:
      - {id: execution, title: Says how to run the code, marks: 1}
      - {id: count, title: "Reports how many of the 56 are solved, with evidence", marks: 3}
      - {id: largest, title: "Gives the largest order solved, and what limits it", marks: 2}
      - {id: prediction, title: Makes a reasoned prediction for question 2, marks: 3}
      - {id: rising, title: &rising Tries the examples in rising difficulty, marks: 0}
      - {id: times, title: &times Predicts the times for the next-largest and the largest square, marks: 0}
  - id: q2
    title: Variables and domains
    marks: 6
    answers: [a3q2.txt, a3q2_EXECUTION.txt]
    written:
      - {id: execution, title: Says how to run the code, marks: 1}
      - {id: count, title: "Reports the count and the largest order, with evidence", marks: 3}
      - {id: comparison, title: "Compares with question 1, and explains", marks: 3}
      - {id: prediction, title: Makes a reasoned prediction for question 3, marks: 2}
      - {id: rising, title: *rising, marks: 0}
      - {id: times, title: *times, marks: 0}
  - id: q3
    title: Smaller starting domains
    marks: 2
    answers: [a3q3.txt, a3q3_EXECUTION.txt]
    written:
      - {id: count, title: "Reports the count and the largest order, with evidence that can be rerun", marks: 1}
      - {id: comparison, title: "Compares with question 2, and explains", marks: 1}
      - {id: prediction, title: Makes a reasoned prediction for question 4, marks: 1}
      - {id: rising, title: *rising, marks: 0}
      - {id: times, title: *times, marks: 0}
  - id: q4
    title: Forward checking
    marks: 10
    answers: [a3q4.txt, a3q4_EXECUTION.txt]
    written:
      - {id: count, title: "Reports the count, with evidence that can be rerun", marks: 2}
      - {id: comparison, title: "Compares with question 3, and explains", marks: 2}
      - {id: harder, title: Reports on the harder examples, marks: 1}
  - {id: ac3, title: Arc consistency, marks: 5, bonus: true}
experiments:
  - {question: q1, title: Examples solved of 56, cpu_seconds: 10, give_up_after: 3}
  - {question: q2, title: Examples solved of 56, cpu_seconds: 10, give_up_after: 3}
  - {question: q3, title: Examples solved of 56, cpu_seconds: 10, give_up_after: 3}
  - {question: q4, title: Examples solved of 56, cpu_seconds: 10, give_up_after: 6}
