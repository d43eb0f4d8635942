"""One column of the course's gradebook."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.class_work import AttemptRow, ClassWork
from grader.gradebook.entered_marks import EnteredMarks, Versions, on_total, with_marks
from grader.gradebook.grades import QuestionGrade, sum_of
from grader.gradebook.late_days import LateDays
from grader.gradebook.models import Attempt
from grader.gradebook.scores import scorer_for
from grader.judge.scoring import Status, worst


class CellState(StrEnum):
    FINAL = "final"
    NOT_HANDED_IN = "not handed in"
    INCOMPLETE = "incomplete"
    NEEDS_REVIEW = "needs review"
    NOT_GRADED = "not graded"
    DROPPED = "dropped"


class Column(NamedTuple):
    name: str
    title: str
    out_of: Fraction


class TotalCell(NamedTuple):
    total: Fraction | None
    state: CellState
    held: bool = False
    counts: bool = True  # not if the student was dropped from it, or has handed in nothing and still has time


_WAITING = {
    Status.GRADED: CellState.INCOMPLETE,
    Status.NEEDS_REVIEW: CellState.NEEDS_REVIEW,
    Status.NOT_GRADED: CellState.NOT_GRADED,
}


class AssignmentTotals:
    """The totals that `compute_grades` gives, without the cost of the rest of a Grade."""

    def __init__(self, record: AssignmentRecord, work: ClassWork, late_days: LateDays) -> None:
        self.work, self.late_days, self.scorer = work, late_days, scorer_for(record)
        self.marks = EnteredMarks(work, numbers_only=True)
        questions = record.spec.questions
        self.most = sum((q.out_of for q in questions), Fraction())
        self.column = Column(record.name, record.spec.title, record.spec.out_of)
        self.parts = [[q.id, *(f"{q.id}.{item.id}" for item in q.written)] for q in questions]
        self.has_begun = Attempt.objects.filter(assignment=record.name).exists()
        self.cutoff = datetime.now(UTC) - timedelta(minutes=work.policy.grace_minutes)
        self._marked: dict[object, QuestionGrade] = {}

    def cell(self, student: str) -> TotalCell:
        entry = self.work.entry(student)
        if entry.dropped:
            return TotalCell(None, CellState.DROPPED, counts=False)
        marks = self.marks.of(student)
        override, adjustment = on_total(marks)
        if override:
            return TotalCell(override.marks, CellState.FINAL, entry.held)
        counted = self.scorer.counted(self.work, self.late_days, student, marks)
        if not counted:
            due = self.work.deadline(student).due
            is_overdue = self.has_begun and (due is None or due < self.cutoff)
            return TotalCell(None, CellState.NOT_HANDED_IN, entry.held, is_overdue)

        attempt, lateness = counted
        questions = self._questions(attempt, marks)
        total = lateness.total(sum_of([question.marks for question in questions]), adjustment, self.most)
        if total is not None:
            return TotalCell(total, CellState.FINAL, entry.held)
        statuses = [question.status for question in questions]
        statuses.append(Status.NEEDS_REVIEW if lateness.needs_time else Status.GRADED)
        return TotalCell(None, _WAITING[worst(statuses)], entry.held)

    def _questions(self, attempt: AttemptRow, marks: Versions) -> list[QuestionGrade]:
        """A class has few distinct marks for a question, so each is worked out once."""
        questions = []
        for scored, parts in zip(self.scorer.questions(attempt), self.parts, strict=True):
            if len(parts) == 1 and not marks:
                questions.append(scored)
                continue
            entered = [
                (part, row.marks, row.is_adjustment, row.work == attempt.work)
                for part in parts
                for row in marks.get(part, ())
            ]
            key = (parts[0], scored.auto_marks.as_integer_ratio(), scored.auto_status, *entered)
            if key not in self._marked:
                self._marked[key] = with_marks(scored, marks, attempt.work, is_absent=False)
            question = self._marked[key]
            if question.marks is None:
                absent = self.scorer.absent(attempt, *self.work.file_names[attempt.id])
                if parts[0] in absent:
                    question = with_marks(scored, marks, attempt.work, is_absent=True)
            questions.append(question)
        return questions
