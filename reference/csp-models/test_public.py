"""The handout's puzzles. They carry no marks: the hidden tests give your models other data too."""

from copy import deepcopy
from itertools import zip_longest

import puzzles
import pytest

MOST_GUESSES = 500
CUBE_EDGES = ["AB", "AC", "AE", "BD", "BF", "CD", "DG", "EF", "FG"]


def model(student, name, data):
    return getattr(student.load("models"), name)(*deepcopy(data))


def named(variables, answer):
    return set(answer) if isinstance(answer, frozenset) else dict(zip(variables, answer, strict=True))


def check(student, name, data, variables, some, count=None):
    """The model has `count` solutions, with `some` among them. By default it has just those."""
    count, variables = len(some) if count is None else count, list(variables)
    found = student.probes.solutions(model(student, name, data), variables, count + 1, name != "schedule")
    if count == len(some) and (extra := found - set(some)):
        pytest.fail(f"{name} allows {named(variables, min(extra, key=repr))}, which is no solution")
    assert len(found) <= count, f"{name} has too many solutions: it should have {count}"
    if lost := set(some) - found:
        pytest.fail(f"{name} rules out the solution {named(variables, min(lost, key=repr))}")
    assert len(found) == count, f"{name} has {len(found)} solutions, and should have {count}"


def scopes(student, name, data, variables):
    return student.probes.scopes(model(student, name, data), list(variables))


def check_columns(student, addends, total):
    columns = [set(column) for column in zip_longest(*(word[::-1] for word in (*addends, total)))]
    for all_different, _, letters in scopes(
        student, "cryptarithm", (addends, total), set(total).union(*addends)
    ):
        is_allowed = all_different or len(letters) < 3 or any(letters <= column for column in columns)
        assert is_allowed, f"one constraint has the letters {sorted(letters)}, from more than one column"


def check_guesses(student):
    order = student.load("models").guessing_order()
    count = student.probes.guesses(model(student, "cryptarithm", puzzles.MONEY), order, MOST_GUESSES)
    assert count <= MOST_GUESSES, f"the order needs more than {MOST_GUESSES} guesses"


def check_queens_form(student, name, n):
    rules = scopes(student, name, (n,), range(1, n + 1))
    if name == "queens_pairwise":
        assert all(size <= 2 for _, size, _ in rules), "a constraint has more than two variables"
        return
    others = [columns for all_different, _, columns in rules if not all_different]
    assert len(rules) - len(others) == 3, (
        f"there are {len(rules) - len(others)} AllDifferentConstraints, not 3"
    )
    assert all(len(columns) < 2 for columns in others), "another constraint mentions two columns"


TINY = {
    "colouring": puzzles.MAP,
    "cryptarithm": (["A", "B"], "C"),
    "schedule": (["Mon"], [9], set(), 1, 1),
    "photo": ({"R1": set()}, [], []),
    "flute": (*puzzles.FLUTE[:-1], []),
    "zebra": (*puzzles.ZEBRA[:-1], []),
}


@pytest.mark.limits(cpu_seconds=2)
@pytest.mark.hint("Build the model and return it, with no search of your own.")
@pytest.mark.parametrize("name", [pytest.param(q, marks=pytest.mark.question(q, weight=0)) for q in TINY])
def test_builds_a_model(student, name):
    """The function returns, given a tiny puzzle."""
    model(student, name, TINY[name])


@pytest.mark.question("colouring", weight=0)
@pytest.mark.needs("test_builds_a_model")
@pytest.mark.hint("One variable per region, and one constraint per border.")
def test_map(student):
    """The map has 6 colourings."""
    check(student, "colouring", puzzles.MAP, "ABCDE", [("red", "green", "blue", "green", "blue")], 6)


@pytest.mark.question("cryptarithm", weight=0)
@pytest.mark.hint("Give each column a constraint of its own, and join the columns by carry variables.")
def test_money_by_columns(student):
    """SEND + MORE = MONEY is added column by column."""
    check_columns(student, *puzzles.MONEY)


@pytest.mark.question("cryptarithm", weight=0)
@pytest.mark.needs("test_money_by_columns")
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint("Digits differ, no word starts with 0, and nothing is carried in or left over.")
def test_money(student):
    """SEND + MORE = MONEY has one solution."""
    check(student, "cryptarithm", puzzles.MONEY, "SENDMORY", [(9, 5, 6, 7, 1, 0, 8, 2)])


@pytest.mark.question("cryptarithm", weight=0)
@pytest.mark.needs("test_money")
@pytest.mark.hint("Which letters could you work out by hand? `python solve.py guesses` counts for you.")
def test_money_order(student):
    """Your order of variables needs few guesses."""
    check_guesses(student)


@pytest.mark.question("schedule", weight=0)
@pytest.mark.hint("The hours are free, different and never back to back, and no day has too many.")
def test_week(student):
    """The week has 18 schedules."""
    one = frozenset({("Mon", 11), ("Mon", 13), ("Tue", 13), ("Thu", 9), ("Thu", 11)})
    check(student, "schedule", puzzles.WEEK, range(5), [one], 18)


@pytest.mark.question("queens", weight=0)
@pytest.mark.hint("Columns and rows count from 1. Does each constraint remember its own two columns?")
def test_eight_queens(student):
    """The pairwise model places 8 queens in 92 ways."""
    check_queens_form(student, "queens_pairwise", 8)
    check(student, "queens_pairwise", (8,), range(1, 9), [(1, 5, 8, 6, 3, 7, 2, 4)], 92)


@pytest.mark.question("queens", weight=0)
@pytest.mark.hint("Besides its row, which two things must each queen have to itself? Make them variables.")
def test_six_queens(student):
    """The all-different model places 6 queens in 4 ways."""
    check_queens_form(student, "queens_all_different", 6)
    check(student, "queens_all_different", (6,), range(1, 7), [(2, 4, 6, 1, 3, 5)], 4)


@pytest.mark.question("photo", weight=0)
@pytest.mark.hint("A border works both ways round. A pair in `inside` is (inner, outer).")
def test_photo(student):
    """The photo has one labelling."""
    labels = ("water", "grass", "house", "pavement", "vehicle")
    check(student, "photo", puzzles.PHOTO, puzzles.PHOTO[0], [labels])


@pytest.mark.question("flute", weight=0)
@pytest.mark.hint(
    "Whoever has a patient is the doctor. For the variant, keep track of who is married to whom."
)
@pytest.mark.parametrize("data", [puzzles.FLUTE, puzzles.FLUTE_VARIANT], ids=["first", "variant"])
def test_flute(student, data):
    """The clues settle who plays the flute."""
    check(student, "flute", data, ["flute", "doctor", "lawyer"], [("Sandy", "Pat", "Chris")])


@pytest.mark.question("zebra", weight=0)
@pytest.mark.hint("Houses count from 1, and a neighbour may be on either side.")
def test_zebra(student):
    """The Norwegian drinks water, and the Japanese owns the zebra."""
    check(student, "zebra", puzzles.ZEBRA, ["Norwegian", "water", "Japanese", "zebra"], [(1, 1, 5, 5)])


@pytest.mark.question("crossword", weight=0)
@pytest.mark.hint(
    "A slot is (row, column, direction, length). Which letter of each word is on a shared square?"
)
def test_crossword(student):
    """The crossword has one solution."""
    words = ("HOSES", "HIKE", "LEE", "LASER", "SAILS", "STEER", "KEEL", "ALE")
    check(student, "crossword", puzzles.CROSSWORD, puzzles.CROSSWORD[0], [words])


@pytest.mark.question("crossword", weight=0)
@pytest.mark.hint("A word stays only while every slot that crosses it has a word that agrees.")
@pytest.mark.limits(cpu_seconds=2)
def test_two_slots_made_consistent(student):
    """arc_consistent on two slots that cross."""
    across, down = (0, 0, "across", 3), (0, 2, "down", 4)
    words = ["CAT", "DOG", "HEN", "GOAT", "TOAD", "MULE"]
    left = student.load("models").arc_consistent([across, down], words)
    assert left == {across: {"CAT", "DOG"}, down: {"GOAT", "TOAD"}}, f"with the words {words}"


@pytest.mark.question("lines", weight=0)
@pytest.mark.hint('The label of "AC" is read from A, so at C an arrow is the other way round.')
def test_cube_by_edges(student):
    """The cube has 4 labellings, with edges as variables."""
    check(student, "label_edges", puzzles.CUBE, CUBE_EDGES, [tuple("+<>++<<>>")], 4)


@pytest.mark.question("lines", weight=0)
@pytest.mark.hint("Two neighbours must say the same of their edge, each from its own end.")
def test_cube_by_junctions(student):
    """The cube has 4 labellings, with junctions as variables."""
    floating = ("<>+", "+++", "><", "<>+", "><", "<>+", "><")
    check(student, "label_junctions", puzzles.CUBE, "ABCDEFG", [floating], 4)
