- file: a3q1.py
  old: "columns = zip(*state, strict=True)"
  new: "columns = zip(*state, strict=False)"
  reason: &zip The rows of a square are all of one length.
- file: a3q2.py
  old: "return all(set(line) == self.values for line in (*rows, *zip(*rows, strict=True)))"
  new: "return all(set(line) == self.values for line in (*rows, *zip(*rows, strict=False)))"
  reason: *zip
- file: a3q3.py
  old: "return all(set(line) == self.values for line in (*rows, *zip(*rows, strict=True)))"
  new: "return all(set(line) == self.values for line in (*rows, *zip(*rows, strict=False)))"
  reason: *zip
- file: a3q3.py
  old: "columns = list(zip(*self.square, strict=True))"
  new: "columns = list(zip(*self.square, strict=False))"
  reason: *zip
- file: a3q4.py
  old: "columns = list(zip(*self.square, strict=True))"
  new: "columns = list(zip(*self.square, strict=False))"
  reason: *zip
- file: a3ac3.py
  old: "column_lacks = [values.difference(column) for column in zip(*square, strict=True)]"
  new: "column_lacks = [values.difference(column) for column in zip(*square, strict=False)]"
  reason: *zip
- file: a3q4.py
  old: "self.values = set(range(1, len(square) + 1))"
  new: "self.values = set(range(0, len(square) + 1))"
  reason: &zero A blank's row holds a 0, so 0 is taken out of its domain again.
- file: a3ac3.py
  old: "values = set(range(1, len(square) + 1))"
  new: "values = set(range(0, len(square) + 1))"
  reason: *zero
- file: a3ac3.py
  old: "r, c = min(state.choices, key=lambda cell: len(variables[cell].domain) / self.trouble[cell])"
  new: "r, c = min(state.choices, key=lambda cell: len(variables[cell].domain) * self.trouble[cell])"
  reason: &order It changes only which blank is filled next, which is the student's choice.
- file: a3ac3.py
  old: "return State(variables, consistent, tuple(c for c in variables if len(variables[c].domain) > 1))"
  new: "return State(variables, consistent, tuple(c for c in variables if len(variables[c].domain) >= 1))"
  reason: *order
- file: a3ac3.py
  old: "return State(variables, True, tuple(c for c in state.choices if len(variables[c].domain) > 1))"
  new: "return State(variables, True, tuple(c for c in state.choices if len(variables[c].domain) >= 1))"
  reason: *order
- file: a3ac3.py
  old: "self.trouble = dict.fromkeys(self.domains, 1)  # grows with each dead end that a cell has a part in"
  new: "self.trouble = dict.fromkeys(self.domains, 2)  # grows with each dead end that a cell has a part in"
  reason: *order
- file: a3ac3.py
  old: "return State(variables, consistent, tuple(c for c in variables if len(variables[c].domain) > 1))"
  new: "return State(variables, consistent, tuple(c for c in variables if len(variables[c].domain) > 0))"
  reason: *order
- file: a3ac3.py
  old: "return State(variables, True, tuple(c for c in state.choices if len(variables[c].domain) > 1))"
  new: "return State(variables, True, tuple(c for c in state.choices if len(variables[c].domain) > 0))"
  reason: *order
- file: a3ac3.py
  old: "self.trouble[culprit] += 1"
  new: "self.trouble[culprit] += 2"
  reason: *order
- file: a3ac3.py
  old: "self.trouble[culprit] += 1"
  new: "self.trouble[culprit] += 0"
  reason: *order
- file: a3ac3.py
  old: "for culprit in (cell, *dict(queue)):"
  new: "for culprit in []:"
  reason: *order
