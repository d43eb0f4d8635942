"""Take a download into the gradebook."""

from pathlib import Path
from typing import NamedTuple

from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import record_attempts
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import writing
from grader.gradebook.students import roster
from grader.intake.downloads import ONE_STUDENT, check_download, read_download
from grader.intake.reading import few
from grader.text import printable


class Taken(NamedTuple):
    format: str
    students: set[str]
    attempts: list[int]
    unassigned: list[str]  # a sentence for each entry that went to nobody
    notes: list[str]


def check_path(record: AssignmentRecord, path: Path, student: str | None = None) -> None:
    """Refuse a path that is plainly nobody's work. Call it before anything is stored."""
    check_download(path, [name for question in record.spec.questions for name in question.answers], student)


def take_download(
    record: AssignmentRecord, path: Path, actor: Actor, *, student: str | None = None, uploaded: bool = False
) -> Taken:
    """Record every attempt in it. With `student`, all of it is that student's."""
    entries = models.Entry.objects.filter(assignment=record.name)
    seen = dict(entries.values_list("student", "lms_ids"))
    download = read_download(path, record.spec.files, roster(), seen, student)
    stored = models.Attempt.objects.filter(assignment=record.name)
    before = dict(stored.values_list("id", "student"))
    whole = download.format != ONE_STUDENT
    attempts = record_attempts(record, download.submissions, actor, uploaded, alone=not whole)
    students = {submission.student for submission in download.submissions}
    unclaimed = [printable(sentence) for sentence in download.unclaimed]
    # One student's late file says nothing of what the class's download left unassigned.
    kept = [] if whole else unassigned(record)
    with writing():
        models.StoredAssignment.objects.filter(name=record.name).update(
            unassigned=list(dict.fromkeys(kept + unclaimed))
        )
    owners = dict(zip(attempts, (submission.student for submission in download.submissions), strict=True))
    earlier, dropped = (
        set(before.values()),
        set(entries.filter(dropped=True).values_list("student", flat=True)),
    )
    untimed = stored.filter(submitted="").values_list("id", flat=True) if record.due else []
    lists = {
        "On the roster, with nothing handed in": {m.student for m in download.absent} - earlier - dropped,
        "New work, on top of earlier work": {owners[new] for new in owners.keys() - before} & earlier,
        "Not in this download, but kept from an earlier one": earlier - students - dropped
        if whole
        else set(),
        "Left out, by `fairmark drop`": students & dropped,
        "Not late until `fairmark times` says when they handed in": {
            owners[a] for a in untimed if a in owners
        },
    }
    notes = [f"{title}: {', '.join(few(sorted(who), 'more'))}." for title, who in lists.items() if who]
    return Taken(download.format, students, attempts, unclaimed, download.notes + notes)


def unassigned(record: AssignmentRecord) -> list[str]:
    """A sentence for each entry of the last download that went to nobody."""
    return list(models.StoredAssignment.objects.values_list("unassigned", flat=True).get(name=record.name))
