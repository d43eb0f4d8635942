"""Take a student's upload."""

import hashlib
import time
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work, record_upload
from grader.gradebook.database import writing
from grader.gradebook.handing_in import attempts_of
from grader.gradebook.models import Attempt, Blob
from grader.intake.reading import read_uploads
from grader.intake.submission import Work
from grader.text import listed
from grader.web import earlier_files
from grader.web.models import Account, WaitingUpload
from grader.web.offerings import why_closed
from grader.web.publishing import has_seen_hidden_results
from grader.web.service import Service
from grader.web.upload_limits import Refused, check_attempts_per_hour, check_quota, check_uploads_per_minute
from grader.workers import queue
from grader.workers.models import Lane
from grader.workers.public_runs import current_run

UNCHANGED = "This is the same work as your last attempt, so its receipt stands."
LARGE_BYTES = 16 << 20  # unpacked. Larger work is saved in turns, and skips the quick lane
TURN_BYTES = 8 << 20
REST_SECONDS = 0.03  # between turns: about what another student's upload takes


class Earlier(StrEnum):
    """What to do about files that the last attempt had, and the upload lacks."""

    ASK = "ask"
    KEEP = "keep"
    DROP = "drop"
    WANTED = "wanted"  # for a program that cannot ask: keep those that the assignment wants


class LacksFiles(Refused):
    def __init__(self, lacking: list[str], paths: list[str]) -> None:
        super().__init__(409, f"Your last attempt had {listed(lacking)}, which this upload lacks.")
        self.lacking, self.paths = lacking, paths


class HandedIn(NamedTuple):
    attempt: Attempt  # it is on disk
    is_new: bool
    kept: list[str]  # files taken over from the last attempt
    dropped: list[str]  # and those that it had, which are not in this one


def _unpack(uploads: Iterable[tuple[str, bytes]]) -> Work:
    try:
        work = read_uploads(uploads)
    except FairmarkError as error:
        raise Refused(400, str(error)) from None
    if not any(work.files.values()):
        raise Refused(400, " ".join(["The upload holds no work.", *work.refused, *work.notes]))
    return work


def _to_keep(record: AssignmentRecord, last: Attempt, work: Work, earlier: Earlier) -> list[str]:
    if earlier is Earlier.DROP:
        return []
    if earlier is Earlier.WANTED:
        return earlier_files.surely_wanted(record.spec, last.files, work.files)
    lacking = earlier_files.lacking(last.files, work.files)
    if lacking and earlier is Earlier.ASK:
        raise LacksFiles(lacking, sorted(work.files))
    return lacking


def _store_in_turns(contents: Mapping[str, bytes]) -> None:
    """Save large work a part at a time, so that nobody else's receipt waits for all of it."""
    unsaved = list(contents.items())
    while unsaved:
        part, size = [], 0
        while unsaved and size < TURN_BYTES:
            digest, data = unsaved.pop()
            part.append(Blob(digest, data))
            size += len(data)
        with writing():
            Blob.objects.bulk_create(part, 100, ignore_conflicts=True)
        time.sleep(REST_SECONDS)


def hand_in(
    service: Service,
    record: AssignmentRecord,
    account: Account,
    uploads: Iterable[tuple[str, bytes]],
    received: datetime,
    earlier: Earlier,
) -> HandedIn:
    """The same work again is no new attempt, so a retry or a rerun in CI never makes anyone late."""
    student = str(account.student_id)
    check_uploads_per_minute(account)
    work, attempts = _unpack(uploads), attempts_of(record, student)
    last = attempts.last()
    kept: list[str] = []
    if last and earlier_files.lacking(last.files, work.files) and not why_closed(record, student, received):
        kept = _to_keep(record, last, work, earlier)
        if kept:
            work = earlier_files.with_kept(work, read_work(last.pk), kept)
    digests = {path: hashlib.sha256(data).hexdigest() for path, data in work.files.items()}
    contents = {digests[path]: data for path, data in work.files.items()}
    is_large = sum(map(len, contents.values())) > LARGE_BYTES

    def check_limits() -> None:
        if closed := why_closed(record, student, received):
            raise Refused(403, closed)
        check_attempts_per_hour(attempts, service.attempts_per_hour, received)
        check_quota(attempts, contents, service.quota_megabytes)

    if is_large and not (last and last.files == digests):
        check_limits()
        _store_in_turns(contents)
    lane = Lane.SLOW if is_large else Lane.QUICK
    with writing():
        attempts = attempts_of(record, student)  # again, as a partner may have handed in meanwhile
        attempt = attempts.last()
        if attempt and attempt.files == digests:
            is_new = False
            has_results = queue.public_ticket(attempt.pk) or current_run(record, attempt.pk)
            if not has_results and not why_closed(record, student, received):  # the tests have changed
                queue.add_public(attempt, lane)
        else:
            is_new = True
            check_limits()
            new_seed = has_seen_hidden_results(record, student)
            attempt = record_upload(record, student, work, received, new_seed=new_seed)
            queue.add_public(attempt, lane)
        if is_new or earlier is not Earlier.WANTED:  # a rerun in CI must not discard an upload that waits
            WaitingUpload.objects.filter(assignment=record.name, account=account).delete()
    service.dispatcher.wake()
    return HandedIn(attempt, is_new, kept, earlier_files.lacking(last.files if last else [], work.files))
