"""What a pre-check found, and what that comes to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.client.manifest import Manifest
from grader.course.question import Question
from grader.course.spec import AssignmentSpec
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import counted, tally

Pairs = list[tuple[TestInfo, TestResult]]
ALL_PASSED, SOME_DID_NOT, NO_RESULT = 0, 1, 2  # exit codes
UNDECIDED = (Outcome.NEEDS_REVIEW, Outcome.NOT_GRADED)  # never the student's failure


def unpassed(pairs: Pairs) -> Pairs:
    """Less those that only wait on an earlier test."""
    return [pair for pair in pairs if pair[1].outcome not in (Outcome.PASSED, Outcome.BLOCKED)]


def question_label(question: Question) -> str:
    """Such as `Any iterable (extra, bonus)`."""
    about = [question.id] if question.title else []
    if question.bonus:
        about.append("bonus")
    name = question.title or question.id
    return f"{name} ({', '.join(about)})" if about else name


def label_of_test(test: TestInfo) -> str:
    return f"{test.title.rstrip('.')} ({test.question}.{test.ordinal})"


class QuestionResult(NamedTuple):
    question: Question
    tests: Pairs  # those that count
    other_options: Pairs

    @classmethod
    def of(cls, question: Question, pairs: Pairs) -> "QuestionResult":
        own = [pair for pair in pairs if pair[0].question == question.id]
        best = counted(own)
        ids = {test.id for test, _ in best}
        return cls(question, best, [pair for pair in own if pair[0].id not in ids])

    @property
    def label(self) -> str:
        return question_label(self.question)

    def count(self, *outcomes: Outcome) -> int:
        return sum(result.outcome in outcomes for _, result in self.tests)

    @property
    def summary(self) -> str:
        if not self.tests:
            return "no public tests"
        parts = [f"{self.count(Outcome.PASSED)} of {len(self.tests)} passed"]
        for outcome, words in (
            (Outcome.BLOCKED, "waiting on an earlier test"),
            (Outcome.NEEDS_REVIEW, "left for a person to judge"),
            (Outcome.NOT_GRADED, "could not be run"),
        ):
            if count := self.count(outcome):
                parts.append(f"{count} {words}")
        if self.other_options:
            parts.append("and one option is enough")
        return ", ".join(parts)


@dataclass
class Report:
    manifest: Manifest
    spec: AssignmentSpec
    question: str | None  # the one that was asked for
    tests: Pairs
    notices: list[str]  # about the files and how they loaded
    files: frozenset[str]  # the student's own
    lacks_code: bool
    has_newer_syntax: bool

    @cached_property
    def questions(self) -> list[QuestionResult]:
        asked = (each for each in self.spec.questions if self.question in (None, each.id))
        return [QuestionResult.of(question, self.tests) for question in asked]

    @property
    def unpassed(self) -> Pairs:
        return [pair for each in self.questions for pair in unpassed(each.tests)]

    def is_bonus(self, test: TestInfo) -> bool:
        return any(each.bonus and each.id == test.question for each in self.spec.questions)

    @cached_property
    def required(self) -> Pairs:
        """The tests that decide the result. A bonus question's do only when it was asked for."""
        rows = (each for each in self.questions if self.question or not each.question.bonus)
        return [pair for each in rows for pair in each.tests]

    @property
    def exit_code(self) -> int:
        if any(result.outcome is Outcome.NOT_GRADED for _, result in self.required):
            return NO_RESULT
        passed, total = tally(self.required)
        if passed < total or self.has_newer_syntax or (self.lacks_code and not total):
            return SOME_DID_NOT
        return ALL_PASSED

    @property
    def verdict(self) -> str:
        if self.exit_code == NO_RESULT:
            return "Some tests could not be run, so there is no result. That is no fault of your work."
        passed, total = tally(self.required)
        if not total:
            text = "There is no public test that counts."
        elif total < sum(len(each.tests) for each in self.questions):
            text = f"{passed} of {total} public tests passed, not counting the bonus."
        else:
            text = f"{passed} of {total} public tests passed."
        if self.has_newer_syntax:
            text += f" But grading's Python {self.manifest.python} cannot read all of your code: see above."
        if self.manifest.has_hidden_tests:
            text += " Hidden tests remain, so this is not your mark."
        return text
