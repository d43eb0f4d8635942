"""What people enter: marks and comments, overrides and adjustments. Each change is logged."""

import re
from decimal import Decimal

from grader.errors import FairmarkError, suggest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change, need_reason
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import writing
from grader.gradebook.entered_marks import EnteredMarks, MarkRow, as_mark
from grader.gradebook.entries import entry_of
from grader.gradebook.models import TOTAL, Change, StoredMark
from grader.text import clip, printable

MAX_COMMENT = 20_000  # characters; a spreadsheet's cell holds 32,767


class Conflict(FairmarkError):
    """The mark has changed since whoever is saving it last saw it. Nothing was saved."""

    def __init__(self, versions: list[MarkRow]) -> None:
        last = versions[-1]
        entered = summary(last.shown, last.comment) or "no mark"
        super().__init__(f"{last.by} entered {entered} at {last.at:%Y-%m-%d %H:%M %Z}.")
        self.newer = as_mark(last, len(versions))


def read_marks(text: str) -> Decimal | None:
    """A mark as typed, with a decimal point or comma. A blank is no mark."""
    if not text.strip():
        return None
    if not re.fullmatch(r"([0-9]{1,9}([.,][0-9]*)?|[.,][0-9]+)([eE][+-]0?[0-9])?", text.strip()):
        raise FairmarkError(
            f"{clip(text, 40)!r} is not a mark. Write a plain number of 0 or more, such as 2.5."
        )
    number = Decimal(text.strip().replace(",", "."))
    return Decimal(plain(round(number, 9)))  # a spreadsheet's 0.1 + 0.2 is 0.3


def read_adjustment(text: str) -> Decimal | None:
    """Marks to add, or with a minus sign, to take off. A blank is none."""
    text = text.strip().replace("\u2212", "-")
    if not text:
        return None
    try:
        marks = read_marks(text[1:] if text[0] in "+-" else text)
    except FairmarkError:
        marks = None
    if marks is None:
        raise FairmarkError(f"{clip(text, 40)!r} is not an adjustment. Write a number such as 2 or -1.5.")
    return -marks if text[0] == "-" else marks


def plain(marks: Decimal | None) -> str:
    return "" if marks is None else f"{marks.normalize():f}"


def tidy(comment: str) -> str:
    return printable(comment).strip()


def summary(marks: str, comment: str) -> str:
    return f"{marks} ({comment})".lstrip() if comment else marks


def check_mark(
    record: AssignmentRecord, part: str, marks: Decimal | None, comment: str, is_adjustment: bool = False
) -> None:
    if part == TOTAL:
        most = sum((most for _, most in record.parts.values()), Decimal())
    elif part in record.parts:
        most = record.parts[part][1]
    else:
        raise FairmarkError(f"{record.name} has no part {part!r} to mark. {suggest(part, record.parts)}")
    if is_adjustment and "." in part:
        raise FairmarkError(f"{part} has no automatic marks to adjust. Give it a mark.")
    least, verb = (-most, "adjusted") if is_adjustment else (0, "marked")
    if marks is not None and not (marks.is_finite() and least <= marks <= most):
        raise FairmarkError(
            f"{part or 'The total'} is {verb} from {least} to {most}, so it cannot be {marks}."
        )
    check_comment(comment)


def check_comment(comment: str) -> None:
    if len(comment) > MAX_COMMENT:
        raise FairmarkError(
            f"A comment holds at most {MAX_COMMENT:,} characters, and this has {len(comment):,}."
        )


def save_mark(
    record: AssignmentRecord,
    student: str,
    part: str,
    marks: Decimal | None,
    comment: str,
    *,
    work: str,
    version: int | None,
    actor: Actor,
    is_adjustment: bool = False,
) -> int:
    """Enter a mark for one of `record.parts`, and return its version. It counts for the student's group.

    `work` and `version` say what the marker was looking at: the grade's `work`, and the version of its
    mark, or 0 for none. Conflict is raised if there is a newer one, unless `version` is None.
    """
    comment = tidy(comment)
    check_mark(record, part, marks, comment, is_adjustment)
    new = MarkRow(0, student, part, work, plain(marks), is_adjustment and marks is not None, comment)
    with writing():
        class_work = ClassWork(record.schedule, [student])
        if part != TOTAL and work not in (attempt.work for attempt in class_work.all_attempts(student)):
            raise FairmarkError(
                f"{student} has handed in no such work for {record.name}. Override the total instead."
            )
        versions = EnteredMarks(class_work).of(student).get(part, [])
        if not versions and marks is None and not comment:
            return 0
        if versions:
            last = versions[-1]
            if (last.shown, last.comment, last.work) == (new.shown, new.comment, new.work):
                return len(versions)
            if version not in (None, len(versions)):
                raise Conflict(versions)
        for row in next_version(record, versions, new, actor):
            row.save()
        return len(versions) + 1


def next_version(
    record: AssignmentRecord, versions: list[MarkRow], new: MarkRow, actor: Actor
) -> tuple[StoredMark, Change]:
    """The rows that put `new` after these versions, not yet saved."""
    stored = StoredMark(
        assignment_id=record.name,
        student_id=new.student,
        part=new.part,
        version=1 + sum(row.student == new.student for row in versions),
        work=new.work,
        marks=new.marks,
        is_adjustment=new.is_adjustment,
        comment=new.comment,
        by=printable(actor.by),
    )
    before = summary(versions[-1].shown, versions[-1].comment) if versions else ""
    after = summary(new.shown, new.comment)
    return stored, change(record.name, actor, new.student, new.part or "total", before, after)


def override(
    record: AssignmentRecord, student: str, marks: Decimal | None, actor: Actor, version: int | None = None
) -> None:
    """Set one student's total, whatever the work earns and however late it is. None withdraws it."""
    need_reason(actor)
    with writing():
        old = mark_on_total(record.name, student)
        if marks is None and (not old or old.is_adjustment):
            raise FairmarkError(f"{student} has no override in {record.name} to withdraw.")
        entry_of(record.name, student)
        save_mark(record, student, TOTAL, marks, actor.why, work="", version=version, actor=actor)


def adjust(record: AssignmentRecord, student: str, marks: Decimal | None, actor: Actor) -> None:
    """Add marks to one student's total, or take some off, and leave their partners' be. None withdraws it."""
    need_reason(actor)
    with writing():
        old = mark_on_total(record.name, student)
        if marks is None and not (old and old.is_adjustment):
            raise FairmarkError(f"{student} has no adjustment in {record.name} to withdraw.")
        if old and not old.is_adjustment:
            raise FairmarkError(
                f"{student}'s total is overridden. Change the override, or withdraw it first."
            )
        entry_of(record.name, student)
        save_mark(
            record, student, TOTAL, marks, actor.why, work="", version=None, actor=actor, is_adjustment=True
        )


def mark_on_total(assignment: str, student: str) -> StoredMark | None:
    """Their override or adjustment, unless it was withdrawn."""
    totals = StoredMark.objects.filter(assignment=assignment, student=student, part=TOTAL)
    last = totals.order_by("version").last()
    return last if last and last.marks else None
