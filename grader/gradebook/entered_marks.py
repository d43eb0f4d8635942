"""Read what people entered. A group is marked once, so a mark given to any member is every member's."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from grader.gradebook.class_work import ClassWork
from grader.gradebook.grades import Mark, QuestionGrade, Written
from grader.gradebook.models import TOTAL, StoredMark

OTHER_WORK = "It was given to an attempt that no longer counts."
_exact = lru_cache(1024)(Fraction)


class MarkRow(NamedTuple):
    """The fields of a StoredMark. It is several times quicker to make than the model."""

    id: int
    student: str
    part: str
    work: str
    marks: str
    is_adjustment: bool
    comment: str = ""
    by: str = ""
    at: datetime | None = None

    @property
    def shown(self) -> str:
        """An adjustment always has its sign."""
        return f"+{self.marks}" if self.is_adjustment and self.marks[:1].isdigit() else self.marks


Versions = dict[str, list[MarkRow]]  # by part, oldest first. A mark's version is its place here, from 1


class EnteredMarks:
    def __init__(self, work: ClassWork, numbers_only: bool = False) -> None:
        """`numbers_only` is quicker, and leaves out the comments and who gave them."""
        self.work = work
        self._own: dict[str, list[MarkRow]] = defaultdict(list)
        fields = MarkRow._fields[:6] if numbers_only else MarkRow._fields
        for values in work.rows(StoredMark).order_by("id").values_list(*fields):
            row = MarkRow(*values)
            if row.at:
                row = row._replace(at=row.at.astimezone(work.schedule.zone))
            self._own[row.student].append(row)

    def of(self, student: str) -> Versions:
        """A total's marks are the student's alone. A former partner's count for work that is shared."""
        rows = list(self._own.get(student, ()))
        if self.work.has_groups and self._own:
            members = self.work.members(student)
            works = {attempt.work for attempt in self.work.all_attempts(student)}
            for other in self.work.circle(student) - {student}:
                for row in self._own.get(other, ()):
                    if row.part != TOTAL and (other in members or row.work in works):
                        rows.append(row)
            rows.sort()
        versions: Versions = {}
        for row in rows:
            versions.setdefault(row.part, []).append(row)
        return versions


def with_marks(scored: QuestionGrade, versions: Versions, work: str, is_absent: bool) -> QuestionGrade:
    """A question as the tests left it, with what people entered for this work."""
    question = scored.question
    if not question.written and question.id not in versions:
        return scored
    written = tuple(
        Written(item, last_mark(versions.get(f"{question.id}.{item.id}"), work, item.marks), is_absent)
        for item in question.written
    )
    entered = last_mark(versions.get(question.id), work, question.marks)
    return QuestionGrade(question, scored.auto_marks, scored.auto_status, scored.tests, entered, written)


def on_total(versions: Versions) -> tuple[Mark | None, Mark | None]:
    """A student's override and their adjustment. They have at most one of the two."""
    mark = last_mark(versions.get(TOTAL), None)
    if not mark or mark.marks is None:
        return None, None
    return (None, mark) if mark.is_adjustment else (mark, None)


def last_mark(rows: Sequence[MarkRow] | None, work: str | None, most: Decimal | None = None) -> Mark | None:
    """The last word on this work or, failing that, on any. A total's mark holds for all work."""
    if not rows:
        return None
    row = next((row for row in reversed(rows) if work in (None, row.work)), rows[-1])
    doubt = ""
    if work not in (None, row.work) and (row.marks or row.comment):
        doubt = OTHER_WORK
    elif most is not None and row.marks and Decimal(row.marks) > most:
        doubt = f"It is above the {most} that this part is now out of."
    return as_mark(row, len(rows), doubt)


def as_mark(row: MarkRow, version: int, doubt: str = "") -> Mark:
    marks = _exact(row.marks) if row.marks else None
    return Mark(marks, row.comment, row.by, row.at, version, doubt, row.is_adjustment, row.id)
