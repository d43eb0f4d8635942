"""Whose marks grading moved."""

from collections import defaultdict
from typing import NamedTuple

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.compute_grades import compute_grades_of
from grader.gradebook.grades import Grade
from grader.gradebook.models import Change
from grader.gradebook.snapshots import Snapshot
from grader.judge.scoring import Status, rounded, score

Grading = tuple[int, str]  # an attempt's snapshot and outcomes


class Move(NamedTuple):
    grade: Grade  # as it is now
    changes: list[Change]  # one for each question whose automatic marks moved


def log_moves(
    record: AssignmentRecord, actor: Actor, student: str, attempt: int, before: Grading, after: Grading
) -> None:
    """Each side is scored by its own snapshot, so a change of weights is a move too."""
    old, new = (_marks(record.snapshot(snapshot), letters) for snapshot, letters in (before, after))
    for question in old | new:
        if old.get(question) != new.get(question):
            change(
                record.name, actor, student, question, old.get(question, ""), new.get(question, ""), attempt
            ).save()


def _marks(snapshot: Snapshot, letters: str) -> dict[str, str]:
    outcomes, marks = snapshot.outcomes(letters), {}
    for question in snapshot.spec.questions:
        earned, status = score(question, snapshot.plan, outcomes)
        graded = status is Status.GRADED
        marks[question.id] = str(rounded(earned, question.marks)) if graded else status.replace("_", " ")
    return marks


def last_change(record: AssignmentRecord) -> int:
    """A place in the log, to pass to `moves` afterwards."""
    return (
        Change.objects.filter(assignment=record.name).order_by("id").values_list("id", flat=True).last() or 0
    )


def moves(record: AssignmentRecord, since: int) -> list[Move]:
    """By student, less the moves of attempts that cannot count."""
    changes = defaultdict(list)
    for entry in Change.objects.filter(assignment=record.name, id__gt=since, attempt__isnull=False).order_by(
        "id"
    ):
        changes[str(entry.student_id)].append(entry)
    found, best = [], record.spec.policy.attempt == "best"
    for now in compute_grades_of(record, changes, detail=False):
        if own := [entry for entry in changes[now.student] if best or entry.attempt_id == now.attempt]:
            found.append(Move(now, own))
    return found
