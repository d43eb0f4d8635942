from decimal import Decimal

import pytest

from grader.course.question import Question
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import counted, score, tally


def pairs(*rows):
    """Each row is a question, an option, whether the test passed, and perhaps its weight."""
    return [
        (
            TestInfo(f"t{n}", question, "", n, False, "", weight=weight[0] if weight else "1", option=option),
            TestResult(f"t{n}", Outcome.PASSED if passed else Outcome.FAILED),
        )
        for n, (question, option, passed, *weight) in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], (0, 0)),
        ([("q", "", True), ("q", "", False)], (1, 2)),
        ([("q", "a", False), ("q", "b", True)], (1, 1)),
        ([("q", "a", True), ("q", "b", True)], (1, 1)),
        ([("q", "", True), ("q", "a", False), ("q", "b", True), ("q", "b", False)], (2, 3)),
        ([("q", "a", True), ("q", "b", False), ("r", "a", False), ("r", "b", True)], (2, 2)),
        ([("q", "a", False, "0"), ("q", "b", True, "0")], (1, 1)),
    ],
)
def test_only_a_questions_best_option_is_counted(rows, expected):
    assert tally(pairs(*rows)) == expected


def test_the_option_that_is_counted_is_the_one_that_earns_the_marks():
    run = pairs(("q", "a", True, "9"), *[("q", "a", False)] * 3, ("q", "b", True), ("q", "b", False))
    outcomes = {test.id: result.outcome for test, result in run}
    assert {test.option for test, _ in counted(run)} == {"a"}
    assert score(Question("q", marks=Decimal(12)), [test for test, _ in run], outcomes).marks == 9
