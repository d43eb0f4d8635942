"""Regrade requests: a student's form, and the queue in which staff reply."""

from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from grader.documents.concealing import Concealer
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades_of
from grader.marking.pile import handle
from grader.web import forms, offerings, regrade_requests
from grader.web.marker_view import hidden_names, label
from grader.web.models import RegradeRequest
from grader.web.service import Request
from grader.web.views.common import actor, cleaned, me, paged, show_assignment


def ask(request: Request, record: AssignmentRecord) -> str:
    given = cleaned(forms.NewRequest, request)
    regrade_requests.ask(record, me(request), given["question"], given["reason"], actor(request))
    return "Your request is sent. The reply will be on this page."


def queue(request: Request, record: AssignmentRecord) -> HttpResponse:
    """Those that wait come first, oldest first."""
    everything = RegradeRequest.objects.filter(assignment=record.name)
    page = paged(request, everything.order_by(F("replied").desc(nulls_first=True), "id"), size=25)
    students = {each.student_id for each in page}
    grades = {grade.student: grade for grade in compute_grades_of(record, students, detail=False)}
    anonymous = offerings.offering(record.name).anonymous
    rows = []
    for each in page:
        grade = grades[each.student_id]
        conceal = Concealer(hidden_names(grade, anonymous)).conceal
        rows.append(
            {
                "request": each,
                "who": label(record, grade, anonymous),
                "handle": handle(record, grade.student),
                "reason": conceal(each.reason),
                "reply": conceal(each.reply),
                "part": next((part for part in grade.questions if part.question.id == each.question), None),
            }
        )
    return show_assignment(request, "regrade_requests", record, page=page, rows=rows)


def reply(request: Request, record: AssignmentRecord, number: int) -> str:
    found = get_object_or_404(RegradeRequest, id=number, assignment=record.name)
    regrade_requests.reply(record, found, cleaned(forms.RequestReply, request)["reply"], actor(request))
    return "Your reply is sent."


def set_window(request: Request, record: AssignmentRecord) -> str:
    days = cleaned(forms.RequestDays, request)["days"]
    offerings.update(record, actor(request), request_days=days)
    return "The time for regrade requests is saved." if days else "Students cannot ask for a regrade."
