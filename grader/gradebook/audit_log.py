"""Who changed what, when and why."""

import getpass
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.errors import FairmarkError
from grader.gradebook.models import Attempt, Change, StoredMark
from grader.gradebook.snapshots import Snapshot, TestedMarks
from grader.text import printable


class Actor(NamedTuple):
    """Who is making a change, and why."""

    by: str
    why: str

    @classmethod
    def local(cls, by: str | None, why: str) -> "Actor":
        """By default, whoever is logged in to this machine."""
        try:
            return cls(by or getpass.getuser(), why)
        except (KeyError, OSError):  # a container's user may have no name
            return cls("unknown", why)


def need_reason(actor: Actor) -> None:
    if not actor.why.strip():
        raise FairmarkError("Give a reason: it goes in the log.")


def change(
    assignment: str,
    actor: Actor,
    student: str | None,
    what: str,
    before: str,
    after: str,
    attempt: int | None = None,
) -> Change:
    """An entry, to be saved in the same transaction as the change itself."""
    return Change(
        assignment_id=assignment,
        student_id=student,
        attempt_id=attempt,
        what=what,
        before=before,
        after=after,
        by=printable(actor.by),
        why=printable(actor.why),
    )


def log_moves(
    assignment: str, actor: Actor, student: str, attempt: int, before: TestedMarks, after: TestedMarks
) -> None:
    """Log each part whose automatic marks differ between two gradings of an attempt."""
    for question in before.by_question | after.by_question:
        old, new = before.by_question.get(question, ""), after.by_question.get(question, "")
        if old != new:
            change(assignment, actor, student, question, old, new, attempt).save()
    if before.snapshot.from_first_release:
        for part in _zeros_for_absence(after.snapshot, Attempt.objects.get(id=attempt)):
            change(assignment, actor, student, part, "", "0", attempt).save()


def _zeros_for_absence(snapshot: Snapshot, attempt: Attempt) -> Iterator[str]:
    """The written parts that have 0 because no answer was handed in, and that nobody has marked."""
    absent = snapshot.absent(attempt.files, attempt.refused)
    entered = StoredMark.objects.filter(assignment=attempt.assignment_id, student=attempt.student_id)
    last_marks = dict(entered.order_by("id").values_list("part", "marks"))
    for question in snapshot.spec.questions:
        for item in question.written:
            part = f"{question.id}.{item.id}"
            if question.id in absent and item.marks and not last_marks.get(part):
                yield part


def last_change(assignment: str) -> int:
    """A place in the log, to pass to `compute_grades.moves` afterwards."""
    changes = Change.objects.filter(assignment=assignment).order_by("id")
    return changes.values_list("id", flat=True).last() or 0


def history(assignment: str, students: Collection[str] = ()) -> Iterator[Change]:
    """Oldest first. That of some students includes the changes for the whole class."""
    changes = Change.objects.filter(assignment=assignment).order_by("id")
    if students:
        changes = changes.filter(student__in=students) | changes.filter(student=None)
    return changes.iterator()
