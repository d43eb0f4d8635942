"""The course's assignments, as each role sees them."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Count
from django.http import HttpResponse

from grader.gradebook import group_changes
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import not_dropped
from grader.gradebook.class_work import ClassWork
from grader.gradebook.handing_in import attempts_of, terms_for
from grader.gradebook.late_days import late_days_of
from grader.gradebook.models import Attempt, StoredStudent
from grader.web import offerings
from grader.web.models import RegradeRequest, Role
from grader.web.service import Request
from grader.web.views.common import me, show
from grader.workers.queue import pending


class CardState(StrEnum):
    NOT_OPEN_YET = "not open yet"
    OPEN = "open"
    HANDED_IN = "handed in"
    CLOSED = "closed"
    PUBLISHED = "marks published"


class AssignmentCard(NamedTuple):
    record: AssignmentRecord
    due: datetime | None
    state: CardState
    is_invited: bool  # to a group


def _state(record: AssignmentRecord, student: str) -> CardState:
    if offerings.why_not_open_yet(record):
        return CardState.NOT_OPEN_YET
    if offerings.is_published(record, student):
        return CardState.PUBLISHED
    if attempts_of(record, student).exists():
        return CardState.HANDED_IN
    return CardState.CLOSED if offerings.why_closed(record, student) else CardState.OPEN


def _card(record: AssignmentRecord, student: str) -> AssignmentCard:
    is_invited = bool(group_changes.invitations(record, student).received)
    return AssignmentCard(record, terms_for(record, student).due, _state(record, student), is_invited)


def _count_handed_in(record: AssignmentRecord) -> int:
    """As the class list counts them: with partners, and without dropped students."""
    if record.spec.policy.group_size == 1:
        attempts = not_dropped(Attempt.objects.filter(assignment=record.name))
        return attempts.values("student").distinct().count()
    work = ClassWork(record.schedule)
    people = {person for author in work.authors() for person in work.circle(author)}
    return sum(not work.entry(person).dropped for person in people)


def home(request: Request) -> HttpResponse:
    cache = request.service.assignment_cache
    if request.user.role == Role.STUDENT:
        cards = [_card(record, me(request)) for record in cache.readable(offerings.released_names())]
        late_days = late_days_of(cache.course, me(request))
        return show(request, "home_student", cards=cards, late_days=late_days, CardState=CardState)
    requests = RegradeRequest.objects.filter(replied=None).values_list("assignment").annotate(Count("id"))
    records = cache.readable()
    return show(
        request,
        "home_staff",
        assignments=[(record, offerings.offering(record.name)) for record in records],
        handed_in={record.name: _count_handed_in(record) for record in records},
        waiting=dict(pending().values_list("assignment").annotate(Count("id"))),
        requests=dict(requests),
        problems=cache.problems,
        has_roster=StoredStudent.objects.filter(enrolled=True).exists(),
    )
