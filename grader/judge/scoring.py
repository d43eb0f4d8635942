"""From outcomes to exact marks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from math import floor
from typing import NamedTuple

from grader.course.question import Question
from grader.judge.results import Outcome, TestInfo, TestResult


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_REVIEW = "needs_review"
    NOT_GRADED = "not_graded"


class Score(NamedTuple):
    marks: Fraction  # what the passed tests have earned
    status: Status


class Tally(NamedTuple):
    passed: int
    total: int


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=list(Status).index, default=Status.GRADED)


def _ways_through(tests: Iterable[TestInfo]) -> list[list[TestInfo]]:
    """For each of a question's options, the tests that count if it is chosen: its own, and those of none."""
    tests = list(tests)
    options = dict.fromkeys(test.option for test in tests if test.option)
    if not options:
        return [tests]
    return [[test for test in tests if test.option in ("", option)] for option in options]


def _earned(tests: list[TestInfo], outcomes: Mapping[str, Outcome], *earning: Outcome) -> Fraction:
    """The share of the tests' weight that has one of these outcomes."""
    earned = sum((test.share for test in tests if outcomes.get(test.id) in earning), Fraction())
    return earned / (sum(test.share for test in tests) or 1)


def counted(pairs: Iterable[tuple[TestInfo, TestResult]]) -> list[tuple[TestInfo, TestResult]]:
    """The tests that count, in their order. Of a question with options, those are its best option's."""
    pairs = list(pairs)
    outcomes = {test.id: result.outcome for test, result in pairs}
    questions: dict[str, list[TestInfo]] = defaultdict(list)
    for test, _ in pairs:
        questions[test.question].append(test)

    def merit(tests: list[TestInfo]) -> tuple[Fraction, bool, int]:
        passes = [outcomes[test.id] is Outcome.PASSED for test in tests]
        return _earned(tests, outcomes, Outcome.PASSED), all(passes), sum(passes)

    chosen = {test.id for tests in questions.values() for test in max(_ways_through(tests), key=merit)}
    return [(test, result) for test, result in pairs if test.id in chosen]


def tally(pairs: Iterable[tuple[TestInfo, TestResult]]) -> Tally:
    """The "3 of 4 passed" of every report, receipt and pre-check. It takes any number of questions."""
    outcomes = [result.outcome for _, result in counted(pairs)]
    return Tally(outcomes.count(Outcome.PASSED), len(outcomes))


def score(question: Question, tests: Iterable[TestInfo], outcomes: Mapping[str, Outcome]) -> Score:
    """One question's automatic marks. `tests` may be the whole plan; a test with no outcome is not graded."""
    groups = _ways_through(test for test in tests if test.question == question.id)

    def best(*earning: Outcome) -> Fraction:
        return max(_earned(group, outcomes, *earning) for group in groups) * Fraction(question.marks)

    marks = best(Outcome.PASSED)
    seen = {outcomes.get(test.id, Outcome.NOT_GRADED) for group in groups for test in group}
    if Outcome.NOT_GRADED in seen:
        return Score(marks, Status.NOT_GRADED)
    if Outcome.NEEDS_REVIEW in seen and best(Outcome.PASSED, Outcome.NEEDS_REVIEW) > marks:
        return Score(marks, Status.NEEDS_REVIEW)
    return Score(marks, Status.GRADED)


def rounded(marks: Fraction, out_of: Fraction | Decimal) -> Decimal:
    """Marks to two places, half up, except that less than full marks never shows as full."""
    cents = floor(marks * 100 + Fraction(1, 2))
    if marks < Fraction(out_of) <= Fraction(cents, 100):
        cents -= 1
    return Decimal(cents) / 100
