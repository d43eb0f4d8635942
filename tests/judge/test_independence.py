"""A worker runs the same tests for one student after another. Nothing may pass between them."""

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


def test_what_one_submission_s_tests_did_reaches_no_other(toy):
    tests = """
    import os
    import toy
    CASES = zip("ab", "ab")
    def test_it():
        assert not os.listdir() and "SEEN" not in os.environ
        open("left", "w").close()
        os.environ["SEEN"] = "1"
        for given, wanted in CASES:
            assert toy.step(given) == wanted
    """
    rewrite(toy, tests, RIGHT)
    works = [*["def step(name): pass"] * 3, RIGHT, RIGHT]
    assert [outcomes(toy, work, "local") for work in works] == [["failed"]] * 3 + [["passed"]] * 2


def test_each_test_starts_clean_unless_the_tests_share_an_object(toy):
    tests = """
    from toy import Counter, count
    @pytest.mark.parametrize("again", [1, 2])
    def test_alone(again): assert count() == 1
    class TestTogether:
        @pytest.fixture(scope="class")
        @staticmethod
        def counter(): return Counter()
        def test_first(self, counter): assert counter.add(1) == 1
        def test_endless(self, counter): assert counter.add(0) >= 0
        def test_last(self, counter): assert counter.add(2) >= 2
    """
    code = """
    calls = []
    def count():
        calls.append(1)
        return len(calls)
    class Counter:
        def add(self, n): return n
    """
    looping = code.replace("return n", "\n            while not n: pass\n            return n")
    assert outcomes(rewrite(toy, tests, code), looping, "local") == [*["passed"] * 3, "timeout", "passed"]
