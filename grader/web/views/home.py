"""The course's assignments, as each role sees them."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count
from django.http import HttpResponse

from grader.errors import FairmarkError
from grader.gradebook.book import Book
from grader.gradebook.models import Attempt, Student
from grader.gradebook.standings import standing
from grader.web import offerings
from grader.web.dispatch import pending
from grader.web.models import Offering, Role
from grader.web.service import Request
from grader.web.views.common import show


class Card(NamedTuple):
    book: Book
    due: datetime | None
    state: str


def _books(request: Request, names: list[str]) -> list[Book]:
    books = []
    for name in names:
        with suppress(FairmarkError):  # the shelf keeps the reason for staff
            books.append(request.service.shelf.book(name))
    return books


def _card(book: Book, student: str) -> Card:
    own = standing(book, student, detail=False)
    state = "handed in" if own.handed_in else "closed" if offerings.why_closed(book, student) else "open"
    return Card(book, own.lateness.due, "marks published" if offerings.is_published(book, student) else state)


def home(request: Request) -> HttpResponse:
    shelf = request.service.shelf
    if request.user.role == Role.STUDENT:
        released = (
            Offering.objects.exclude(released=None)
            .order_by("assignment")
            .values_list("assignment", flat=True)
        )
        cards = [_card(book, str(request.user.student_id)) for book in _books(request, list(released))]
        return show(request, "home_student", cards=cards)
    handed_in = Attempt.objects.values_list("assignment").annotate(Count("student", distinct=True))
    books = _books(request, shelf.course.names)
    return show(
        request,
        "home_staff",
        books=[(book, offerings.offering(book.name)) for book in books],
        handed_in=dict(handed_in),
        waiting=dict(pending().values_list("assignment").annotate(Count("id"))),
        problems=list(dict.fromkeys(shelf.problems.values())),
        has_roster=Student.objects.filter(enrolled=True).exists(),
    )
