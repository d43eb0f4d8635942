"""What an instructor does to an assignment, or to a student in it: the commands' functions, as forms."""

import tempfile
from pathlib import Path

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook import marks
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.downloads import check_path, take_download
from grader.gradebook.models import Attempt
from grader.gradebook.times import import_times
from grader.judge.scoring import Status
from grader.reports.exports import formats
from grader.reports.wording import moment, plural
from grader.web import forms, offerings
from grader.web.dispatcher import pending
from grader.web.service import Request
from grader.web.views.common import author, cleaned, download, warn
from grader.web.views.dashboard import show_assignment

UNTIMED = "Some work has no time of hand-in, and so is not late. Upload the times below."
SWITCHES = {
    "closed": ("Submissions are open.", "Submissions are closed, but for those with an extension."),
    "published": ("Marks and hidden results are hidden again.", "Marks and hidden results are published."),
    "anonymous": ("Markers see names.", "Markers see no names."),
}


def manage(request: Request, record: AssignmentRecord) -> HttpResponse:
    handed_in = [each for each in compute_grades(record, detail=False) if each.handed_in]
    queued = set(pending().values_list("id", flat=True))
    return show_assignment(
        request,
        "manage",
        record,
        unfinished=sum(each.total is None for each in handed_in),
        stale=sum(each.status is Status.NOT_GRADED and each.attempt not in queued for each in handed_in),
        now=timezone.now(),
        withheld=offerings.withheld(record),
        export=request.service.exports.get((request.user.username, record.name)),
    )


def release(request: Request, record: AssignmentRecord) -> str:
    offerings.release(request.service.assignment_cache.record(record.name, fresh=True), author(request))
    request.service.dispatcher.warm_up(record.name)
    return "The handout is released. The scan found no leak, and the skeleton earns 0."


def withdraw(request: Request, record: AssignmentRecord) -> str:
    offerings.update(record, author(request), released=None)
    return "Students no longer see this assignment. Their work is kept."


def switch(request: Request, record: AssignmentRecord, setting: str) -> str:
    if setting not in SWITCHES:
        raise Http404
    on: bool = cleaned(forms.Switch, request)["on"]
    if setting == "published" and on and not offerings.offering(record.name).released:
        raise FairmarkError("Release the handout first: until then, students do not see this assignment.")
    offerings.update(record, author(request), **{setting: on})
    return SWITCHES[setting][on]


def upload(request: Request, record: AssignmentRecord) -> str:
    file = cleaned(forms.Upload, request)["file"]
    before = Attempt.objects.filter(assignment=record.name).count()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file.name)  # Django has cut the name down to its last part
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        try:
            check_path(record, path)
            taken = take_download(record, path, author(request, f"the download {file.name}"), uploaded=True)
        except FairmarkError as error:
            raise FairmarkError(str(error).replace(f"{folder}/", "")) from None
    request.service.dispatcher.scan()
    untimed = record.due and Attempt.objects.filter(assignment=record.name, submitted="").exists()
    warn(request, [UNTIMED] * bool(untimed) + taken.notes + taken.unassigned)
    new = Attempt.objects.filter(assignment=record.name).count() - before
    return f"{taken.format}: {plural(len(taken.students), 'student')}, with {plural(new, 'new attempt')}."


def times(request: Request, record: AssignmentRecord) -> str:
    file = cleaned(forms.Upload, request)["file"]
    changed, strays = import_times(
        record, file.name, file.read(), author(request, f"the times in {file.name}")
    )
    warn(request, strays)
    return f"Saved {plural(changed, 'new time')}."


def regrade(request: Request, record: AssignmentRecord) -> HttpResponse:
    count = request.service.dispatcher.regrade(
        record.name, author(request, cleaned(forms.Reason, request)["why"])
    )
    said = f"Regrading {plural(count, 'attempt')}. Written marks and overrides stay."
    messages.success(request, said if count else "Every result is up to date.")
    return redirect("moved", record.name)


def export(request: Request, record: AssignmentRecord) -> str:
    given, key = cleaned(forms.ExportOptions, request), (request.user.username, record.name)
    request.service.exports.pop(key, None)
    sheet = given["worksheet"] and (given["worksheet"].name, given["worksheet"].read())
    if given["format"] == "moodle" and not sheet:
        raise FairmarkError(
            "Moodle takes back only its own grading worksheet. Download it there, and choose it here."
        )
    everyone = compute_grades(record, detail=given["format"] == "moodle")
    made = formats.export(
        record.assignment, everyone, given["format"], sheet, given["column"] or None, given["scale"]
    )
    request.service.exports[key] = made
    return f"Exported {plural(made.marks, 'mark')}. The files are under Export."


def exported(request: Request, record: AssignmentRecord, export: str) -> HttpResponse:
    made = request.service.exports.get((request.user.username, record.name))
    if not made or not (data := {"marks.csv": made.table, "feedback.zip": made.feedback}.get(export)):
        raise Http404
    return download(f"{record.name}-{export}", data)


def extend(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.Extension, request)
    due = marks.extend(record, student, given["until"] or None, author(request, given["why"]))
    return f"Their deadline is now {moment(due)}." if due else "They have the class's deadline."


def override(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.Override, request)
    total = marks.read_marks(given["total"])
    marks.override(record, student, total, author(request, given["why"]), given["version"])
    return "Their total comes from their marks." if total is None else f"Their total is now {total}."


def hold(request: Request, record: AssignmentRecord, student: str) -> str:
    held = cleaned(forms.Switch, request)["on"]
    offerings.hold(record, student, held, author(request))
    return "Their results are held back." if held else "Their results go out with the class's."
