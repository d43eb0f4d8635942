"""Take a download into the gradebook."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.course.policy import label_key
from grader.errors import FairmarkError
from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import record_attempts
from grader.gradebook.audit_log import Actor
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import writing
from grader.gradebook.entries import dropped_students
from grader.gradebook.merging import former_ids
from grader.gradebook.students import roster
from grader.intake.downloads import ONE_STUDENT, Download, check_download, read_download
from grader.intake.file_names import unnamed
from grader.text import listed, printable

SAMPLE = 20  # students whose files are looked at, to tell which assignment a download is for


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
    seen = dict(models.Entry.objects.filter(assignment=record.name).values_list("student", "lms_ids"))
    download = read_download(path, record.spec.files, roster(), seen, student)
    _check_assignment(record, path, download)
    _follow_merges(download)
    stored = models.Attempt.objects.filter(assignment=record.name)
    before = set(stored.values_list("id", "student", "work"))
    whole = download.format != ONE_STUDENT
    attempts = record_attempts(record, download.submissions, actor, uploaded, alone=not whole)
    students = {submission.student for submission in download.submissions}
    unclaimed = [printable(sentence) for sentence in download.unclaimed]
    # One student's late file says nothing of what the class's download left unassigned.
    kept = [] if whole else unassigned(record)
    sentences = list(dict.fromkeys(kept + unclaimed))
    with writing():
        models.StoredAssignment.objects.filter(name=record.name).update(unassigned=sentences)
    work, earlier = ClassWork(record.schedule), {student for _, student, _ in before}
    known = {(student, files) for _, student, files in before}
    added, ours = set(stored.values_list("id", "student", "work")) - before, set(attempts)
    new = {(student, files) for number, student, files in added if number in ours}
    gone_back = {student for student, _ in new & known if _has_gone_back(work, student)}
    dropped = dropped_students(record)
    absent = {member.student for member in download.absent if not work.all_attempts(member.student)}
    left_out = earlier - students - dropped if whole else set()
    lists = {
        "On the roster, with nothing handed in": absent - dropped,
        "New work, on top of earlier work": {student for student, _ in new} & earlier - gone_back,
        "Back to files that they had replaced. If this download is old, grade the newest again": gone_back,
        "Not in this download, but kept from an earlier one": left_out,
        "Left out, by `fairmark drop`": students & dropped,
    }
    notes = _sentences(lists | _doubts(work, students - dropped))
    return Taken(download.format, students, attempts, unclaimed, download.notes + notes + policy_notes(work))


def _has_gone_back(work: ClassWork, student: str) -> bool:
    """Whether their last attempt has no time, and holds older files than the attempt before it."""
    attempts = sorted(work.attempts(student), key=lambda attempt: attempt.id)
    files = [attempt.work for attempt in attempts]
    return len(files) > 1 and not attempts[-1].submitted and files.index(files[-1]) < files.index(files[-2])


def _check_assignment(record: AssignmentRecord, path: Path, download: Download) -> None:
    """Refuse another assignment's download. Attempts are kept for good, and its times could be the latest."""
    latest = list({each.student: each for each in download.submissions}.values())
    if len(latest) < 3:  # a student or two may have misnamed a file
        return
    sample = []
    for submission in latest[:SAMPLE]:
        paths = list(submission.read().files)
        if _has_any(record.spec.files, paths):
            return
        sample.append(paths)
    for name in record.course.names:
        wanted: tuple[str, ...] = ()
        with suppress(FairmarkError):  # a mistake in that assignment must not stop this one
            wanted = record.course.assignment(name).spec.files
        if sum(_has_any(wanted, paths) for paths in sample) > len(sample) / 2:
            raise FairmarkError(
                f"{path} looks like the download for {name}, so none of it was taken. It has "
                f"{listed(wanted)}, but {record.name} wants {listed(record.spec.files)}. "
                "To grade one student's work anyway, give it alone with --student ID."
            )


def _has_any(wanted: tuple[str, ...], paths: list[str]) -> bool:
    return len(unnamed(wanted, paths)) < len(wanted)


def _follow_merges(download: Download) -> None:
    """An old download must not bring back a record that has been merged into another."""
    former = former_ids()
    if moved := sorted({each.student for each in download.submissions} & former.keys()):
        download.submissions = [
            replace(each, student=former.get(each.student, each.student)) for each in download.submissions
        ]
        download.notes.append(f"Merged earlier: {listed([f'{old} is {former[old]}' for old in moved])}.")


def _doubts(work: ClassWork, students: set[str]) -> dict[str, set[str]]:
    """Whose lateness, or which attempt counts, staff should look at."""
    untimed, reported_late, unordered, past_cap = set(), set(), set(), set()
    for student in students:
        attempts = work.attempts(student)
        if not attempts[-1].submitted and work.schedule.due:
            if attempts[-1].reported_late and work.policy.has_penalty:
                reported_late.add(student)
            else:
                untimed.add(student)
        if work.chosen(student):
            continue
        if not attempts[-1].submitted and len({attempt.student for attempt in attempts}) > 1:
            unordered.add(student)
        if work.policy.max_attempts and len(attempts) > work.policy.max_attempts:
            past_cap.add(student)
    return {
        "Not late until `fairmark times` says when they handed in": untimed,
        "Late according to the LMS, and with no total until `fairmark times` says when": reported_late,
        "Partners handed in different work with no times, so the last one read counts": unordered,
        "Past max_attempts, so their newest work does not count": past_cap,
    }


def _sentences(lists: dict[str, set[str]]) -> list[str]:
    return [f"{title}: {listed(sorted(who))}." for title, who in lists.items() if who]


def policy_notes(work: ClassWork) -> list[str]:
    """Where the assignment's policy and the roster do not fit each other."""
    size, sections = work.policy.group_size, {label_key(place.section) for place in work.roster.values()}
    too_large = {group.name or ", ".join(group.members) for group in work.grouping.too_large}
    empty = {name for name in work.schedule.sections if label_key(name) not in sections}
    lists = {
        f"These groups are larger than group_size ({size}), so each member counts alone": too_large,
        "due_by_section names sections that nobody on the roster is in": empty,
    }
    return _sentences(lists)


def unassigned(record: AssignmentRecord) -> list[str]:
    """A sentence for each entry of the last download that went to nobody."""
    return list(models.StoredAssignment.objects.values_list("unassigned", flat=True).get(name=record.name))
