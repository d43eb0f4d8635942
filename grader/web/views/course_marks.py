"""Marks across the course's assignments: everyone's for instructors, and their own for a student."""

from django.http import HttpResponse

from grader.gradebook.course_totals import course_totals
from grader.gradebook.models import StoredStudent
from grader.reports.exports.whole_course import export_course
from grader.web import forms, offerings, publishing
from grader.web.service import Request
from grader.web.views.common import cleaned, download, me, paged, show


def gradebook(request: Request) -> HttpResponse:
    """Only one page of students is worked out, so a large class opens as quickly as a small one."""
    cache = request.service.assignment_cache
    everyone = StoredStudent.objects.exclude(enrolled=False, attempt=None).order_by("id")
    rows = [
        (student, name, ids.get("section", ""))
        for student, name, ids in everyone.values_list("id", "name", "ids")
    ]
    page = paged(request, rows, " ".join, size=50)
    totals = course_totals(cache.readable(), [row[0] for row in page])
    return show(request, "gradebook", page=page, totals=totals, problems=cache.problems)


def export(request: Request) -> HttpResponse:
    cache, kind = request.service.assignment_cache, cleaned(forms.CourseExport, request)["format"]
    totals = course_totals([cache.record(name, fresh=True) for name in cache.course.names])
    return download(f"gradebook-{kind}.csv", export_course(totals, kind).table)


def own_marks(request: Request) -> HttpResponse:
    student = me(request)
    records = request.service.assignment_cache.readable(offerings.released_names())
    published = [record for record in records if publishing.may_show_marks(record, student)]
    totals = course_totals(published, [student])
    return show(request, "own_marks", totals=totals, row=totals.rows[0] if totals.rows else None)
