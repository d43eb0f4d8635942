"""The course's assignments, as each role sees them."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count
from django.http import HttpResponse

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.models import Attempt, Student
from grader.web import offerings
from grader.web.dispatcher import pending
from grader.web.models import Offering, Role
from grader.web.service import Request
from grader.web.views.common import show


class Card(NamedTuple):
    record: AssignmentRecord
    due: datetime | None
    state: str


def _books(request: Request, names: list[str]) -> list[AssignmentRecord]:
    books = []
    for name in names:
        with suppress(FairmarkError):  # the assignment_cache keeps the reason for staff
            books.append(request.service.assignment_cache.record(name))
    return books


def _card(record: AssignmentRecord, student: str) -> Card:
    own = compute_grade(record, student, detail=False)
    state = "handed in" if own.handed_in else "closed" if offerings.why_closed(record, student) else "open"
    return Card(
        record, own.lateness.due, "marks published" if offerings.is_published(record, student) else state
    )


def home(request: Request) -> HttpResponse:
    assignment_cache = request.service.assignment_cache
    if request.user.role == Role.STUDENT:
        released = (
            Offering.objects.exclude(released=None)
            .order_by("assignment")
            .values_list("assignment", flat=True)
        )
        cards = [_card(record, str(request.user.student_id)) for record in _books(request, list(released))]
        return show(request, "home_student", cards=cards)
    handed_in = Attempt.objects.values_list("assignment").annotate(Count("student", distinct=True))
    books = _books(request, assignment_cache.course.names)
    return show(
        request,
        "home_staff",
        books=[(record, offerings.offering(record.name)) for record in books],
        handed_in=dict(handed_in),
        waiting=dict(pending().values_list("assignment").annotate(Count("id"))),
        problems=list(dict.fromkeys(assignment_cache.problems.values())),
        has_roster=Student.objects.filter(enrolled=True).exists(),
    )
