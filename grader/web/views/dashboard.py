"""What an instructor looks at: the class, the review queue, one student, and the log."""

import copy
from typing import Any

from django.http import Http404, HttpResponse

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import TOTAL, compute_grade, compute_grades, compute_grades_of
from grader.gradebook.downloads import unassigned
from grader.gradebook.models import Change, Mark
from grader.gradebook.moves import moves
from grader.judge.scoring import Status
from grader.marking.pile import needs_marker
from grader.reports.summary import Summary, attention
from grader.web import offerings
from grader.web.dispatcher import pending
from grader.web.handin import attempts_of
from grader.web.marker_view import handle, written_answers
from grader.web.models import Regrade
from grader.web.service import Request
from grader.web.views.common import paged, show


def show_assignment(request: Request, template: str, record: AssignmentRecord, **values: Any) -> HttpResponse:
    """With what the heading of each of an assignment's pages says."""
    service = request.service
    troubles = (
        service.assignment_cache.problems.get(record.name),
        record.fault,
        service.dispatcher.trouble.get(record.name),
    )
    return show(
        request,
        template,
        record=record,
        offering=offerings.offering(record.name),
        waiting=pending().filter(assignment=record.name).count(),
        troubles=list(dict.fromkeys(filter(None, troubles))),
        **values,
    )


def dashboard(request: Request, record: AssignmentRecord) -> HttpResponse:
    summary = Summary(record.assignment)
    for each in compute_grades(record, detail=False):
        summary.add(each)
    page = paged(request, summary.rows, lambda row: f"{row.student} {row.name} {row.state}", size=25)
    listed = copy.copy(summary)
    listed.rows = list(page)
    return show_assignment(request, "dashboard", record, summary=summary, listed=listed, page=page)


def review(request: Request, record: AssignmentRecord) -> HttpResponse:
    """Work that only waits its turn needs nobody, so it is left out."""
    unseen = pending().filter(assignment=record.name, graded=None, fault="")
    queued = set(unseen.values_list("id", flat=True))
    flagged = [
        s for s in compute_grades(record, detail=False) if s.attempt not in queued and any(attention(s))
    ]
    flagged.sort(key=lambda each: each.status is not Status.NEEDS_REVIEW)
    page = paged(request, [each.student for each in flagged], size=25)
    detailed = {each.student: each for each in compute_grades_of(record, page)}
    rows = [(detailed[student], handle(record, student)) for student in page]
    return show_assignment(
        request, "review", record, page=page, rows=rows, is_open=needs_marker, unassigned=unassigned(record)
    )


def student(request: Request, record: AssignmentRecord, student: str) -> HttpResponse:
    attempts, counted = list(attempts_of(record, student).reverse()), compute_grade(record, student)
    viewed = counted
    if asked := request.GET.get("attempt"):
        if asked not in (str(attempt.pk) for attempt in attempts):
            raise Http404
        viewed = compute_grade(record, student, int(asked))
    withheld = offerings.withheld(record, student=student).get(student)
    return show_assignment(
        request,
        "student",
        record,
        grade=viewed,
        counted=counted.attempt,
        answers=written_answers(record, viewed),
        attempts=attempts,
        handle=handle(record, student),
        withheld=withheld,
        is_held=withheld == offerings.BY_HAND,
        version=Mark.objects.filter(assignment=record.name, student=student, part=TOTAL).count(),
        changes=Change.objects.filter(assignment=record.name, student=student).order_by("-id"),
    )


def moved(request: Request, record: AssignmentRecord) -> HttpResponse:
    regrade = Regrade.objects.filter(assignment=record.name).first()
    page = paged(request, moves(record, regrade.since) if regrade else [])
    return show_assignment(request, "moved", record, regrade=regrade, page=page)


def log(request: Request, record: AssignmentRecord) -> HttpResponse:
    changes = Change.objects.filter(assignment=record.name).order_by("-id")
    return show_assignment(request, "log", record, page=paged(request, changes))
