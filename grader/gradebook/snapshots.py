"""Stored snapshots as values, and the short form in which an attempt keeps its outcomes."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from grader.course.spec import AssignmentSpec
from grader.gradebook import models
from grader.judge.results import Outcome, TestInfo
from grader.judge.scoring import Status, rounded, score
from grader.python.runtime import Runtime

# Stored, so a letter's meaning never changes.
LETTERS = {
    Outcome.PASSED: "p",
    Outcome.FAILED: "f",
    Outcome.ERROR: "e",
    Outcome.TIMEOUT: "t",
    Outcome.MEMORY: "m",
    Outcome.CRASHED: "c",
    Outcome.BLOCKED: "b",
    Outcome.NEEDS_REVIEW: "r",
    Outcome.NOT_GRADED: "-",
}
OUTCOMES = {letter: outcome for outcome, letter in LETTERS.items()}


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def to_letters(outcomes: Iterable[Outcome]) -> str:
    return "".join(LETTERS[outcome] for outcome in outcomes)


@dataclass(frozen=True)
class Snapshot:
    spec: AssignmentSpec
    plan: list[TestInfo]
    runtime: Runtime

    @classmethod
    def read(cls, row: models.StoredSnapshot) -> "Snapshot":
        return cls(
            msgspec.json.decode(row.spec, type=AssignmentSpec),
            msgspec.json.decode(row.plan, type=list[TestInfo]),
            msgspec.json.decode(row.runtime, type=Runtime),
        )

    def outcomes(self, letters: str) -> dict[str, Outcome]:
        return {test.id: OUTCOMES[letter] for test, letter in zip(self.plan, letters, strict=True)}

    def marks(self, letters: str) -> dict[str, str]:
        """Each question's automatic marks as they were then, as the log shows them."""
        outcomes, marks = self.outcomes(letters), {}
        for question in self.spec.questions:
            earned, status = score(question, self.plan, outcomes)
            graded = status is Status.GRADED
            marks[question.id] = str(rounded(earned, question.marks)) if graded else status.replace("_", " ")
        return marks
