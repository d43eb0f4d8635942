"""An assignment's stages. A step that shuts students out, or lets them back in, asks first."""

from django.http import Http404, HttpResponse
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades
from grader.gradebook.handing_in import terms_for
from grader.reports.wording import moment, plural
from grader.web import forms, offerings, publishing
from grader.web.service import Request
from grader.web.views.common import actor, cleaned, confirm, is_confirmed

SAME_INPUTS = (
    "They know which hidden tests they failed, and the hints. New attempts get new random inputs, "
    "but a test whose inputs are written in its file stays the same."
)


def release(request: Request, record: AssignmentRecord) -> str:
    offerings.release(request.service.assignment_cache.record(record.name, fresh=True), actor(request))
    request.service.dispatcher.warm_up(record.name)
    return "The handout is released. The scan found no leak, and the skeleton earns 0."


def withdraw(request: Request, record: AssignmentRecord) -> str | HttpResponse:
    if not is_confirmed(request):
        sentences = [
            "Students will no longer see the handout, their receipts or their marks, and cannot hand in.",
            "Their work is kept, and releasing the assignment again brings it all back.",
        ]
        return confirm(request, f"Withdraw {record.spec.title}?", sentences, "Withdraw")
    offerings.update(record, actor(request), released=None)
    return "Students no longer see this assignment. Their work is kept."


def _still_in_time(record: AssignmentRecord) -> list[str]:
    """Sentences about the students whom closing now would cut short. An extension is not cut short."""
    grades = [grade for grade in compute_grades(record, detail=False) if not grade.extension_running]
    now = timezone.now()
    early = [grade for grade in grades if not grade.lateness.due or now < grade.lateness.due]
    if not early:
        return []
    deadlines = [grade.lateness.due for grade in early if grade.lateness.due]
    if deadlines:
        when = f"The deadline has not passed: it is {moment(max(deadlines))}."
    else:
        when = "This assignment has no deadline."
    absent = sum(not grade.handed_in for grade in early)
    who = f"{plural(len(early), 'student')} could still hand in on time, {absent:,} for the first time."
    return [when, who]


def _publish(request: Request, record: AssignmentRecord) -> str | HttpResponse:
    if offerings.offering(record.name).released and not is_confirmed(request):
        sentences = [
            *_still_in_time(record),
            "Publishing closes submissions, and late work is no longer taken.",
            "It shows marks and hidden results. Unpublishing cannot take back what students have seen.",
        ]
        return confirm(request, "Publish marks now?", sentences, "Publish and close")
    publishing.publish(record, actor(request))
    return "Marks and hidden results are published."


def _unpublish(request: Request, record: AssignmentRecord) -> str:
    publishing.unpublish(record, actor(request))
    return (
        "Marks and hidden results are hidden again. Submissions stay closed, as students may have seen them."
    )


def _close(request: Request, record: AssignmentRecord) -> str | HttpResponse:
    if not is_confirmed(request):
        sentences = [*_still_in_time(record), "Only students with an extension will be able to hand in."]
        return confirm(request, "Close submissions?", sentences, "Close submissions")
    offerings.update(record, actor(request), closed=True)
    return "Submissions are closed, but for those with an extension."


def _open(request: Request, record: AssignmentRecord) -> str | HttpResponse:
    if offerings.offering(record.name).published:
        raise FairmarkError("Submissions stay closed while marks are published. Unpublish them first.")
    if (count := offerings.shut_out(record).count()) and not is_confirmed(request):
        sentences = [f"Hidden results were published to {plural(count, 'student')}.", SAME_INPUTS]
        return confirm(request, "Let them hand in again?", sentences, "Open submissions")
    publishing.reopen(record, None, actor(request))
    offerings.update(record, actor(request), closed=False)
    return "Submissions are open."


def switch(request: Request, record: AssignmentRecord, setting: str) -> str | HttpResponse:
    on: bool = cleaned(forms.Switch, request)["on"]
    if setting == "published":
        return _publish(request, record) if on else _unpublish(request, record)
    if setting == "closed":
        return _close(request, record) if on else _open(request, record)
    if setting == "anonymous":
        offerings.update(record, actor(request), anonymous=on)
        return "Markers see no names." if on else "Markers see names."
    raise Http404


def reopen_for(request: Request, record: AssignmentRecord, student: str) -> str | HttpResponse:
    if not terms_for(record, student).extension_running:
        raise FairmarkError("Give them an extension first, to say until when they may hand in.")
    if not is_confirmed(request):
        sentences = ["Hidden results were published to them.", SAME_INPUTS]
        return confirm(request, f"Let {student} hand in again?", sentences, "Let them hand in")
    publishing.reopen(record, student, actor(request))
    return "They can hand in until their extension ends."
