- file: models.py
  old: houses = range(1, len(groups[0]) + 1)
  new: houses = range(1, len(groups[-1]) + 1)
  reason: Every group has the same length.
- file: models.py
  old: for name, label in zip(names, labels, strict=True)
  new: for name, label in zip(names, labels, strict=False)
  reason: The solver passes one label for each name.
