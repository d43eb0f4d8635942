"""Each model's solutions against the oracle's. Most tests isolate one rule, so that the hint can name it."""

from itertools import permutations

import oracle
import puzzles
import pytest
import variations
from test_public import check, check_columns, check_guesses, check_queens_form
from variations import cast, disguised, street

question, hint, needs = pytest.mark.question, pytest.mark.hint, pytest.mark.needs
builds = needs("test_builds_a_model")
_known = {}  # the oracle's answers, as a class is asked the same questions


def compare(student, name, cases):
    for data in cases:
        if (key := (name, repr(data))) not in _known:
            _known[key] = getattr(oracle, name)(*data)
        check(student, name, data, *_known[key])


def compare_sums(student, rng, *sums):
    words = [text.replace("+", " ").replace("=", " ").split() for text in sums]
    compare(student, "cryptarithm", [disguised(rng, addends, total) for *addends, total in words])


@question("colouring")
@builds
@hint("Use the regions, borders and colours that you are given. A region may have no border.")
def test_other_maps(student, rng):
    """Colours other maps."""
    compare(student, "colouring", [puzzles.MAP, *variations.maps(rng)])


@question("cryptarithm")
@builds
@hint("Each letter has its own digit, from 0 to 9. No word starts with 0, not even a word of one letter.")
def test_short_sums(student, rng):
    """Solves short sums."""
    compare_sums(student, rng, "A + B = C", "A + B = CD", "AB + C = DE", "ABC + C = CDA")


@question("cryptarithm")
@builds
@hint("Line the words up on the right. Nothing is carried into the units, or out of the last column.")
def test_uneven_sums(student, rng):
    """Solves sums with words of different lengths, and repeated letters."""
    compare_sums(student, rng, "TO + GO = OUT", "A + BB = ACC", "AB + AB = CA", "AB + BA = AB", "A + A = BCD")


@question("cryptarithm")
@builds
@hint("With more than two addends, a carry can be more than 1.")
def test_many_addends(student, rng):
    """Solves sums of more than two words."""
    compare_sums(student, rng, "A + A + A = BC", "AB + AB + AB + AB = CAD")


@question("cryptarithm", weight=2)
@builds
@pytest.mark.limits(cpu_seconds=30)
@hint("Give each column its own constraint, joined by carries. Only an all-different may span the columns.")
def test_adds_by_columns(student, rng):
    """Solves a long sum column by column."""
    check_columns(student, *disguised(rng, *puzzles.MONEY))
    compare_sums(student, rng, "SEND + MORE = MONEY")


@question("cryptarithm")
@builds
@needs("test_adds_by_columns")
@hint("List every variable of your model once. Start with those that the sum leaves the least choice.")
def test_guessing_order(student):
    """The order of variables needs at most 500 guesses."""
    check_guesses(student)


@question("schedule")
@builds
@hint("Choose `count` different hours from the days and times given, leaving out those that are taken.")
def test_free_hours(student):
    """Chooses different, free hours."""
    taken = {("Sun", 8), ("Sat", 17)}
    compare(student, "schedule", [(["Sun", "Sat"], [8, 11, 17], taken, count, 3) for count in (1, 2, 3, 5)])


@question("schedule")
@builds
@hint("Two hours are back to back only on the same day, and only if their times differ by 1.")
def test_back_to_back(student):
    """Keeps hours from being back to back."""
    days = ["Tue", "Fri"]
    compare(student, "schedule", [(days, [9, 10, 11, 13], {("Fri", 11)}, count, 3) for count in (2, 3)])


@question("schedule")
@builds
@hint("The limit for one day is `most_per_day`, and a day may reach it.")
def test_daily_limit(student):
    """Keeps to the limit for each day."""
    cases = [
        (["Wed", "Mon"], [8, 10, 12, 14], {("Mon", 8)}, *rule) for rule in ((2, 1), (3, 1), (3, 2), (4, 3))
    ]
    compare(student, "schedule", cases)


@question("schedule")
@builds
@hint("Every rule holds at once, for every pair of hours. Read each number from the arguments.")
def test_other_weeks(student, rng):
    """Schedules other weeks."""
    compare(student, "schedule", [puzzles.WEEK, *variations.weeks(rng)])


@question("queens")
@hint("Rule out the row and both diagonals, for every n from 1 up, with two variables to a constraint.")
def test_pairwise_queens(student):
    """The pairwise model is right on other boards."""
    check_queens_form(student, "queens_pairwise", 5)
    compare(student, "queens_pairwise", [(n,) for n in range(1, 8)])


@question("queens")
@hint("Use exactly three AllDifferentConstraints. Do your helpers' domains reach the corners of the board?")
def test_all_different_queens(student):
    """The all-different model is right on other boards."""
    check_queens_form(student, "queens_all_different", 5)
    compare(student, "queens_all_different", [(n,) for n in range(1, 7)])


@question("photo")
@builds
@hint("Check rule 1. A region's size or shape, or both, may be unknown.")
def test_looks(student):
    """Labels a region by its size and shape."""
    looks = [
        "",
        "large",
        "small",
        "regular",
        "irregular",
        "large regular",
        "large irregular",
        "small regular",
    ]
    compare(student, "photo", [({"X": set(look.split())}, [], []) for look in looks])


@question("photo")
@builds
@hint("Rules 2 to 4 apply to a border whichever of its regions is named first.")
def test_borders(student):
    """Labels two regions that border each other."""
    compare(student, "photo", [({"X": set(), "Y": set()}, [pair], []) for pair in permutations("XY")])


@question("photo")
@builds
@hint("Rules 2 to 5 say what may lie inside what. The other way round is a different matter.")
def test_inside(student):
    """Labels a region inside another."""
    compare(student, "photo", [({"X": set(), "Y": set()}, [], [pair]) for pair in permutations("XY")])


@question("photo")
@builds
@hint("Every rule holds at once, for every region, border and pair in `inside`.")
def test_other_photos(student, rng):
    """Labels other photos."""
    chain = {"X": set(), "Y": set(), "Z": set()}, [("Y", "X")], [("Y", "Z")]
    compare(student, "photo", [puzzles.PHOTO, chain, *variations.photos(rng)])


def compare_clues(student, size, *stories):
    compare(student, "flute", [(*cast(size), list(clues)) for clues in stories])


@question("flute")
@builds
@hint("No two people share a job or an instrument. Either side of a clue may be a person, job or instrument.")
def test_is_and_is_not(student):
    """Reads "is" and "is not"."""
    sides = [("Ann", "chef"), ("harp", "Bo"), ("pilot", "oboe"), ("doctor", "chef"), ("Ann", "Cy")]
    compare_clues(student, 3, [], *([(a, relation, b)] for a, b in sides for relation in ("is", "is not")))


@question("flute")
@builds
@hint("Whoever has a patient is the doctor, and is not their own patient.")
def test_patients(student):
    """Reads "is a patient of"."""
    sides = [("Ann", "harp"), ("oboe", "Cy"), ("drum", "doctor"), ("Bo", "chef")]
    compare_clues(student, 3, *([(a, "is a patient of", b)] for a, b in sides))


@question("flute")
@builds
@hint("Marriage is mutual, to one other person at most. Some people may be unmarried, even all of them.")
def test_marriages(student):
    """Reads "is married to" and "is not married to"."""
    wed, unwed = "is married to", "is not married to"
    compare_clues(
        student,
        3,
        [("Ann", wed, "chef")],
        [("Ann", unwed, "chef"), ("Bo", unwed, "Cy"), ("harp", unwed, "Ann")],
        [("Ann", wed, "chef"), ("Ann", wed, "harp")],
        [("Ann", wed, "chef"), ("oboe", wed, "Cy")],
        [("pilot", wed, "Bo"), ("Cy", unwed, "drum")],
    )
    fixed = [("Ann", "is", "harp"), ("Bo", "is", "oboe"), ("Cy", "is", "drum")]
    compare_clues(student, 4, [*fixed, ("Ann", wed, "judge"), ("chef", wed, "tuba")])


@question("flute")
@builds
@hint("Every clue holds at once, and all of them speak of the same marriages.")
def test_other_bands(student, rng):
    """Solves other sets of clues."""
    clues = [
        ("Bo", "is a patient of", "drum"),
        ("doctor", "is married to", "Cy"),
        ("Ann", "is not married to", "harp"),
    ]
    compare_clues(student, 3, clues)
    compare(student, "flute", [puzzles.FLUTE, puzzles.FLUTE_VARIANT, *variations.bands(rng)])


def compare_streets(student, *clues):
    compare(student, "zebra", [(street(3), [clue]) for clue in clues])


@question("zebra")
@builds
@hint("There are as many houses as things in a group, numbered from 1, and each has one thing of each group.")
def test_with_and_in_house(student):
    """Reads "is with" and "is in house"."""
    compare(student, "zebra", [(street(2), []), (street(4, 1), [("elm", "is in house", 4)])])
    compare_streets(student, ("oak", "is with", "hen"), ("oak", "is with", "elm"), ("pig", "is in house", 1))


@question("zebra")
@builds
@hint("The first thing's house number is one more than the second's.")
def test_just_right_of(student):
    """Reads "is just right of"."""
    compare_streets(student, ("oak", "is just right of", "elm"), ("cat", "is just right of", "ash"))


@question("zebra")
@builds
@hint("A neighbour may be on either side, but not in the same house.")
def test_next_to(student):
    """Reads "is next to"."""
    compare_streets(student, ("oak", "is next to", "elm"), ("cat", "is next to", "ash"))


@question("zebra")
@builds
@hint("Every clue holds at once. If each works alone, does a lambda in a loop see only the last clue?")
def test_other_streets(student, rng):
    """Solves other streets."""
    compare(student, "zebra", [puzzles.ZEBRA, *variations.streets(rng)])


@question("crossword")
@hint("A word must have its slot's length, and may be used only once, even in slots that do not cross.")
def test_words_fit_once(student):
    """Uses each word once, in a slot of its length."""
    slots = [(0, 0, "across", 3), (2, 0, "across", 3), (0, 3, "down", 2), (3, 1, "down", 2)]
    compare(student, "crossword", [(slots, ["OX", "ANT", "BEE", "MA", "COD", "DEER"])])


@question("crossword", weight=2)
@hint("Work out the crossings from the slots, in whatever order they come. The first and last squares count.")
def test_other_crosswords(student, rng):
    """Fills other crosswords."""
    compare(student, "crossword", [puzzles.CROSSWORD, *variations.crosswords(rng)])


def compare_domains(student, cases):
    for slots, words in cases:
        expected = oracle.arc_consistent(slots, words)
        left = student.load("models").arc_consistent(list(slots), list(words))
        left = {slot: set(kept) for slot, kept in left.items()}
        assert left == expected if all(expected.values()) else not all(left.values()), f"{slots}, {words}"


@question("crossword")
@hint("Check each crossing from both sides. Here a word may agree with itself, and a slot may cross nothing.")
@pytest.mark.limits(cpu_seconds=2)
def test_one_crossing_made_consistent(student):
    """arc_consistent keeps just the words that have a partner."""
    slots = [(1, 0, "across", 3), (0, 1, "down", 3), (5, 5, "down", 2)]
    corner = [(2, 0, "across", 3), (2, 2, "down", 2)]
    words = ["ANT", "BEE", "HEN", "OX", "TO", "NO"]
    compare_domains(student, [(slots, words), (corner, words), (corner, ["BEE", "OX"])])


@question("crossword", weight=2)
@hint("Removing one word can leave another without a partner. Keep a word that has partners but no solution.")
@pytest.mark.limits(cpu_seconds=2)
def test_crosswords_made_consistent(student, rng):
    """arc_consistent goes on until nothing more can be removed."""
    # Each word has partners all round this ring, and yet no four of them close it.
    ring = [(0, 0, "across", 3), (0, 2, "down", 4), (3, 0, "across", 3), (0, 0, "down", 4)]
    twisted = ["AXB", "BXC", "CXA", "AXXA", "BXXC", "CXXB", "DXXD"]
    compare_domains(student, [puzzles.CROSSWORD, (ring, twisted), *variations.crosswords(rng)])


@question("lines", weight=2)
@hint("An edge's label is read from its earlier letter, so flip an arrow at the later one. Keep the order.")
def test_edges_of_other_drawings(student, rng):
    """Labels other drawings, with edges as variables."""
    compare(student, "label_edges", [puzzles.CUBE, *variations.drawings(rng, variations.usual_catalogue)])


@question("lines")
@hint("Take each junction's labellings from the `catalogue` argument.")
def test_edges_with_other_catalogues(student, rng):
    """Follows other catalogues, with edges as variables."""
    compare(student, "label_edges", variations.drawings(rng, variations.other_catalogue))


@question("lines", weight=2)
@hint("Find each junction's place among the other's neighbours. An arrow flips, and + and - do not.")
def test_junctions_of_other_drawings(student, rng):
    """Labels other drawings, with junctions as variables."""
    compare(student, "label_junctions", [puzzles.CUBE, *variations.drawings(rng, variations.usual_catalogue)])


@question("lines")
@hint("Take each junction's domain from the `catalogue` argument.")
def test_junctions_with_other_catalogues(student, rng):
    """Follows other catalogues, with junctions as variables."""
    compare(student, "label_junctions", variations.drawings(rng, variations.other_catalogue))
