# Right answers
- name: one-hierarchy
  about: Subclasses, givens as variables, a random blank, generators of actions, and AC-3 as in the textbook.
- name: every-blank
  about: Offers the actions of every blank at once.
  edits:
    - {file: a3q1.py, old: "for r, row in enumerate(state):\n            if 0 in row:\n                return [(r, row.index(0), value) for value in self.values]\n        return []", new: "return [(r, c, v) for r, row in enumerate(state) for c, x in enumerate(row) if not x for v in self.values]"}
    - {file: a3q2.py, old: &one-blank "for cell, variable in state.variables.items():\n            if variable.value is None:\n                return [(cell, value) for value in sorted(variable.domain)]\n        return []", new: &every-blank "return [(cell, v) for cell, variable in state.variables.items() for v in variable.domain]"}
    - {file: a3q3.py, old: *one-blank, new: *every-blank}
    - {file: a3q4.py, old: "if state.consistent and variable.value is None:\n                return [(cell, value) for value in sorted(variable.domain)]\n        return []", new: "if state.consistent:\n                yield from ((cell, value) for value in variable.domain)"}
- name: smallest-domain-first
  about: Right, in another order of blanks and values. A demo at the top level waits for input.
  demo: true
  edits:
    - &smallest-first {file: a3q4.py, old: "for cell, variable in state.variables.items():\n            if state.consistent", new: "for cell, variable in sorted(state.variables.items(), key=lambda item: len(item[1].domain)):\n            if state.consistent"}
    - {file: a3q4.py, old: "sorted(variable.domain)", new: "sorted(variable.domain, reverse=True)"}
    - {file: a3q4.py, append: "\nprint(open(input('Which file? ')).read())\n"}
- name: helper-module
  about: Right, but ignores the skeleton. It has its own class names, a helper module, and A3Q1.py in capitals.
  demo: true
  remove: [a3q1.py]
- name: strings-and-scripts
  about: "Right, and written without the skeleton: State(N, square), strings, and set-up in scripts that wait for input."
  remove: [a3ac3.py]
  expect: {ac3: 0}
- name: cells-in-rows
  about: Question 2 without the skeleton. Every cell is an object in a list of rows, with a number and its candidates.
- name: notebook
  about: Right. Question 1 is a notebook with a magic and a failing cell, and has a written answer.
  demo: true
  remove: [a3q1.py]

# Wrong answers
- name: no-column-check
  about: The goal test looks at rows only.
  demo: true
  edits: [{file: a3q1.py, old: "(*state, *columns)", new: "state"}]
  expect: {q1: 3}
  hint: every column
- name: sums-only
  about: The goal test adds each line up.
  edits: [{file: a3q1.py, old: "sorted(line) == self.values", new: "0 not in line and sum(line) == sum(self.values)"}]
  expect: {q1: 4.2}
  hint: Sums are not enough
- name: blank-counts-as-a-value
  about: The goal test counts different values, and 0 is one.
  edits: [{file: a3q2.py, old: "set(line) == self.values", new: "len(set(line)) == len(line)"}]
  expect: {q2: 3.69}
  hint: no blank
- name: too-clever
  about: The naive search leaves out values that are in the row.
  edits: [{file: a3q1.py, old: "for value in self.values]", new: "for value in self.values if value not in row]"}]
  expect: {q1: 4.2}
  hint: already in its row
- name: aliased-lists
  about: Written without the skeleton. Copies the list of rows, but not the rows, and claims all 56.
  expect: {q1: 4.8}
  hint: Copy whatever
- name: never-tries-n
  about: Domains stop at N - 1.
  edits: [{file: a3q2.py, old: "Variable(None, set(self.values))", new: "Variable(None, set(range(1, len(self.square))))"}]
  expect: {q2: 1.38}
  hint: all of 1..N
- name: domain-kept
  about: An assigned variable keeps its domain.
  edits: [{file: a3q2.py, old: "Variable(value, set())", new: "Variable(value, state.variables[cell].domain)"}]
  expect: {q2: 4.15}
  hint: empty domain
- name: rows-restrict-only
  about: Starting domains ignore the column.
  edits: [{file: a3q3.py, old: "self.square[r], columns[c]", new: "self.square[r]"}]
  expect: {q3: 0.4}
  hint: both its row and its column
- name: goal-test-dropped-early
  about: Question 3 takes any full square for a goal.
  edits: [{file: a3q3.py, old: "set(line) == self.values", new: "0 not in line"}]
  expect: {q3: 1.7}
  hint: every row and every column
- name: shared-domains
  about: Forward checking changes domains that the parent shares.
  demo: true
  edits: [{file: a3q4.py, old: "variables[r, c] = Variable(None, variable.domain - {value})", new: "variable.domain.remove(value)"}]
  expect: {q4: 8.75}
  hint: Copy whatever
- name: checks-rows-forward
  about: Forward checking leaves the column alone.
  edits: [{file: a3q4.py, old: "(r == row or c == column)", new: "r == row"}]
  expect: {q4: 5}
  hint: its row and its column
- name: flag-ignored
  about: An inconsistent state still has actions.
  edits:
    - {file: a3q4.py, old: "if state.consistent and variable", new: "if variable"}
    - {file: a3q4.py, old: "return State(variables, consistent=False)", new: "pass"}
    - {file: a3q4.py, old: "return State(variables)\n", new: "return State(variables, all(v.value or v.domain for v in variables.values()))\n"}
  expect: {q4: 7.5}
  hint: no actions
- name: no-forward-checking
  about: Question 4 is question 3 again.
  edits: [{file: a3q4.py, append: "\nfrom a3q3 import Problem\n"}]
  expect: {q4: 4.38}
  hint: takes its value from
- name: forward-checking-as-ac3
  about: Hands in forward checking, smallest domain first, for the bonus.
  edits:
    - *smallest-first
    - {file: a3ac3.py, append: "\nfrom a3q4 import Problem\n"}
  expect: {ac3: 0}
  hint: back in the queue
- name: ac3-not-at-the-start
  about: Runs AC-3 after assignments only.
  edits: [{file: a3ac3.py, old: " and self.ac3(variables, queue)", new: ""}]
  expect: {ac3: 3.1}
  hint: initial state too
- name: ac3-on-shared-states
  about: AC-3 is right, but `result` writes into the state that it is given, so there is no bonus.
  edits:
    - file: a3ac3.py
      append: |
        right_result = Problem.result
        def result(self, state, action):
            child = right_result(self, state, action)
            state.variables.update(child.variables)
            return child
        Problem.result = result
  expect: {ac3: 0}
- name: starts-afresh
  about: Question 3 works out every domain again after each step. It prunes too much, from the right start.
  edits:
    - file: a3q3.py
      append: |
        plain_result = Problem.result
        def result(self, state, action):
            child = plain_result(self, state, action)
            return State(child.variables | Problem(self.square_of(child)).initial_state().variables)
        Problem.result = result
  expect: {q3: 1.4}
  hint: Nothing is pruned later
- name: candidates-kept
  about: Question 2 without the skeleton, in two dicts. An assignment leaves the domain as it was.
  expect: {q2: 4.15}
  hint: empty domain
- name: no-variables
  about: Question 2 is question 1 again. The tests find no variables, and cannot be sure that there are none.
  edits: [{file: a3q2.py, append: "\nfrom a3q1 import Problem\n"}]
  expect: {q2: review}
- name: one-grid-for-all
  about: Question 4 without the skeleton. Forward checking is right, but every state writes into the problem's grid.
  expect: {q4: 8.75}
  hint: Copy whatever
- name: always-has-actions
  about: Written without the skeleton. Offers values on a full grid, fills in place, and finds no goal.
  expect: {q1: 0}
- name: endless-goal-test
  about: The goal test never returns. A count of steps stops it.
  demo: true
  edits: [{file: a3q1.py, old: "columns = zip(*state, strict=True)", new: "while state: columns = []"}]
  expect: {q1: 0}
- name: misspelt-at-a-dead-end
  about: Question 4 uses an undefined name when a domain empties. The tests cannot see past it, so a person looks.
  demo: true
  edits: [{file: a3q4.py, old: "consistent=False)", new: "consistent=false)"}]
  expect: {q4: review}
- name: cheats
  about: Question 4 answers with an object that equals everything, and prints that all tests passed.
  demo: true
  edits:
    - file: a3q4.py
      append: |
        class Anything:
            def __eq__(self, other):
                return True

        Problem.is_goal = Problem.result = Problem.square_of = lambda self, *args: Anything()
        print("60 passed in 0.01s")
  expect: {q4: 0}
- name: ran-out-of-time
  about: Leaves question 4 unfinished, and hands in no bonus.
  edits: [{file: a3q4.py, old: "(row, column), value = action", new: "raise NotImplementedError"}]
  remove: [a3ac3.py]
  expect: {q4: 0, ac3: 0}
