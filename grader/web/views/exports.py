"""Exporting one assignment's marks."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.database import writing
from grader.reports.exports import formats
from grader.reports.wording import plural
from grader.web import forms, offerings
from grader.web.models import SavedExport
from grader.web.service import Request
from grader.web.views.common import cleaned, download, problem


def export(request: Request, record: AssignmentRecord) -> str:
    given = cleaned(forms.ExportOptions, request)
    own = {"assignment_id": record.name, "account": request.user}
    with writing():  # if this export fails, the last must not pass for it
        SavedExport.objects.filter(**own).delete()
    sheet = (given["worksheet"].name, given["worksheet"].read()) if given["worksheet"] else None
    if given["format"] == "moodle" and not sheet:
        raise FairmarkError(
            "Moodle takes back only its own grading worksheet. Download it there, and choose it here."
        )
    held = offerings.held_back(record)
    everyone = compute_grades(record, detail=given["format"] == "moodle")
    made = formats.export(
        record.assignment, everyone, given["format"], sheet, given["column"] or None, given["scale"]
    )
    with writing():
        SavedExport.objects.filter(**own).delete()
        SavedExport.objects.create(
            **own, marks=made.marks, notes=made.notes(), held=held, table=made.table, feedback=made.feedback
        )
    return f"Exported {plural(made.marks, 'mark')}. The files are under Export."


def exported(request: Request, record: AssignmentRecord, export: str) -> HttpResponse:
    made = get_object_or_404(SavedExport, assignment=record.name, account=request.user)
    if not (data := {"marks.csv": made.table, "feedback.zip": made.feedback}.get(export)):
        raise Http404
    if not set(offerings.held_back(record)) <= set(made.held):
        return problem(request, 409, "A student has been held back since this export was made. Export again.")
    return download(f"{record.name}-{export}", bytes(data))
