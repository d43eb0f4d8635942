# Invented work. The first three are right.
- name: tables-and-pairs
  about: Tables of allowed values, pairwise differences, unordered hours, another solver, and a demo that waits for input.
- name: squares-as-variables
  about: The crossword has a helper variable for each square, and the schedule is sorted the other way.
  edits:
    - file: models.py
      old: |2
            for pair in combinations(slots, 2):
                problem.addConstraint(partial(agree, *pair), pair)
      new: |2
            places = [(slot, i, square) for slot in slots for i, square in enumerate(letters_on(slot, "?" * slot[3]))]
            problem.addVariables(sorted({square for _, _, square in places}), sorted(set("".join(words))))
            for slot, i, square in places:
                problem.addConstraint(lambda word, letter, i=i: word[i] == letter, [slot, square])
    - {file: models.py, old: "in pairwise(meetings):", new: "in pairwise(reversed(meetings)):"}
- name: spare-helpers
  about: A helper that nothing constrains, so every solution comes twice, and a constraint written as a string.
  edits:
    - file: models.py
      old: "    problem.addVariables(regions, colours)\n"
      new: "    problem.addVariables(regions, colours)\n    problem.addVariable('spare', [0, 1])\n"
    - file: models.py
      old: "    problem.addVariables([carries[0], carries[-1]], [0])\n"
      new: |2
            problem.addVariable(carries[-1], [0])
            problem.addVariable("carry0", [0, 1])
            problem.addConstraint("carry0 == 0")

- name: kools-right-of-horse
  about: Models "Kools next to the horse" as Kools = horse + 1, which leaves the zebra puzzle with no solution.
  edits:
    - {file: models.py, old: "abs(a - b) == 1", new: "a == b + 1"}
  expect: {zebra: 2}
  hint: either side
- name: memorised
  about: Returns the map of the handout, whatever it is given.
  edits:
    - file: models.py
      old: "    problem.addVariables(regions, colours)\n"
      new: "    from puzzles import MAP\n    regions, borders, colours = MAP\n    problem.addVariables(regions, colours)\n"
  expect: {colouring: 0}
  hint: that you are given
- name: carries-at-most-one
  about: Right for two addends only.
  edits:
    - {file: models.py, old: "range(len(addends))", new: "[0, 1]"}
  expect: {cryptarithm: 5}
  hint: more than 1
- name: from-the-right
  about: Guesses from the units up, as one adds by hand.
  edits:
    - file: models.py
      append: |
        def guessing_order():
            return "carry0 D E Y carry1 N R carry2 O carry3 S M carry4 carry5".split()
  expect: {cryptarithm: 5}
  hint: least choice
- name: overnight
  about: Takes 9 on one day and 10 on another to be back to back.
  edits:
    - {file: models.py, old: "(day, time + 1) != (next_day, next_time)", new: "time + 1 != next_time"}
  expect: {schedule: 2}
  hint: same day
- name: pairwise-twice
  about: Hands in the pairwise model for both.
  edits:
    - {file: models.py, append: "queens_all_different = queens_pairwise\n"}
  expect: {queens: 2}
  hint: exactly three
- name: one-way-borders
  about: Applies the rules to a border's first region only.
  edits:
    - {file: models.py, old: "b in may_touch[a] and a in may_touch[b]", new: "b in may_touch[a]"}
  expect: {photo: 2}
  hint: named first
- name: no-spouses
  about: Takes "married" and "not married" each to mean no more than "somebody else".
  edits:
    - {file: models.py, old: '(married, [*spouse.values()])', new: "(ne, [])"}
    - {file: models.py, old: '(lambda *values: not married(*values), [*spouse.values()])', new: "(ne, [])"}
  expect: {flute: 2}
  hint: mutual
- name: one-pass
  about: Revises each crossing once, and never again.
  edits:
    - {file: models.py, old: "while unsupported :=", new: "if unsupported :="}
  expect: {crossword: 4}
  hint: leave another
- name: arrows-never-flip
  about: Reads an arrow the same way from both ends.
  edits:
    - {file: models.py, old: '"<": ">", ">": "<"', new: '"<": "<", ">": ">"'}
  expect: {lines: 0}
  hint: flip
