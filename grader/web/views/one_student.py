"""One student in one assignment: the instructor's page, and what can be changed there."""

from django.contrib import messages
from django.http import Http404, HttpResponse

from grader.gradebook import entries, group_changes, marks
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.database import writing
from grader.gradebook.handing_in import attempts_of, terms_for
from grader.gradebook.late_days import late_days_of
from grader.gradebook.models import TOTAL, Change, StoredMark, StoredStudent
from grader.marking.pile import handle
from grader.reports.wording import moment
from grader.web import forms, offerings, publishing
from grader.web.marker_view import written_answers
from grader.web.service import Request
from grader.web.views.common import actor, cleaned, show_assignment

STILL_SHUT_OUT = (
    "They cannot hand in yet, because hidden results were published to them. "
    "To allow it, press “Let them hand in again”."
)


def _is_shut_out(record: AssignmentRecord, student: str) -> bool:
    """Whether only having seen hidden results keeps them from using an extension."""
    seen = offerings.shut_out(record, publishing.with_partners(record, student))
    return terms_for(record, student).extension_running and seen.exists()


def student(request: Request, record: AssignmentRecord, student: str) -> HttpResponse:
    attempts, counted = list(attempts_of(record, student).reverse()), compute_grade(record, student)
    viewed = counted
    if asked := request.GET.get("attempt"):
        if asked not in (str(attempt.pk) for attempt in attempts):
            raise Http404
        viewed = compute_grade(record, student, int(asked))
    return show_assignment(
        request,
        "student",
        record,
        grade=viewed,
        counted=counted,
        answers=written_answers(record, viewed),
        attempts=attempts,
        handle=handle(record, student),
        partners=StoredStudent.objects.filter(id__in=counted.partners).order_by("id"),
        late_days=late_days_of(record.course, student),
        withheld=offerings.why_withheld(record, student),
        is_shut_out=_is_shut_out(record, student),
        version=StoredMark.objects.filter(assignment=record.name, student=student, part=TOTAL).count(),
        changes=Change.objects.filter(assignment=record.name, student=student).order_by("-id"),
    )


def extend(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.Extension, request)
    due = entries.extend(record, student, given["until"] or None, actor(request, given["why"]))
    if _is_shut_out(record, student):
        messages.warning(request, STILL_SHUT_OUT)
    return f"Their deadline is now {moment(due)}." if due else "They have the class's deadline."


def override(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.Override, request)
    total = marks.read_marks(given["total"])
    marks.override(record, student, total, actor(request, given["why"]), given["version"])
    return "Their total comes from their marks." if total is None else f"Their total is now {total}."


def adjust(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.Adjustment, request)
    by = marks.read_adjustment(given["by"])
    marks.adjust(record, student, by, actor(request, given["why"]))
    return "Their total is not adjusted." if by is None else f"Their total is adjusted by {by:+}."


def choose_attempt(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.ChosenAttempt, request)
    entries.choose_attempt(record, student, given["attempt"], actor(request, given["why"]))
    if given["attempt"]:
        return "That attempt now counts, whatever they hand in later."
    return f"Their {record.spec.policy.attempt} attempt counts."


def set_group(request: Request, record: AssignmentRecord, student: str) -> str:
    given = cleaned(forms.Partners, request)
    by = actor(request, given["why"])
    partners = [record.student(who.strip()) for who in given["partners"].split(",") if who.strip()]
    if not partners:
        group_changes.leave(record, student, by, by_staff=True)
        return "They now work alone. Work that the group handed in stays with each member."
    group_changes.set_group(record, list(dict.fromkeys([student, *partners])), by)
    return "The group is saved."


def hold(request: Request, record: AssignmentRecord, student: str) -> str:
    held = cleaned(forms.Switch, request)["on"]
    with writing():
        entries.hold(record, student, held, actor(request))
        publishing.note_disclosures(record)
    return (
        "Their results are held back, and left out of exports." if held else "Their results go out as usual."
    )
