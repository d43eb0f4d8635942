"""Who changed what, when and why."""

import getpass
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.errors import FairmarkError
from grader.gradebook.models import Change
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
    assignment: str, actor: Actor, student: str, attempt: int, before: dict[str, str], after: dict[str, str]
) -> None:
    """Log each question whose automatic marks differ between two gradings of an attempt."""
    for question in before | after:
        old, new = before.get(question, ""), after.get(question, "")
        if old != new:
            change(assignment, actor, student, question, old, new, attempt).save()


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
