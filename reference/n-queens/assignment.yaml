title: N-queens
files: [n_queens.ipynb]
provided: [util.py]
packages: [sympy, numpy]
preload: [sympy, sympy.tensor.tensor, util]  # sympy imports the second at its first sum
stubs: [matplotlib, IPython]
limits: {cpu_seconds: 10}
questions:
  - {id: constraints, title: The constraint generators, marks: 4}
  - {id: csp, title: The CSP, marks: 8}
  - {id: search, title: Backtracking search, marks: 8}
  - {id: heuristics, title: Heuristics, marks: 3, bonus: true}
