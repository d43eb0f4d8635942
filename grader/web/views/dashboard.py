"""What an instructor looks at: the class, the review queue, and the log."""

import copy

from django.http import HttpResponse

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades, compute_grades_of, moves
from grader.gradebook.downloads import unassigned
from grader.gradebook.models import Change
from grader.judge.scoring import Status
from grader.marking.pile import handle, needs_marker
from grader.reports.summary import Summary, attention
from grader.web.models import Regrade
from grader.web.service import Request
from grader.web.views.common import paged, show_assignment
from grader.workers.queue import pending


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
    grades = compute_grades(record, detail=False)
    flagged = [each for each in grades if each.attempt not in queued and any(attention(each))]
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
