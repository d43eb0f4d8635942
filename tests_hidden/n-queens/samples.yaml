# Invented work. The first six are right.
- name: older-template
  about: >-
    In the shape of Udacity's notebook, with failing cells, a demo at N = 16, lists of constraints, four symbols in
    diffDiag, and a search that leaves is_consistent to make the assignment.
  remove: [n_queens.ipynb]
  expect: {heuristics: 0}
- name: forward-checking
  about: A .py file whose search needs its own inference, of another signature, and a method that our CSP lacks.
  remove: [n_queens.ipynb]
  expect: {heuristics: 2}
- name: five-times-slower
  about: Its CSP does all of its work five times over.
  edits:
    - file: n_queens.ipynb
      append: |
        def five_times(function):
            return lambda *args: [function(*args) for _ in range(5)][-1]

        for method in "__init__", "is_complete", "is_consistent":
            setattr(NQueensCSP, method, five_times(getattr(NQueensCSP, method)))
- name: reuses-a-name
  about: A demo's loop variable takes the name under which the CSP looks for one of a generator's symbols.
  edits:
    - {file: n_queens.ipynb, old: 'symbols("row1 row2 distance")', new: 'symbols("a b c")'}
    - {file: n_queens.ipynb, append: "for distance in range(3):\n    print(distance)\n"}
- name: assigns-then-checks
  about: One assignment, changed in place before each check, with the middle rows first.
  edits:
    - file: n_queens.ipynb
      old: "sorted(legal_values(var, assignment, csp), key=squares_left, reverse=True)"
      new: "sorted(range(csp.size), key=lambda row: abs(row - csp.size // 2))"
    - file: n_queens.ipynb
      old: "        if csp.is_consistent(var, value, assignment) and (forced"
      new: |2-
                assignment[var] = value
                if csp.is_consistent(var, value, assignment) and backtrack(assignment, csp):
                    return assignment
                assignment.pop(var)
                if False and (forced
- name: new-csp-at-each-node
  about: Builds a new NQueensCSP for each node. Its nodes are counted all the same.
  edits:
    - {file: n_queens.ipynb, old: "**forced}, csp)", new: "**forced}, csp.again())"}
    - {file: n_queens.ipynb, old: "    def show(", new: "    def again(self):\n        new = NQueensCSP(self.size)\n        new.domains = self.domains\n        return new\n\n    def show("}

- name: crashes-on-one-square
  about: Given a single name, symbols() returns a symbol and not a tuple.
  edits:
    - file: n_queens.ipynb
      old: '[Symbol(f"q{column}") for column in range(N)]'
      new: 'symbols(" ".join(f"q{column}" for column in range(N)))'
  expect: {csp: 7.75}
  hint: N = 1
- name: one-diagonal
  about: diffDiag leaves out the absolute value. The CSP is right given a right generator.
  edits:
    - {file: n_queens.ipynb, old: "abs(row1 - row2)", new: "row1 - row2"}
  expect: {constraints: 2}
  hint: both diagonals
- name: one-digit-columns
  about: Reads each column from the last digit of its name, so it is right up to N = 10.
  edits:
    - {file: n_queens.ipynb, old: "distance: j - i", new: "distance: int(right.name[-1]) - int(left.name[-1])"}
  expect: {csp: 7}
  hint: one digit
- name: always-eight
  about: is_complete counts to 8, so it is right for the usual board alone.
  edits:
    - {file: n_queens.ipynb, old: "all(var in assignment for var in self.variables)", new: "len(assignment) == 8"}
  expect: {csp: 5.75}
  hint: whatever N is
- name: filed-once
  about: Files each constraint under the later column only.
  edits:
    - {file: n_queens.ipynb, old: "self._constraints[left] |= pair", new: "pass"}
  expect: {csp: 6.25}
  hint: both variables
- name: leaves-a-queen-behind
  about: is_consistent writes into the assignment and the search does not expect it. Each part passes alone.
  edits:
    - {file: n_queens.ipynb, old: "trial = {**assignment, var: value}", new: "trial = assignment; trial[var] = value"}
  expect: {search: 5.5, heuristics: 0}
  hint: leave a value
- name: never-backs-up
  about: Returns whatever the first consistent value leads to.
  edits:
    - {file: n_queens.ipynb, old: "if solution is not None:", new: "if True:"}
  expect: {search: 2.75, heuristics: 0}
  hint: undo
- name: search-for-eight
  about: The search counts to a global 8, so it is right for the usual board alone.
  edits:
    - {file: n_queens.ipynb, old: "if csp.is_complete(assignment):", new: "if len(assignment) == num_queens:"}
    - {file: n_queens.ipynb, append: "num_queens = 8\nprint(backtracking_search(NQueensCSP(num_queens)))\n"}
  expect: {search: 2.75, heuristics: 0}
  hint: not from a global
- name: gives-up-half-way
  about: With no value left, returns the queens so far, and not None.
  edits:
    - {file: n_queens.ipynb, old: "if solution is not None:", new: "if csp.is_complete(solution):"}
    - {file: n_queens.ipynb, old: "    return None\n", new: "    return assignment\n"}
  expect: {search: 4.5, heuristics: 0}
  hint: not the assignment so far
- name: no-csp
  about: The generators and the search are right, but there is no NQueensCSP.
  edits:
    - {file: n_queens.ipynb, old: "class NQueensCSP:", new: "class Draft:"}
  expect: {csp: 0, search: 5.5, heuristics: 0}
  hint: needs your NQueensCSP
- name: answer-and-count
  about: A right search that returns its number of queens beside the answer.
  edits:
    - {file: n_queens.ipynb, old: "return backtrack({}, csp)", new: "return csp.size, backtrack({}, csp)"}
  expect: {search: 7.25, heuristics: 0}
  hint: no counts beside it
- name: leftover-line
  about: Right but for a line at each dead end that uses a name which is gone. It beats never-backs-up.
  edits:
    - {file: n_queens.ipynb, old: "    return None\n", new: "    dead_ends.append(var)\n    return None\n"}
  expect: {search: 7.25, heuristics: 0}
  hint: every name
- name: misspelt-in-the-search
  about: The search depends on a misspelt name, so the tests cannot see the rest of it.
  edits:
    - {file: n_queens.ipynb, old: "return solution", new: "return soluton"}
  expect: {search: review, heuristics: review}
- name: misspelt-in-the-csp
  about: is_consistent misspells an attribute. The search is right, and keeps its marks.
  edits:
    - {file: n_queens.ipynb, old: "for rule in self._constraints[var])", new: "for rule in self._contraints[var])"}
  expect: {csp: review}
- name: undoes-too-late
  about: >-
    No heuristic. It takes a queen off only when a later row is refused, so one that failed in the last row stays.
    That skips nodes, which earns no bonus.
  edits:
    - file: n_queens.ipynb
      append: |
        def backtrack(queens, csp):
            for var in [var for var in csp.variables if var not in queens][:1]:
                csp.is_complete(queens)
                for row in sorted(csp.domains[var]):
                    if not csp.is_consistent(var, row, queens):
                        queens.pop(var, None)
                        continue
                    queens[var] = row
                    if backtrack(queens, csp):
                        return queens
                return None
            return queens
  expect: {search: 7, heuristics: 0}
- name: generator-for-show
  about: diffDiag covers one diagonal, and nothing is bound. is_consistent does its own arithmetic.
  edits:
    - {file: n_queens.ipynb, old: "abs(row1 - row2)", new: "row2 - row1"}
    - {file: n_queens.ipynb, old: "{diffRow.subs(binding), diffDiag.subs(binding)}", new: "{diffRow, diffDiag}"}
    - file: n_queens.ipynb
      old: "all(rule.subs(trial) for rule in self._constraints[var])"
      new: "all(abs(value - row) not in (0, abs(int(var.name[1:]) - int(q.name[1:]))) for q, row in assignment.items())"
  expect: {constraints: 2, csp: 7}
  hint: both diagonals
- name: one-diagonal-bound-twice
  about: diffDiag covers one diagonal, and the CSP binds it once for each. That does the job.
  edits:
    - {file: n_queens.ipynb, old: "abs(row1 - row2)", new: "row2 - row1"}
    - {file: n_queens.ipynb, old: "diffDiag.subs(binding)}", new: "diffDiag.subs(binding), diffDiag.subs(binding | {distance: i - j})}"}
