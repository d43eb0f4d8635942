"""What an instructor looks at: the class, the review queue, and the log."""

import copy
from typing import Any

from django.http import HttpResponse

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades, compute_grades_of, moves
from grader.gradebook.downloads import unassigned
from grader.gradebook.models import Change
from grader.judge.scoring import Status
from grader.marking.pile import needs_marker
from grader.reports.summary import Summary, attention
from grader.web import offerings
from grader.web.marker_view import handle
from grader.web.models import Regrade, RegradeRequest
from grader.web.service import Request
from grader.web.views.common import paged, show
from grader.workers.queue import pending, troubles_of


def show_assignment(request: Request, template: str, record: AssignmentRecord, **values: Any) -> HttpResponse:
    """With what the heading of each of an assignment's pages says."""
    problem = request.service.assignment_cache.problems.get(record.name)
    troubles = (problem, record.fault, *troubles_of(record.name))
    return show(
        request,
        template,
        record=record,
        offering=offerings.offering(record.name),
        waiting=pending().filter(assignment=record.name).count(),
        open_requests=RegradeRequest.objects.filter(assignment=record.name, replied=None).count(),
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


def moved(request: Request, record: AssignmentRecord) -> HttpResponse:
    regrade = Regrade.objects.filter(assignment=record.name).first()
    page = paged(request, moves(record, regrade.since) if regrade else [])
    return show_assignment(request, "moved", record, regrade=regrade, page=page)


def log(request: Request, record: AssignmentRecord) -> HttpResponse:
    changes = Change.objects.filter(assignment=record.name).order_by("-id")
    return show_assignment(request, "log", record, page=paged(request, changes))
