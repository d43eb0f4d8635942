"""Nine puzzles as constraint satisfaction problems. handout.md has the rules, and puzzles.py the data.

A model is a function from a puzzle's data to a python-constraint `Problem`, which it states but never solves.
"""

from collections.abc import Sequence

from constraint import AllDifferentConstraint, Problem
from puzzles import Catalogue, Clue, Drawing, Hour, Pair, Slot

# BEGIN SOLUTION
# SKELETON: # Imports and helpers of your own can go anywhere in this file.
# isort: split
from collections.abc import Callable
from functools import partial
from itertools import combinations, pairwise, permutations, product
from operator import eq, lt, ne

# END SOLUTION


def colouring(regions: list[str], borders: list[Pair], colours: list[str]) -> Problem:
    """Answer variables: each region. Its value is a colour."""
    # BEGIN SOLUTION
    problem = Problem()
    problem.addVariables(regions, colours)
    for border in borders:
        problem.addConstraint(ne, border)
    return problem
    # END SOLUTION


def cryptarithm(addends: list[str], total: str) -> Problem:
    """Answer variables: each letter. Its value is a digit."""

    # BEGIN SOLUTION
    def adds_up(carry_in: int, carry_out: int, result: int, *digits: int) -> bool:
        return divmod(carry_in + sum(digits), 10) == (carry_out, result)

    letters = sorted(set(total).union(*addends))
    leading = {word[0] for word in (*addends, total)}
    carries = [f"carry{place}" for place in range(len(total) + 1)]  # into the units, the tens, ...
    problem = Problem()
    for letter in letters:
        problem.addVariable(letter, range(1, 10) if letter in leading else range(10))
    problem.addVariables([carries[0], carries[-1]], [0])
    problem.addVariables(carries[1:-1], range(len(addends)))
    problem.addConstraint(AllDifferentConstraint(), letters)
    for place, carry_pair in enumerate(pairwise(carries), 1):
        column = [word[-place] for word in (total, *addends) if place <= len(word)]
        problem.addConstraint(adds_up, [*carry_pair, *column])
    return problem
    # END SOLUTION


def guessing_order() -> Sequence[object]:
    """Every variable of your model of SEND + MORE = MONEY, in an order that needs few guesses."""
    # BEGIN SOLUTION
    # From the left, where the sum leaves the least choice: M must be 1, and then O must be 0.
    return [
        "carry4",
        "carry0",
        "carry5",
        "M",
        "carry3",
        "S",
        "O",
        "carry2",
        "E",
        "N",
        "carry1",
        "R",
        "D",
        "Y",
    ]
    # END SOLUTION


def schedule(days: list[str], times: list[int], taken: set[Hour], count: int, most_per_day: int) -> Problem:
    """Answer variables: 0 to count - 1. Each value is a (day, time), in any order."""

    # BEGIN SOLUTION
    def apart(first: Hour, second: Hour) -> bool:
        (day, time), (next_day, next_time) = first, second
        return (day, time + 1) != (next_day, next_time)

    def not_one_day(first: Hour, last: Hour) -> bool:
        return first[0] != last[0]

    meetings = range(count)
    problem = Problem()
    problem.addVariables(meetings, [hour for hour in product(days, times) if hour not in taken])
    # Sorting the meetings gives each schedule once, and puts those of one day side by side.
    for neighbours in pairwise(meetings):
        problem.addConstraint(lt, neighbours)
        problem.addConstraint(apart, neighbours)
    for ends in zip(meetings, meetings[most_per_day:], strict=False):
        problem.addConstraint(not_one_day, ends)
    return problem
    # END SOLUTION


def queens_pairwise(n: int) -> Problem:
    """Answer variables: the columns 1 to n. Each value is a row, from 1 to n."""

    # BEGIN SOLUTION
    def peaceful(distance: int, row: int, other_row: int) -> bool:
        return row - other_row not in (-distance, 0, distance)

    lines = range(1, n + 1)
    problem = Problem()
    problem.addVariables(lines, lines)
    for left, right in combinations(lines, 2):
        problem.addConstraint(partial(peaceful, right - left), [left, right])
    return problem
    # END SOLUTION


def queens_all_different(n: int) -> Problem:
    """The same answer variables, with three all-different constraints."""

    # BEGIN SOLUTION
    def on_diagonals(column: int, row: int, rising: int, falling: int) -> bool:
        return (rising, falling) == (row - column, row + column)

    lines = range(1, n + 1)
    problem = Problem()
    for column in lines:  # two helper variables number the diagonals that this column's queen is on
        rising, falling = ("rising", column), ("falling", column)
        problem.addVariable(column, lines)
        problem.addVariable(rising, [row - column for row in lines])
        problem.addVariable(falling, [row + column for row in lines])
        problem.addConstraint(partial(on_diagonals, column), [column, rising, falling])
    problem.addConstraint(AllDifferentConstraint(), lines)
    for direction in "rising", "falling":
        problem.addConstraint(AllDifferentConstraint(), [(direction, column) for column in lines])
    return problem
    # END SOLUTION


def photo(regions: dict[str, set[str]], borders: list[Pair], inside: list[Pair]) -> Problem:
    """Answer variables: each region. Its value is "grass", "water", "pavement", "house" or "vehicle"."""
    # BEGIN SOLUTION
    looks = {
        "grass": {"large", "irregular"},
        "water": {"large", "irregular"},
        "pavement": {"large", "regular"},
        "house": {"large", "regular"},
        "vehicle": {"small", "regular"},
    }
    may_touch = {label: looks.keys() - {label} for label in looks}
    may_touch["house"].remove("water")
    may_touch["vehicle"] = {"pavement"}

    problem = Problem()
    for region, seen in regions.items():
        problem.addVariable(region, [label for label in looks if seen <= looks[label]])
    for border in borders:
        problem.addConstraint(lambda a, b: b in may_touch[a] and a in may_touch[b], border)
    for nested in inside:
        problem.addConstraint(lambda inner, outer: inner != "pavement" and outer in may_touch[inner], nested)
    return problem
    # END SOLUTION


def flute(people: list[str], jobs: list[str], instruments: list[str], clues: list[Clue]) -> Problem:
    """Answer variables: each job and each instrument. Its value is a person."""

    # BEGIN SOLUTION
    def mutual(one: str, other: str, spouse_of_one: str, spouse_of_other: str) -> bool:
        return (spouse_of_one == other) == (spouse_of_other == one)

    def married(a: str, b: str, *partners: str) -> bool:
        return a != b and partners[people.index(a)] == b

    spouse = {person: ("spouse", person) for person in people}  # helper variables; oneself means unmarried
    relations: dict[str, tuple[Callable[..., bool], Sequence[object]]] = {  # each with its further variables
        "is": (eq, []),
        "is not": (ne, []),
        "is a patient of": (lambda a, b, doctor: a != b == doctor, ["doctor"]),
        "is married to": (married, [*spouse.values()]),
        "is not married to": (lambda *values: not married(*values), [*spouse.values()]),
    }
    problem = Problem()
    problem.addVariables([*jobs, *instruments, *spouse.values()], people)
    for person in people:  # so that a clue can name a person as it names a job
        problem.addVariable(person, [person])
    for group in jobs, instruments:
        problem.addConstraint(AllDifferentConstraint(), group)
    for one, other in combinations(people, 2):
        problem.addConstraint(mutual, [one, other, spouse[one], spouse[other]])
    for a, relation, b in clues:
        holds, further = relations[relation]
        problem.addConstraint(holds, [a, b, *further])
    return problem
    # END SOLUTION


def zebra(groups: list[list[str]], clues: list[Clue]) -> Problem:
    """Answer variables: each thing in each group. Its value is a house, numbered from 1 on the left."""
    # BEGIN SOLUTION
    relations = {
        "is with": eq,
        "is in house": eq,
        "is just right of": lambda a, b: a == b + 1,
        "is next to": lambda a, b: abs(a - b) == 1,
    }
    houses = range(1, len(groups[0]) + 1)
    problem = Problem()
    for house in houses:  # so that a clue can name a house as it names a thing
        problem.addVariable(house, [house])
    for group in groups:
        problem.addVariables(group, houses)
        problem.addConstraint(AllDifferentConstraint(), group)
    for a, relation, b in clues:
        problem.addConstraint(relations[relation], [a, b])
    return problem
    # END SOLUTION


# BEGIN SOLUTION
# SKELETON: # The two crossword functions may share helpers.
def fitting(slot: Slot, words: list[str]) -> list[str]:
    return [word for word in words if len(word) == slot[-1]]


def letters_on(slot: Slot, word: str) -> dict[tuple[int, int], str]:
    """The letter that the word puts on each square."""
    row, column, direction, _ = slot
    across = direction == "across"
    return {(row, column + i) if across else (row + i, column): letter for i, letter in enumerate(word)}


def agree(slot: Slot, other_slot: Slot, word: str, other_word: str) -> bool:
    """Do the two words have the same letter wherever they cross?"""
    ours, theirs = letters_on(slot, word), letters_on(other_slot, other_word)
    return all(ours[square] == theirs[square] for square in ours.keys() & theirs.keys())


# END SOLUTION


def crossword(slots: list[Slot], words: list[str]) -> Problem:
    """Answer variables: each slot. Its value is a word."""
    # BEGIN SOLUTION
    problem = Problem()
    for slot in slots:
        problem.addVariable(slot, fitting(slot, words))
    problem.addConstraint(AllDifferentConstraint(), slots)
    for pair in combinations(slots, 2):
        problem.addConstraint(partial(agree, *pair), pair)
    return problem
    # END SOLUTION


def arc_consistent(slots: list[Slot], words: list[str]) -> dict[Slot, set[str]]:
    """The words left for each slot once the crossings are arc consistent. Not a model: this one computes."""
    # BEGIN SOLUTION
    domains = {slot: set(fitting(slot, words)) for slot in slots}
    while unsupported := [
        (slot, word)
        for slot, other in permutations(slots, 2)
        for word in domains[slot]
        if not any(agree(slot, other, word, partner) for partner in domains[other])
    ]:
        for slot, word in unsupported:
            domains[slot].discard(word)
    return domains
    # END SOLUTION


# BEGIN SOLUTION
# SKELETON: # The two line-labelling models may share helpers.
FROM_THE_OTHER_END = {"+": "+", "-": "-", "<": ">", ">": "<"}


def edges(drawing: Drawing) -> list[str]:
    return [a + b for a, b in combinations(sorted(drawing), 2) if b in drawing[a][1]]


# END SOLUTION


def label_edges(drawing: Drawing, catalogue: Catalogue) -> Problem:
    """Answer variables: each edge, such as "AC". Its value is its label, as read from the earlier letter."""

    # BEGIN SOLUTION
    def allowed(junction: str, names: list[str], *labels: str) -> bool:
        read_from_here = "".join(
            label if name.startswith(junction) else FROM_THE_OTHER_END[label]
            for name, label in zip(names, labels, strict=True)
        )
        return read_from_here in catalogue[drawing[junction][0]]

    problem = Problem()
    problem.addVariables(edges(drawing), list(FROM_THE_OTHER_END))
    for junction, (_, neighbours) in drawing.items():
        names = ["".join(sorted(junction + neighbour)) for neighbour in neighbours]
        problem.addConstraint(partial(allowed, junction, names), names)
    return problem
    # END SOLUTION


def label_junctions(drawing: Drawing, catalogue: Catalogue) -> Problem:
    """Answer variables: each junction. Its value is an entry of the catalogue, such as "<>+"."""

    # BEGIN SOLUTION
    def match(i: int, j: int, ours: str, theirs: str) -> bool:
        return ours[i] == FROM_THE_OTHER_END[theirs[j]]

    problem = Problem()
    for junction, (kind, _) in drawing.items():
        problem.addVariable(junction, catalogue[kind])
    for a, b in map(tuple, edges(drawing)):
        problem.addConstraint(partial(match, drawing[a][1].index(b), drawing[b][1].index(a)), [a, b])
    return problem
    # END SOLUTION
