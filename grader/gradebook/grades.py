"""One student's grade in one assignment: the plain values that reports, exports and pages are made from.

Marks are exact, and None means "no mark yet", never zero. Round with `scoring.rounded` for display.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from grader.course.question import Question, RubricItem
from grader.course.spec import Experiment
from grader.intake.submission import Work
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import Status, worst
from grader.python.runtime import Runtime


def sum_of(parts: Iterable[Fraction | None]) -> Fraction | None:
    """None if any part is. Reducing the fraction only once makes this several times quicker than `sum`."""
    above, below = 0, 1
    for part in parts:
        if part is None:
            return None
        top, bottom = part.as_integer_ratio()
        above, below = above * bottom + top * below, below * bottom
    return Fraction(above, below)


class TotalState(StrEnum):
    """That a total is final, or why there is none."""

    FINAL = "final"
    NOT_HANDED_IN = "not handed in"
    INCOMPLETE = "incomplete"  # a written part awaits a marker
    NEEDS_REVIEW = "needs review"
    NOT_GRADED = "not graded"
    DROPPED = "dropped"  # only in the course's gradebook: an assignment's own lists leave them out


@dataclass(frozen=True)
class Mark:
    """What a person entered."""

    marks: Fraction | None  # None when there is only a comment, or the mark was withdrawn
    comment: str = ""  # for the student; an override's reason
    by: str = ""
    at: datetime | None = None
    version: int = 1  # a save must name the version that it replaces; 0 stands for no mark
    doubt: str = ""  # why it does not count until someone confirms it: the work has changed since, say
    is_adjustment: bool = False  # `marks` is added to what there is without it, and may be below 0
    row: int = 0  # the id of the StoredMark

    @property
    def counted(self) -> Fraction | None:
        return None if self.doubt else self.marks


@dataclass(frozen=True)
class Written:
    """One rubric item."""

    item: RubricItem
    mark: Mark | None = None
    is_absent: bool = False  # no answer to its question was handed in

    @property
    def marks(self) -> Fraction | None:
        if self.mark and self.mark.marks is not None:
            return self.mark.counted
        needs_no_marker = self.is_absent or not self.item.marks
        return Fraction() if needs_no_marker else None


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
    tests: tuple[tuple[TestInfo, TestResult], ...] = ()  # for staff: see `student_view`
    entered: Mark | None = None  # a person's mark in place of auto_marks
    written: tuple[Written, ...] = ()
    answers: tuple[str, ...] = ()  # the written answer's paths in `Grade.read().files`
    evidence: Evidence | None = None

    @property
    def code_marks(self) -> Fraction | None:
        """What counts for the code: the tests' marks, unless a person has replaced or adjusted them."""
        tested = self.auto_marks if self.auto_status is Status.GRADED else None
        if not self.entered or self.entered.marks is None:
            return tested
        if not self.entered.is_adjustment:
            return self.entered.counted
        if tested is None or self.entered.doubt:
            return None
        return min(max(tested + self.entered.marks, Fraction()), Fraction(self.question.marks))

    @property
    def status(self) -> Status:
        if self.code_marks is not None:
            return Status.GRADED
        return worst([self.auto_status, Status.NEEDS_REVIEW])

    @cached_property
    def marks(self) -> Fraction | None:
        """Code and written marks together."""
        return sum_of([self.code_marks, *(part.marks for part in self.written)])

    @property
    def out_of(self) -> Fraction:
        return self.question.out_of

    @property
    def all_entered(self) -> list[Mark]:
        """What people entered for the code and for each written part."""
        return [mark for mark in (self.entered, *(part.mark for part in self.written)) if mark]


@dataclass(frozen=True)
class Lateness:
    """Times are in the course's zone, or in UTC if it names none."""

    due: datetime | None = None  # this student's own
    extended: bool = False
    submitted: datetime | None = None  # None when unknown, which is not late
    late_by: timedelta = timedelta(0)  # 0 within the grace period
    penalty: Fraction = Fraction(0)  # the share of the earned marks that is taken off, from 0 to 1
    late_days: int = 0  # how many of the student's it spends
    needs_time: bool = False  # the penalty hangs on a time that an LMS left out, here or in earlier work


@dataclass(frozen=True)
class Grade:
    student: str  # the course-wide id, safe as a folder name
    name: str
    questions: tuple[QuestionGrade, ...]  # all of them, even if nothing was handed in
    email: str = ""
    lms_ids: dict[str, str] = field(default_factory=dict)
    section: str = ""
    group: str = ""  # its name, if it has one
    partners: tuple[str, ...] = ()  # the ids of the group's other members
    handed_in: bool = True
    attempt: int = 0  # the database id of the attempt that counts
    handed_in_by: str = ""  # that attempt's author, who may be a partner
    chosen: bool = False  # staff chose that attempt
    attempts: int = 1  # how many there are, partners' too
    work: str = ""  # the digest of that attempt's files
    paths: tuple[str, ...] = ()  # their names
    read: Callable[[], Work] = field(default=lambda: Work({}), repr=False, compare=False)
    # The wanted files for lack of which a question has 0. It may ask the gradebook.
    lacking: Callable[[], list[str]] = field(default=list, repr=False, compare=False)
    refused: tuple[str, ...] = ()  # from intake, as in Work
    notes: tuple[str, ...] = ()
    fault: str = ""  # for staff: what kept every test from running
    runtime: Runtime | None = None
    seed: int | None = None  # secret
    lateness: Lateness = Lateness()
    override: Mark | None = None  # stands in for the total, penalty and all
    adjustment: Mark | None = None  # added to this student's total alone
    # They, or someone who shares their work, may still hand in. Feedback would give hidden results away.
    extension_running: bool = False
    held: bool = False  # staff keep their marks and feedback from going out
    fingerprint: str = ""  # changes whenever anything else here does; "" when unknown

    @cached_property
    def status(self) -> Status:
        """With nothing handed in there is nothing to wait for, so this is `graded`; the total is None."""
        statuses = [question.status for question in self.questions if self.handed_in]
        if self.lateness.needs_time and not self.override:
            statuses.append(Status.NEEDS_REVIEW)
        return worst(statuses)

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
        return sum_of(question.marks for question in self.questions) if self.handed_in else None

    @cached_property
    def total(self) -> Fraction | None:
        """The final mark. None is exported as a blank."""
        if self.override:
            return self.override.marks
        total = self.earned
        if total is None or self.lateness.needs_time:
            return None
        if self.lateness.penalty:
            total *= 1 - self.lateness.penalty
        if self.adjustment and self.adjustment.marks:
            most = sum((question.out_of for question in self.questions), Fraction())
            total = min(max(total + self.adjustment.marks, Fraction()), most)
        return total

    @property
    def state(self) -> TotalState:
        if self.total is not None:
            return TotalState.FINAL
        if not self.handed_in:
            return TotalState.NOT_HANDED_IN
        return TotalState.INCOMPLETE if self.status is Status.GRADED else TotalState[self.status.name]
