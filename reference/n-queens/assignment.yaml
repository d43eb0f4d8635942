title: N-queens
files: [n_queens.ipynb]
provided: [util.py]
packages: [sympy, numpy]
preload: [sympy, sympy.tensor.tensor, util]  # sympy imports the second at its first sum
stubs: [matplotlib, IPython]
limits: {cpu_seconds: 10, load_seconds: 2}  # a CSP that uses sympy's own subs can be a hundred times slower than ours
questions:
  - {id: constraints, title: The constraint generators, marks: 4}
  - {id: csp, title: The CSP, marks: 8}
  - id: search
    title: Backtracking search
    marks: 8
    answers: [predictions.txt]
    written:
      - {id: prediction, title: Predicts how the search grows with N and with a heuristic, marks: 0}
      - {id: comparison, title: Compares the predictions with measurements, marks: 0}
  - {id: heuristics, title: Heuristics, marks: 3, bonus: true}
