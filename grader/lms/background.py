"""The thread that reads rosters and sends marks. Each web process has one, and they take turns."""

import secrets
import time
from contextlib import suppress
from datetime import timedelta

from django.db.models import Count, Max, Q
from django.utils import timezone

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt, Change, StoredMark
from grader.lms import passback
from grader.lms.columns import update_columns
from grader.lms.courses import read_roster
from grader.lms.lti.calls import LmsError
from grader.lms.lti.keys import tool
from grader.lms.models import Delivery, Enrolment, GradeColumn, LmsCourse, Tool, undelivered
from grader.web.offerings import published_names
from grader.workers.assignment_cache import AssignmentCache

SWEEP_SECONDS = 60  # some marks change with nothing written: an extension ends, or a file is edited
COLUMNS_SECONDS = 300
COLUMNS_RETRY_SECONDS = 30
REST = 5  # times as long as the last plan took, so that planning takes little of a busy server
TURN = timedelta(seconds=30)  # after which a process that has died, or stalled, loses its turn


class TurnTaken(Exception):
    """Another process is sending."""


def _state() -> tuple[object, ...]:
    """Cheap to read. It differs after nearly everything that can change what an LMS should hold."""
    newest = [table.objects.aggregate(Max("id")) for table in (Change, StoredMark, Attempt, GradeColumn)]
    linked = Enrolment.objects.aggregate(Max("id"), Count("identity__account"))
    return (*newest, linked, Attempt.objects.filter(pending=True).count())


class Sender:
    def __init__(self, assignments: AssignmentCache, site_url: str) -> None:
        self._assignments, self._site_url = assignments, site_url
        self._name = secrets.token_hex(8)
        self._planned_for: tuple[object, ...] = ()
        self._rest_until = self._sweep_at = 0.0
        self._columns_seen: dict[int, tuple[object, float]] = {}  # by course: for what, and until when

    def step(self) -> None:
        courses = LmsCourse.objects.filter(site_url=self._site_url).select_related("platform").order_by("id")
        if not courses:
            return
        try:
            self._plan()
            for course in courses:
                self._serve(course)
        except TurnTaken:
            pass
        finally:
            self._end_turn()

    def _records(self, names: set[str]) -> list[AssignmentRecord]:
        return self._assignments.readable(sorted(names.intersection(self._assignments.course.names)))

    def _plan(self) -> None:
        state, start = _state(), time.monotonic()
        if start < self._rest_until or (state == self._planned_for and start < self._sweep_at):
            return
        for record in self._records(set(GradeColumn.objects.values_list("assignment", flat=True))):
            passback.plan(record)
        end = time.monotonic()
        self._planned_for, self._sweep_at = state, end + SWEEP_SECONDS
        self._rest_until = end + REST * (end - start)

    def _serve(self, course: LmsCourse) -> None:
        if course.members_url and course.roster_due <= timezone.now():
            self._keep_turn()
            with suppress(LmsError):  # it is kept for the LMS page
                read_roster(course)
        if course.paused_until > timezone.now():
            return
        self._update_columns(course)
        if passback.due(course).exists():
            try:
                passback.send_due(course, self._assignments.record, self._keep_turn)
            except LmsError as error:
                passback.pause(course, error)
            else:
                passback.resume(course)
        elif course.marks_error and not undelivered().filter(column__course=course).exists():
            passback.resume(course)

    def _update_columns(self, course: LmsCourse) -> None:
        """A failure here holds up no mark whose column is known."""
        published = published_names()
        has_lost_one = Delivery.objects.filter(column__course=course, status=404).exists()
        reasons = (published, course.scopes, course.columns_url, course.paused_until, has_lost_one)
        seen_for, until = self._columns_seen.get(course.id, (None, 0))
        if reasons == seen_for and time.monotonic() < until:
            return
        failure = ""
        try:
            if published:
                self._keep_turn()
                update_columns(course, self._records(published), self._keep_turn)
        except LmsError as error:
            failure = str(error)
        wait = COLUMNS_RETRY_SECONDS if failure else COLUMNS_SECONDS
        self._columns_seen[course.id] = (reasons, time.monotonic() + wait)
        if failure != course.columns_error:
            with writing():
                LmsCourse.objects.filter(id=course.id).update(columns_error=failure)

    def _keep_turn(self) -> None:
        row, now = Tool.objects.filter(id=tool().pk), timezone.now()
        with writing():
            free = row.filter(Q(sender=self._name) | Q(sender_until__lte=now))
            if not free.update(sender=self._name, sender_until=now + TURN):
                raise TurnTaken

    def _end_turn(self) -> None:
        ours = Tool.objects.filter(sender=self._name)
        if ours.exists():
            with writing():
                ours.update(sender="", sender_until=timezone.now())
