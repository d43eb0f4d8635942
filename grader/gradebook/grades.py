"""Where one student stands in one assignment: the plain values that reports, exports and pages are made from.

Marks are exact, and None means "no mark yet", never zero. Round with `scoring.rounded` for display.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from grader.course.question import Question, RubricItem
from grader.course.spec import Experiment
from grader.intake.submission import Work
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import Status, worst

if TYPE_CHECKING:
    from grader.python.runtime import Runtime


def _total(parts: Iterable[Fraction | None]) -> Fraction | None:
    total = Fraction()
    for part in parts:
        if part is None:
            return None
        total += part
    return total


@dataclass(frozen=True)
class Mark:
    """What a person entered."""

    marks: Fraction | None  # None when there is only a comment, or the mark was withdrawn
    comment: str = ""  # for the student; an override's reason
    by: str = ""
    at: datetime | None = None
    version: int = 1  # a save must name the version that it replaces; 0 stands for no mark
    doubt: str = ""  # why it does not count until someone confirms it: the work has changed since, say

    @property
    def counted(self) -> Fraction | None:
        return None if self.doubt else self.marks


@dataclass(frozen=True)
class Written:
    """One rubric item."""

    item: RubricItem
    mark: Mark | None = None

    @property
    def marks(self) -> Fraction | None:
        return self.mark.counted if self.mark else None


@dataclass(frozen=True)
class Evidence:
    """An experiment's cases, easiest first. For staff only. `blocked` means not tried."""

    experiment: Experiment
    cases: tuple[TestResult, ...]

    def count(self, outcome: Outcome) -> int:
        return sum(case.outcome is outcome for case in self.cases)


@dataclass(frozen=True)
class QuestionGrade:
    question: Question
    auto_marks: Fraction  # what the passed tests have earned, out of question.marks
    auto_status: Status  # the tests' own word
    tests: tuple[
        tuple[TestInfo, TestResult], ...
    ] = ()  # staff's view: put through `student_view` for students
    entered: Mark | None = None  # a person's mark in place of auto_marks
    written: tuple[Written, ...] = ()
    answers: tuple[str, ...] = ()  # the written answer's paths in `Grade.read().files`
    evidence: Evidence | None = None

    @property
    def code_marks(self) -> Fraction | None:
        """What counts for the code: a person's mark if there is one, or else the tests'."""
        if self.entered and self.entered.marks is not None:
            return self.entered.counted
        return self.auto_marks if self.auto_status is Status.GRADED else None

    @property
    def status(self) -> Status:
        if self.code_marks is not None:
            return Status.GRADED
        return worst([self.auto_status, Status.NEEDS_REVIEW])

    @cached_property
    def marks(self) -> Fraction | None:
        """Code and written marks together."""
        return _total([self.code_marks, *(part.marks for part in self.written)])

    @property
    def out_of(self) -> Fraction:
        return Fraction(self.question.marks + sum(item.marks for item in self.question.written))


@dataclass(frozen=True)
class Lateness:
    """Times are in the course's zone, or in UTC if it names none."""

    due: datetime | None = None  # this student's own
    extended: bool = False
    submitted: datetime | None = None  # None when unknown, which is never late
    late_by: timedelta = timedelta(0)  # 0 within the grace period
    penalty: Fraction = Fraction(0)  # the share of the earned marks that is taken off, from 0 to 1


@dataclass(frozen=True)
class Grade:
    student: str  # the course-wide id, safe as a folder name
    name: str
    questions: tuple[
        QuestionGrade, ...
    ]  # always all of them; without tests or marks if nothing was handed in
    email: str = ""
    lms_ids: dict[str, str] = field(default_factory=dict)
    group: str = ""
    handed_in: bool = True
    attempt: int = 0  # the database id of the attempt that counts
    attempts: int = 1  # how many there are
    work: str = ""  # the digest of that attempt's files
    paths: tuple[str, ...] = ()  # their names
    read: Callable[[], Work] = field(default=lambda: Work({}), repr=False, compare=False)
    # The wanted files for lack of which a question has 0. It may ask the gradebook.
    lacking: Callable[[], list[str]] = field(default=list, repr=False, compare=False)
    refused: tuple[str, ...] = ()  # from intake, as in Work
    notes: tuple[str, ...] = ()
    fault: str = ""  # for staff: what kept every test from running
    runtime: "Runtime | None" = None
    seed: int | None = None  # secret
    lateness: Lateness = Lateness()
    override: Mark | None = None  # stands in for the total, penalty and all
    held: bool = False  # staff keep their marks and feedback from going out
    fingerprint: str = ""  # changes whenever anything else here does; "" when unknown

    @cached_property
    def status(self) -> Status:
        """With nothing handed in there is nothing to wait for, so this is `graded`; the total is None."""
        return worst(question.status for question in self.questions if self.handed_in)

    @property
    def required(self) -> list[QuestionGrade]:
        return [question for question in self.questions if not question.question.bonus]

    @cached_property
    def auto_marks(self) -> Fraction:
        """Bonus questions apart."""
        return sum((question.auto_marks for question in self.required), Fraction())

    @property
    def auto_out_of(self) -> Fraction:
        return Fraction(sum(question.question.marks for question in self.required))

    @property
    def out_of(self) -> Fraction:
        """Bonus questions apart, so a total can exceed it."""
        return sum((question.out_of for question in self.required), Fraction())

    @property
    def unmarked(self) -> int:
        """How many rubric items await a marker."""
        return sum(part.marks is None for q in self.questions for part in q.written) if self.handed_in else 0

    @cached_property
    def earned(self) -> Fraction | None:
        """Before penalty and override, with bonus marks. None while any part has no mark."""
        return _total(question.marks for question in self.questions) if self.handed_in else None

    @cached_property
    def total(self) -> Fraction | None:
        """The final mark. None is exported as a blank."""
        if self.override:
            return self.override.marks
        return None if self.earned is None else self.earned * (1 - self.lateness.penalty)
