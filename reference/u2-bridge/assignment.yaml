title: U2 at the bridge
files: [u2.py]
provided: [bridge.py, compare.py, check_heuristic.py]
limits: {cpu_seconds: 10, load_seconds: 3}
questions:
  - {id: warmup, title: A plan by hand, marks: 2}
  - {id: state, title: The state, marks: 8}
  - {id: search, title: The search loop, marks: 5}
  - {id: bfs_dfs, title: Breadth-first and depth-first search, marks: 5}
  - {id: ids, title: Depth-limited search and iterative deepening, marks: 3}
  - id: astar
    title: A* search
    marks: 5
    answers: [results.txt]
    written:
      - {id: table, title: A table of each search's plan and its counts of nodes, marks: 0}
  - id: admissible
    title: Is h admissible?
    answers: [admissible.txt]
    written:
      - {id: proof, title: A right verdict with a proof or a counterexample, marks: 2}
  - id: extra
    title: A better heuristic, or SMA*
    marks: 3
    bonus: true
    answers: [extra.txt]
    written:
      - {id: argument, title: "For the option that counts: the two proofs, or the four runs explained", marks: 2}
