"""The constraint models: every known value, from the oracle and from the reference, and the small command."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, course_module

puzzles, oracle, models, probes = (
    course_module("csp-models", f"{name}.py") for name in ("puzzles", "oracle", "models", "probes")
)


def solutions(name, *data):
    """The oracle's solutions, which must be the reference's too."""
    variables, expected = getattr(oracle, name)(*data)
    problem = getattr(models, name)(*data)
    assert probes.solutions(problem, list(variables), 1000, name != "schedule") == expected
    return expected if name == "schedule" else [dict(zip(variables, row, strict=True)) for row in expected]


def test_the_map_has_six_colourings():
    assert len(solutions("colouring", *puzzles.MAP)) == 6


def test_send_more_money():
    [digit] = solutions("cryptarithm", *puzzles.MONEY)
    numbers = ["".join(str(digit[letter]) for letter in word) for word in ("SEND", "MORE", "MONEY")]
    assert numbers == ["9567", "1085", "10652"]


def test_the_week_has_eighteen_schedules():
    found = solutions("schedule", *puzzles.WEEK)
    assert len(found) == 18
    assert {("Mon", 11), ("Mon", 13), ("Tue", 13), ("Thu", 9), ("Thu", 11)} in found


@pytest.mark.parametrize("name", ["queens_pairwise", "queens_all_different"])
def test_eight_queens(name):
    found = solutions(name, 8)
    assert len(found) == 92
    assert dict(enumerate([1, 5, 8, 6, 3, 7, 2, 4], 1)) in found


def test_the_photo():
    labels = {"R1": "water", "R2": "grass", "R3": "house", "R4": "pavement", "R5": "vehicle"}
    assert solutions("photo", *puzzles.PHOTO) == [labels]


@pytest.mark.parametrize("data", [puzzles.FLUTE, puzzles.FLUTE_VARIANT])
def test_sandy_plays_the_flute(data):
    assert [who["flute"] for who in solutions("flute", *data)] == ["Sandy"]


def test_the_zebra():
    groups, clues = puzzles.ZEBRA
    assert (len(clues), [len(group) for group in groups]) == (14, [5] * 5)
    [house] = solutions("zebra", groups, clues)
    assert (house["water"], house["zebra"]) == (house["Norwegian"], house["Japanese"])


def test_kools_just_right_of_the_horse_leaves_no_solution():
    groups, clues = puzzles.ZEBRA
    assert solutions("zebra", groups, [*clues, ("Kools", "is just right of", "horse")]) == []


def test_the_crossword_is_solved_by_arc_consistency_alone():
    [filled] = solutions("crossword", *puzzles.CROSSWORD)
    assert " ".join(filled.values()) == "HOSES HIKE LEE LASER SAILS STEER KEEL ALE"
    left = {slot: {word} for slot, word in filled.items()}
    assert oracle.arc_consistent(*puzzles.CROSSWORD) == models.arc_consistent(*puzzles.CROSSWORD) == left


@pytest.mark.parametrize("name", ["label_edges", "label_junctions"])
def test_the_cube_has_four_labellings(name):
    assert len(solutions(name, *puzzles.CUBE)) == 4


def test_guesses_are_the_consistent_assignments_at_each_depth():
    problem = models.colouring(*puzzles.MAP)
    assert probes.guesses(problem, "ABCDE", 100) == 3 + 6 + 6 + 6 + 6
    assert probes.guesses(problem, "BDCEA", 100) == 3 + 9 + 12 + 24 + 6
    with pytest.raises(ValueError, match="each of these variables once"):
        probes.guesses(problem, "ABCDD", 100)


@pytest.mark.parametrize(
    ("source", "name", "code", "words"),
    [
        ("reference", "flute_variant", 0, "flute = Sandy"),
        ("reference", "label_edges", 0, "solutions: 4"),
        ("reference", "guesses", 0, "your order: 103 guesses"),
        ("skeletons", "zebra", 1, "not written yet"),
    ],
)
def test_the_command(tmp_path, source, name, code, words):
    shutil.copytree(ROOT / "reference" / "csp-models", tmp_path, dirs_exist_ok=True)
    shutil.copy(ROOT / source / "csp-models" / "models.py", tmp_path)
    run = subprocess.run([sys.executable, "solve.py", name], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == code
    assert words in run.stdout + run.stderr
