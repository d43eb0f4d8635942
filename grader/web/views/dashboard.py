"""What an instructor looks at: the class, the review queue, one student, and the log."""

import copy
from typing import Any

from django.http import Http404, HttpResponse

from grader.gradebook.book import Book
from grader.gradebook.downloads import unassigned
from grader.gradebook.models import Change, Mark
from grader.gradebook.moves import moves
from grader.gradebook.standings import TOTAL, standing, standings, standings_of
from grader.judge.scoring import Status
from grader.reports.summary import Summary, attention
from grader.web import offerings
from grader.web.dispatch import pending
from grader.web.handin import attempts_of
from grader.web.marking import needs_marker
from grader.web.models import Regrade
from grader.web.scripts import Script, handle
from grader.web.service import Request
from grader.web.views.common import paged, show


def show_assignment(request: Request, template: str, book: Book, **values: Any) -> HttpResponse:
    """With what the heading of each of an assignment's pages says."""
    service = request.service
    troubles = (service.shelf.problems.get(book.name), book.fault, service.dispatcher.trouble.get(book.name))
    return show(
        request,
        template,
        book=book,
        offering=offerings.offering(book.name),
        waiting=pending().filter(assignment=book.name).count(),
        troubles=list(dict.fromkeys(filter(None, troubles))),
        **values,
    )


def dashboard(request: Request, book: Book) -> HttpResponse:
    summary = Summary(book.assignment)
    for each in standings(book, detail=False):
        summary.add(each)
    page = paged(request, summary.rows, lambda row: f"{row.student} {row.name} {row.state}", size=25)
    listed = copy.copy(summary)
    listed.rows = list(page)
    return show_assignment(request, "dashboard", book, summary=summary, listed=listed, page=page)


def review(request: Request, book: Book) -> HttpResponse:
    """Work that only waits its turn needs nobody, so it is left out."""
    unseen = pending().filter(assignment=book.name, graded=None, fault="")
    queued = set(unseen.values_list("id", flat=True))
    flagged = [s for s in standings(book, detail=False) if s.attempt not in queued and any(attention(s))]
    flagged.sort(key=lambda each: each.status is not Status.NEEDS_REVIEW)
    page = paged(request, [each.student for each in flagged], size=25)
    detailed = {each.student: each for each in standings_of(book, page)}
    rows = [(detailed[student], handle(book, student)) for student in page]
    return show_assignment(
        request, "review", book, page=page, rows=rows, is_open=needs_marker, unassigned=unassigned(book)
    )


def student(request: Request, book: Book, student: str) -> HttpResponse:
    attempts, counted = list(attempts_of(book, student).reverse()), standing(book, student)
    viewed = counted
    if asked := request.GET.get("attempt"):
        if asked not in (str(attempt.pk) for attempt in attempts):
            raise Http404
        viewed = standing(book, student, int(asked))
    script, withheld = Script(book, viewed), offerings.withheld(book, student=student).get(student)
    return show_assignment(
        request,
        "student",
        book,
        standing=viewed,
        counted=counted.attempt,
        answers={part.question.id: script.answers(part) for part in viewed.questions},
        attempts=attempts,
        handle=handle(book, student),
        withheld=withheld,
        is_held=withheld == offerings.BY_HAND,
        version=Mark.objects.filter(assignment=book.name, student=student, part=TOTAL).count(),
        changes=Change.objects.filter(assignment=book.name, student=student).order_by("-id"),
    )


def moved(request: Request, book: Book) -> HttpResponse:
    regrade = Regrade.objects.filter(assignment=book.name).first()
    page = paged(request, moves(book, regrade.since) if regrade else [])
    return show_assignment(request, "moved", book, regrade=regrade, page=page)


def log(request: Request, book: Book) -> HttpResponse:
    changes = Change.objects.filter(assignment=book.name).order_by("-id")
    return show_assignment(request, "log", book, page=paged(request, changes))
