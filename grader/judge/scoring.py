"""From outcomes to exact marks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from math import floor
from typing import NamedTuple

from grader.course.question import Question
from grader.judge.results import Outcome, TestInfo


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_REVIEW = "needs_review"
    NOT_GRADED = "not_graded"


class Score(NamedTuple):
    marks: Fraction  # what the passed tests have earned
    status: Status


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=list(Status).index, default=Status.GRADED)


def score(question: Question, tests: Iterable[TestInfo], outcomes: Mapping[str, Outcome]) -> Score:
    """One question's automatic marks. `tests` may be the whole plan; a test with no outcome is not graded."""
    options: dict[str, list[TestInfo]] = defaultdict(list)
    for test in tests:
        if test.question == question.id:
            options[test.option].append(test)
    common = options.pop("", [])
    groups = [common + own for own in options.values()] or [common]

    def best(*counted: Outcome) -> Fraction:
        shares = (
            sum((t.share for t in group if outcomes.get(t.id) in counted), Fraction())
            / (sum(t.share for t in group) or 1)
            for group in groups
        )
        return max(shares) * Fraction(question.marks)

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
