"""Take a student's upload."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work, record_upload
from grader.gradebook.database import writing
from grader.gradebook.handing_in import attempts_of
from grader.gradebook.models import Attempt
from grader.intake.reading import read_uploads
from grader.intake.submission import Work
from grader.text import listed
from grader.web import earlier_files
from grader.web.models import Account, WaitingUpload
from grader.web.offerings import why_closed
from grader.web.publishing import has_seen_hidden_results
from grader.web.service import Service
from grader.web.upload_limits import Refused, check_pace, check_quota, check_rate
from grader.workers import queue
from grader.workers.public_runs import current_runs

UNCHANGED = "This is the same work as your last attempt, so its receipt stands."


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
    check_pace(account)
    work, attempts = _unpack(uploads), attempts_of(record, student)
    kept: list[str] = []
    if (last := attempts.last()) and not why_closed(record, student, received):
        kept = _to_keep(record, last, work, earlier)
        if kept:
            work = earlier_files.with_kept(work, read_work(last.pk), kept)
    digests = {path: hashlib.sha256(data).hexdigest() for path, data in work.files.items()}
    with writing():
        attempt, closed = attempts.last(), why_closed(record, student, received)
        if attempt and attempt.files == digests:
            is_new = False
        elif closed:
            raise Refused(403, closed)
        else:
            check_rate(attempts, service.attempts_per_hour, received)
            sizes = {digests[path]: len(data) for path, data in work.files.items()}
            check_quota(attempts, sizes, service.quota_megabytes)
            new_seed = has_seen_hidden_results(record, student)
            attempt, is_new = record_upload(record, student, work, received, new_seed=new_seed), True
        WaitingUpload.objects.filter(assignment=record.name, account=account).delete()
        # The same work is run again if the public tests have changed since.
        if is_new or not (closed or current_runs(record, [attempt.pk])):
            queue.add_public(attempt)
    service.dispatcher.wake()
    return HandedIn(attempt, is_new, kept, earlier_files.lacking(last.files if last else [], work.files))
