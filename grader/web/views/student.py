"""A student's pages and the API. Each starts from the student who is asking, and takes no student's id."""

import math
from collections.abc import Iterator
from textwrap import indent

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone

from grader.client.submit import MAX_UPLOAD
from grader.client.zips import zipped
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.models import Attempt
from grader.judge.results import Outcome
from grader.reports.feedback import for_student
from grader.reports.junit import junit_report
from grader.reports.pages import loader_notes
from grader.reports.plain import describe
from grader.reports.wording import duration
from grader.web import offerings
from grader.web.handin import Receipt, attempts_of, hand_in
from grader.web.models import Handout, Role
from grader.web.rendering import stamp
from grader.web.service import Request
from grader.web.views.common import download, show

UNCHANGED = "This is the same work as your last attempt, so its receipt stands."


def _me(request: Request) -> str:
    return str(request.user.student_id)


def _receipt(request: Request, attempt: int) -> Receipt:
    released = Attempt.objects.filter(assignment__offering__released__isnull=False)
    own = get_object_or_404(released, id=attempt, student=_me(request))
    return Receipt(request.service.assignment_cache.record(own.assignment_id), own)


def _pause(request: Request, receipt: Receipt) -> float:
    """Seconds until it is worth asking again. A whole class that asked often would slow its own grading."""
    ahead = request.service.dispatcher.queue.ahead_of(receipt.attempt.pk) or 0
    waited = (timezone.now() - receipt.received).total_seconds() if receipt.attempt.pending else 0
    return min(0.1 + max(ahead, waited) / 5, 15)


def assignment(request: Request, record: AssignmentRecord) -> HttpResponse:
    me = _me(request)
    published = offerings.is_published(record, me)
    own = compute_grade(record, me, detail=published)
    return show(
        request,
        "assignment",
        record=record,
        lateness=own.lateness,
        marked=for_student(own) if published else None,  # before then, even which attempt is best is a secret
        counted=own.attempt if published else None,
        attempts=attempts_of(record, me).reverse(),
        closed=offerings.why_closed(record, me),
        offering=offerings.offering(record.name),
        instructions=Handout.objects.values_list("instructions", flat=True).get(assignment=record.name),
        per_hour=request.service.attempts_per_hour,
        megabytes=MAX_UPLOAD >> 20,
        now=timezone.now(),
    )


def handout(request: Request, record: AssignmentRecord) -> HttpResponse:
    return download(f"{record.name}.zip", bytes(get_object_or_404(Handout, assignment=record.name).archive))


def submit(request: Request, record: AssignmentRecord) -> HttpResponse:
    uploads = ((file.name or "", file.read()) for file in request.FILES.getlist("files"))
    attempt, is_new = hand_in(request.service, record, _me(request), uploads)
    if not is_new:
        messages.info(request, UNCHANGED)
    return redirect("receipt", attempt.pk)


def receipt(request: Request, attempt: int) -> HttpResponse:
    found = _receipt(request, attempt)
    dispatcher = request.service.dispatcher
    ahead, is_delayed = dispatcher.queue.ahead_of(attempt), dispatcher.is_delayed(attempt)
    response = show(
        request, "receipt", record=found.record, receipt=found, ahead=ahead, is_delayed=is_delayed
    )
    if found.is_waiting:
        response["Refresh"] = math.ceil(_pause(request, found))
    return response


def files(request: Request, attempt: int) -> HttpResponse:
    is_instructor = request.user.role == Role.INSTRUCTOR
    found = get_object_or_404(Attempt, id=attempt) if is_instructor else _receipt(request, attempt).attempt
    return download(
        f"{found.assignment_id}-{found.student_id}-{attempt}.zip", zipped(read_work(attempt).files)
    )


def _answer(request: Request, receipt: Receipt, status: int = 200, **more: object) -> JsonResponse:
    attempt = receipt.attempt
    values = {
        "receipt": attempt.pk,
        "received": receipt.received.isoformat(),
        "hash": attempt.work,
        "files": attempt.files,
        "url": request.service.address.site + reverse("receipt", args=[attempt.pk]),
    }
    return JsonResponse(values | more, status=status)


def api_submit(request: Request, record: AssignmentRecord) -> JsonResponse:
    upload = (request.GET.get("name") or "submission.zip", request.read())
    attempt, is_new = hand_in(request.service, record, _me(request), [upload])
    found = Receipt(record, attempt)
    lines = [
        f"Handed in {record.name} for {request.user.name}." if is_new else UNCHANGED,
        f"Receipt   {attempt.pk}, at {request.service.address.site}{reverse('receipt', args=[attempt.pk])}",
        f"Received  {stamp(found.received)}",
        f"Hash      {attempt.work}",
        f"Files     {', '.join(sorted(attempt.files))}",
        *attempt.refused,
    ]
    return _answer(
        request, found, 201 if is_new else 200, text="\n".join(lines), pause=_pause(request, found)
    )


def _report(receipt: Receipt) -> Iterator[str]:
    for test, result in receipt.tests:
        if result.outcome is not Outcome.PASSED:
            yield describe(test, result, notes=False) + "\n"
    notes = (f"{note.text} {note.detail}".strip() for note in loader_notes(receipt.public))
    if notices := [*receipt.missing, *receipt.public.notes, *notes]:
        yield "About your files:\n" + "".join(f"  - {indent(text, '    ').lstrip()}\n" for text in notices)
    if late_by := receipt.public.lateness.late_by:
        yield f"This attempt is late by {duration(late_by)}."
    passed, total = receipt.counts
    tally = f"{passed} of {total} public tests passed" if total else "There is no public test"
    yield f"{tally}. This is not your mark."


def api_receipt(request: Request, attempt: int) -> JsonResponse:
    """Public results only, even after marks are published: a CI log may be open to others."""
    found = _receipt(request, attempt)
    if found.is_waiting:
        return _answer(request, found, state="waiting", pause=_pause(request, found))
    passed, total = found.counts
    return _answer(
        request,
        found,
        state="graded" if found.is_judged else "not_graded",
        passed=passed == total if total else not found.missing,
        report="\n".join(_report(found)),
        junit=junit_report(found.record.name, found.tests).decode(),
    )
