"""A worker runs the same collected tests for one student after another. Nothing may pass between them."""

import pytest

from tests.judge.judging import outcomes, rewrite

TESTS = """
@pytest.fixture
def opened(student):
    return student.load("toy").step("open")

@pytest.fixture
def tidied(student, opened, request):
    toy = student.load("toy")
    request.addfinalizer(lambda: toy.step("flush"))
    yield toy
    toy.step("close")

@pytest.fixture
def checked(tidied):
    if tidied.step("check") == "odd":
        raise SystemExit
    return tidied

@pytest.mark.parametrize("n", [1, 2])
def test_runs(checked, rng, n):
    assert checked.step("run") == "run"

def test_without_fixtures(student):
    assert student.load("toy").step("other") == "other"
"""
RIGHT = "def step(name):\n    return name\n"


def at(step, deed):
    return RIGHT.replace("    return", f"    if name == {step!r}:\n        {deed}\n    return")


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ({"notes.txt": "I ran out of time."}, ["failed"] * 3),
        (at("open", "exit()"), ["crashed", "crashed", "passed"]),
        (at("open", "raise KeyError"), ["error", "error", "passed"]),
        (at("check", "return 'odd'"), ["failed", "failed", "passed"]),
        (at("run", "exit()"), ["crashed", "crashed", "passed"]),
        (at("close", "exit()"), ["crashed", "crashed", "passed"]),
        (at("flush", "exit()"), ["crashed", "crashed", "passed"]),
    ],
)
def test_a_fault_in_a_fixture_touches_no_other_test_or_student(toy, work, expected):
    rewrite(toy, TESTS, RIGHT)
    for _ in range(2):
        assert outcomes(toy, work, "local") == expected
        assert outcomes(toy, RIGHT + "# another", "local") == ["passed"] * 3


def test_a_handle_kept_from_another_student_is_the_test_s_fault(toy):
    tests = """
    kept = []
    def test_it(student):
        kept.append(student.load("toy"))
        assert kept[0].step("run") == "run"
    """
    rewrite(toy, tests, RIGHT)
    outcomes(toy, at("run", "exit()"), "local", fail_fast=True)
    assert outcomes(toy, RIGHT + "# another", "local", fail_fast=True) == ["not_graded"]
