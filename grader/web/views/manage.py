"""What an instructor does to an assignment: the commands' functions, as forms."""

import tempfile
from pathlib import Path

from django.contrib import messages
from django.db.models.functions import Length
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import last_change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.database import writing
from grader.gradebook.downloads import check_path, policy_notes, take_download
from grader.gradebook.models import Attempt
from grader.gradebook.times import import_times
from grader.judge.scoring import Status
from grader.reports.wording import plural
from grader.web import forms, offerings
from grader.web.models import Regrade, SavedExport, WaitingUpload
from grader.web.service import Request
from grader.web.views.common import actor, cleaned, confirm, is_confirmed, show_assignment, warn
from grader.workers import queue

UNTIMED = "Some work has no time of hand-in, and so is not late. Upload the times below."


def manage(request: Request, record: AssignmentRecord) -> HttpResponse:
    handed_in = [each for each in compute_grades(record, detail=False) if each.handed_in]
    queued = set(queue.pending().values_list("id", flat=True))
    unanswered = WaitingUpload.objects.filter(assignment=record.name).order_by("id")
    exports = SavedExport.objects.filter(assignment=record.name, account=request.user)
    return show_assignment(
        request,
        "manage",
        record,
        unfinished=sum(each.total is None for each in handed_in),
        stale=sum(each.status is Status.NOT_GRADED and each.attempt not in queued for each in handed_in),
        now=timezone.now(),
        policy_notes=policy_notes(ClassWork(record.schedule)),
        unanswered=list(unanswered.values_list("account__student", flat=True)),
        withheld=offerings.withheld(record),
        export=exports.defer("table", "feedback").annotate(feedback_size=Length("feedback")).first(),
    )


def upload(request: Request, record: AssignmentRecord) -> str:
    file = cleaned(forms.Upload, request)["file"]
    before = Attempt.objects.filter(assignment=record.name).count()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file.name)  # Django has cut the name down to its last part
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        try:
            check_path(record, path)
            taken = take_download(record, path, actor(request, f"the download {file.name}"), uploaded=True)
        except FairmarkError as error:
            raise FairmarkError(str(error).replace(f"{folder}/", "")) from None
    queue.add_pending()
    sentences = taken.notes + taken.unassigned
    if record.due and Attempt.objects.filter(assignment=record.name, submitted="").exists():
        sentences.insert(0, UNTIMED)
    warn(request, sentences)
    new = Attempt.objects.filter(assignment=record.name).count() - before
    return f"{taken.format}: {plural(len(taken.students), 'student')}, with {plural(new, 'new attempt')}."


def times(request: Request, record: AssignmentRecord) -> str:
    file = cleaned(forms.Upload, request)["file"]
    changed, strays = import_times(
        record, file.name, file.read(), actor(request, f"the times in {file.name}")
    )
    warn(request, strays)
    return f"Saved {plural(changed, 'new time')}."


def regrade(request: Request, record: AssignmentRecord) -> HttpResponse:
    by, since = actor(request, cleaned(forms.Reason, request)["why"]), last_change(record.name)
    losses = request.service.assignment_cache.record(record.name, fresh=True).losses()
    if losses and not is_confirmed(request):
        sentences = [losses, "If you go on, marks will come from the tests that are left."]
        return confirm(request, "Regrade with fewer tests?", sentences, "Regrade")
    count = request.service.dispatcher.regrade(record.name, by)
    with writing():
        Regrade(assignment_id=record.name, by=by.by, why=by.why, since=since).save()
    said = f"Regrading {plural(count, 'attempt')}. Written marks and overrides stay."
    messages.success(request, said if count else "Every result is up to date.")
    return redirect("moved", record.name)
