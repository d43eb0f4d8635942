"""Record what was handed in, files and all, and read it back."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec
from django.db.models import Exists, OuterRef, QuerySet

from grader.files import digest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import upsert, writing
from grader.gradebook.models import Attempt, Blob, Change, Entry, StoredResult, StoredStudent
from grader.gradebook.snapshots import to_json
from grader.intake.submission import Submission, Work
from grader.judge.results import TestResult
from grader.text import printable

BATCH_SUBMISSIONS = 200
BATCH_BYTES = 16 << 20
Blobs = dict[str, bytes]


def record_attempts(
    record: AssignmentRecord,
    submissions: Iterable[Submission],
    actor: Actor,
    uploaded: bool = False,
    alone: bool = False,
) -> list[int]:
    """Each submission's attempt: a new one, unless it is in the gradebook already."""
    recorded = []
    for batch, blobs in _batches(record, submissions):
        for _, attempt in batch:
            attempt.uploaded, attempt.downloaded = uploaded, None if alone else attempt.submitted
        with writing():
            _enter(record, [submission for submission, _ in batch])
            recorded += _add(record, [attempt for _, attempt in batch], blobs, actor)
    return recorded


def record_upload(
    record: AssignmentRecord, student: str, work: Work, received: datetime, new_seed: bool = False
) -> Attempt:
    """A known student's upload, timed by this machine's clock. It is on disk when this returns.

    `new_seed` gives it random inputs of its own, for a student who has seen how the usual ones went.
    """
    blobs: Blobs = {}
    attempt = _attempt(record, student, work, blobs)
    attempt.uploaded, attempt.received, attempt.submitted = True, received, received.isoformat()
    attempt.seed = secrets.randbits(63) if new_seed else None
    with writing():
        _store(blobs)
        attempt.save()
    return attempt


def read_work(attempt: int) -> Work:
    return load_work(*Attempt.objects.values_list("files", "refused", "notes").get(id=attempt))


def load_work(files: dict[str, str], refused: list[str], notes: list[str]) -> Work:
    blobs = dict(Blob.objects.filter(digest__in=set(files.values())).values_list("digest", "data"))
    return Work({path: bytes(blobs[files[path]]) for path in sorted(files)}, tuple(refused), tuple(notes))


def read_results(record: AssignmentRecord, attempt: int) -> list[tuple[str, TestResult]]:
    """Each with its key."""
    rows = StoredResult.objects.filter(attempt=attempt)
    # In one query, so that a regrade cannot come between the outcomes and the rest.
    stored = list(rows.values_list("attempt__snapshot", "attempt__outcomes", "test", "key", "data"))
    if not stored:
        return []
    outcomes = record.snapshot(stored[0][0]).outcomes(stored[0][1])
    results = []
    for _, _, test, key, data in stored:
        fields = msgspec.json.decode(data) | {"id": test, "outcome": outcomes[test]}
        results.append((key, msgspec.convert(fields, TestResult)))
    return results


def result_row(attempt: int, key: str, result: TestResult) -> StoredResult:
    rest = msgspec.to_builtins(result)
    del rest["id"], rest["outcome"]
    return StoredResult(attempt_id=attempt, test=result.id, key=key, data=to_json(rest))


def has_outdated_results(record: AssignmentRecord) -> bool:
    """Whether the tests have been edited since some attempt was graded."""
    attempts = not_dropped(Attempt.objects.filter(assignment=record.name)).exclude(snapshot=None)
    used = attempts.values_list("snapshot", flat=True).distinct()
    return any(record.snapshot(number).outdated(record.spec, record.files) for number in used)


def not_dropped(attempts: QuerySet[Attempt]) -> QuerySet[Attempt]:
    """Leave out the attempts of dropped students, except where they may count for a partner."""
    own = Entry.objects.filter(assignment=OuterRef("assignment"), student=OuterRef("student"))
    return attempts.exclude(Exists(own.filter(dropped=True, assignment__policy__group_size=1)))


def _attempt(record: AssignmentRecord, student: str, work: Work, blobs: Blobs) -> Attempt:
    files = {}
    for path, data in work.files.items():
        files[path] = hashlib.sha256(data).hexdigest()
        blobs[files[path]] = data
    refused = [printable(text) for text in work.refused]
    return Attempt(
        assignment_id=record.name,
        student_id=student,
        work=digest(sorted(files.items()), refused),
        files=files,
        refused=refused,
        notes=[printable(text) for text in work.notes],
    )


def _batches(
    record: AssignmentRecord, submissions: Iterable[Submission]
) -> Iterator[tuple[list[tuple[Submission, Attempt]], Blobs]]:
    """Read outside any transaction, a few at a time, so that neither memory nor other writers' waits grow."""
    batch: list[tuple[Submission, Attempt]] = []
    blobs: Blobs = {}
    for submission in submissions:
        attempt = _attempt(record, submission.student, submission.read(), blobs)
        attempt.submitted = submission.submitted.isoformat() if submission.submitted else ""
        attempt.reported_late = submission.late
        batch.append((submission, attempt))
        if len(batch) == BATCH_SUBMISSIONS or sum(map(len, blobs.values())) > BATCH_BYTES:
            yield batch, blobs
            batch, blobs = [], {}
    if batch:
        yield batch, blobs


def _enter(record: AssignmentRecord, submissions: list[Submission]) -> None:
    """Note who these students are. A roster's name for someone stands."""
    ids = {submission.student for submission in submissions}
    students = StoredStudent.objects.in_bulk(ids)
    stored = Entry.objects.filter(assignment=record.name, student__in=ids)
    entries = {entry.student_id: entry for entry in stored}
    new_students, new_entries = {}, {}
    for submission in submissions:
        who, name, group = submission.student, printable(submission.name), printable(submission.group)
        if who not in students or not (students[who].listed or students[who].name == name):
            new_students[who] = StoredStudent(id=who, name=name)
        old = entries.get(who)
        lms_ids = (old.lms_ids if old else {}) | submission.lms_ids
        if not old or lms_ids != old.lms_ids or group not in ("", old.group):
            entry = Entry(assignment_id=record.name, student_id=who, lms_ids=lms_ids)
            entry.group = group or (old.group if old else "")
            entries[who] = new_entries[who] = entry
    upsert(StoredStudent, new_students.values(), ["id"], ["name"])
    upsert(Entry, new_entries.values(), ["assignment", "student"], ["lms_ids", "group"])


def _add(record: AssignmentRecord, attempts: list[Attempt], blobs: Blobs, actor: Actor) -> list[int]:
    known: dict[str, list[Attempt]] = defaultdict(list)
    stored = Attempt.objects.filter(assignment=record.name, student__in={a.student_id for a in attempts})
    for attempt in stored.order_by("id"):
        known[attempt.student_id].append(attempt)
    found, new, changes = [], [], []
    for attempt in attempts:
        earlier = known[attempt.student_id]
        same = _same(attempt, earlier)
        if same is None:
            if earlier:
                before, after = f"attempt {len(earlier)}", f"attempt {len(earlier) + 1}"
                changes.append(change(record.name, actor, attempt.student_id, "work", before, after))
            earlier.append(attempt)
            new.append(attempt)
        elif _news(attempt, same):
            if attempt.submitted and not same.submitted:
                same.submitted = attempt.submitted
                changes.append(change(record.name, actor, same.student_id, "submitted", "", same.submitted))
            if attempt.downloaded is not None and attempt.reported_late != same.reported_late:
                late = (str(same.reported_late), str(attempt.reported_late))
                changes.append(change(record.name, actor, same.student_id, "late by the LMS", *late))
                same.reported_late = attempt.reported_late
            same.notes = attempt.notes
            fields = {"notes": same.notes, "submitted": same.submitted, "reported_late": same.reported_late}
            Attempt.objects.filter(id=same.id).update(**fields)
        found.append(same or attempt)
    _store({key: blobs[key] for attempt in new for key in attempt.files.values()})
    Attempt.objects.bulk_create(new)
    Change.objects.bulk_create(changes)
    return [attempt.id for attempt in found]


def _news(attempt: Attempt, same: Attempt) -> bool:
    """Whether taking the same work again may say something new about it."""
    has_new_time = bool(attempt.submitted) and not same.submitted
    return has_new_time or (attempt.notes, attempt.reported_late) != (same.notes, same.reported_late)


def _same(attempt: Attempt, earlier: list[Attempt]) -> Attempt | None:
    """Only the last one with its time can match, so that files changed and changed back count again.

    A download is compared with the last download, so that taking it again undoes no correction made since.
    """
    then = []
    if attempt.downloaded is not None:
        then = [other for other in earlier if other.downloaded == attempt.downloaded]
    if not then and attempt.submitted:
        then = [other for other in earlier if other.submitted == attempt.submitted]
    if not then:  # a time that one side lacks is no difference
        then = [other for other in earlier[-1:] if not (other.submitted and attempt.submitted)]
    return then[-1] if then and then[-1].work == attempt.work else None


def _store(blobs: Blobs) -> None:
    Blob.objects.bulk_create((Blob(key, data) for key, data in blobs.items()), 100, ignore_conflicts=True)
