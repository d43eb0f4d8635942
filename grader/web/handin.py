"""Take a student's upload, and say what they may know of it before marks are published."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from grader.client.work import answer_notices, missing_answers
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work, record_upload
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.database import writing
from grader.gradebook.grades import Grade
from grader.gradebook.models import Attempt
from grader.intake.matching import arrange
from grader.intake.reading import read_uploads
from grader.intake.submission import Work
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.reports.feedback import for_student
from grader.reports.wording import plural
from grader.web.offerings import why_closed
from grader.web.service import Service
from grader.workers.queue import Ticket

HOUR = timedelta(hours=1)
UPLOADS_PER_MINUTE = 20  # taken or not, as unpacking one is work for the server


class Refused(FairmarkError):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"Nothing was handed in. {reason}")
        self.status = status


def attempts_of(record: AssignmentRecord, student: str) -> QuerySet[Attempt]:
    return Attempt.objects.filter(assignment=record.name, student=student).order_by("id")


def _check_pace(service: Service, student: str) -> None:
    times, now = service.uploads[student], time.monotonic()
    if len(times) >= UPLOADS_PER_MINUTE:
        if now - times[0] < 60:
            raise Refused(429, f"The limit is {UPLOADS_PER_MINUTE} uploads a minute. Wait a minute.")
        times.popleft()
    times.append(now)


def _check_rate(earlier: QuerySet[Attempt], most: int, now: datetime) -> None:
    recent = list(earlier.filter(uploaded=True, received__gt=now - HOUR).values_list("received", flat=True))
    if len(recent) >= most:
        minutes = math.ceil((recent[-most] + HOUR - now) / timedelta(minutes=1))
        raise Refused(
            429, f"The limit is {plural(most, 'attempt')} an hour. Try again in {plural(minutes, 'minute')}."
        )


def _is_same(attempt: Attempt, work: Work) -> bool:
    return attempt.files.keys() == work.files.keys() and read_work(attempt.pk).files == work.files


def hand_in(
    service: Service, record: AssignmentRecord, student: str, uploads: Iterable[tuple[str, bytes]]
) -> tuple[Attempt, bool]:
    """The attempt, which is on disk by now, and whether it is new.

    The same work again is no new attempt, so a retry or a rerun in CI neither counts nor makes anyone late.
    """
    received = timezone.now()
    _check_pace(service, student)
    try:
        work = read_uploads(uploads)
    except FairmarkError as error:
        raise Refused(400, str(error)) from None
    if not any(work.files.values()):
        raise Refused(400, " ".join(["The upload holds no work.", *work.refused, *work.notes]))
    earlier = attempts_of(record, student)
    with writing():
        attempt, closed = earlier.last(), why_closed(record, student)
        if attempt and _is_same(attempt, work):
            is_new = False
            stale = earlier.filter(id=attempt.pk, pending=False).exclude(snapshot__source=record.source)
            if closed or not stale.update(pending=True):  # the tests may have changed since it was graded
                return attempt, is_new
        elif closed:
            raise Refused(403, closed)
        else:
            _check_rate(earlier, service.attempts_per_hour, received)
            attempt, is_new = record_upload(record, student, work, received), True
    service.dispatcher.queue.add([Ticket(attempt.pk, record.name, student, awaited=True)])
    return attempt, is_new


@dataclass
class Receipt:
    record: AssignmentRecord
    attempt: Attempt

    @property
    def received(self) -> datetime:
        return self.attempt.received.astimezone(self.record.zone)

    @cached_property
    def public(self) -> Grade:
        """The student's view of this attempt, less hidden tests and every mark."""
        full = for_student(compute_grade(self.record, self.attempt.student_id, self.attempt.pk))
        questions = tuple(
            replace(part, auto_marks=0 * part.auto_marks, entered=None, written=(), tests=public)
            for part in full.questions
            if (public := tuple(pair for pair in part.tests if not pair[0].hidden))
        )
        return replace(full, questions=questions, override=None)

    @property
    def tests(self) -> list[tuple[TestInfo, TestResult]]:
        return [pair for part in self.public.questions for pair in part.tests]

    @property
    def is_judged(self) -> bool:
        """Whether a hidden test has its verdict is no business of the student's yet."""
        return bool(self.attempt.graded) and all(r.outcome is not Outcome.NOT_GRADED for _, r in self.tests)

    @property
    def is_waiting(self) -> bool:
        return self.attempt.pending and not self.is_judged

    @property
    def counts(self) -> tuple[int, int]:
        """Public tests passed, and all of them, bonus questions apart."""
        outcomes = [result.outcome for part in self.public.required for _, result in part.tests]
        return outcomes.count(Outcome.PASSED), len(outcomes)

    @cached_property
    def missing(self) -> list[str]:
        """Each attempt stands alone, so a student must hear at once that one lacks a file."""
        work = read_work(self.attempt.pk)
        layout = arrange(self.record.assignment, work)
        answers = answer_notices(missing_answers(self.record.spec, work))
        return [*(layout.missing | layout.doubts).values(), *answers]
