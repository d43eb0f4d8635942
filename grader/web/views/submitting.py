"""Handing work in from the browser, and the question about files that an upload lacks."""

from datetime import datetime, timedelta

import msgspec
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import writing
from grader.text import listed
from grader.web import forms
from grader.web.handin import UNCHANGED, Earlier, LacksFiles, hand_in
from grader.web.models import WaitingUpload
from grader.web.service import Request
from grader.web.views.common import cleaned, show

Uploads = list[tuple[str, bytes]]
TIME_TO_ANSWER = timedelta(hours=1)  # within which the work keeps the time of its upload


def _hand_in(
    request: Request, record: AssignmentRecord, uploads: Uploads, received: datetime, earlier: Earlier
) -> HttpResponse:
    attempt, is_new, kept, _ = hand_in(request.service, record, request.user, uploads, received, earlier)
    if not is_new:
        messages.info(request, UNCHANGED)
    elif kept:
        messages.info(request, f"Kept from your last attempt: {listed(kept)}.")
    return redirect("receipt", attempt.pk)


def submit(request: Request, record: AssignmentRecord) -> HttpResponse:
    uploads = [(file.name or "", file.read()) for file in request.FILES.getlist("files")]
    try:
        return _hand_in(request, record, uploads, request.arrived, Earlier.ASK)
    except LacksFiles as question:
        own = {"assignment_id": record.name, "account": request.user}
        stored = msgspec.msgpack.encode(uploads)
        with writing():
            WaitingUpload.objects.filter(**own).delete()
            WaitingUpload.objects.create(
                **own,
                uploads=stored,
                paths=question.paths,
                lacking=question.lacking,
                received=request.arrived,
            )
        return redirect("earlier-files", record.name)


def ask_about_earlier_files(request: Request, record: AssignmentRecord) -> HttpResponse:
    own = WaitingUpload.objects.filter(assignment=record.name, account=request.user)
    if not (waiting := own.defer("uploads").first()):
        return redirect("assignment", record.name)
    answer_by = waiting.received + TIME_TO_ANSWER
    keeps_time = request.arrived < answer_by
    return show(
        request, "earlier_files", record=record, waiting=waiting, answer_by=answer_by, keeps_time=keeps_time
    )


def answer(request: Request, record: AssignmentRecord) -> HttpResponse | str:
    given = cleaned(forms.EarlierFiles, request)
    own = WaitingUpload.objects.filter(id=given["upload"], assignment=record.name, account=request.user)
    if not (waiting := own.first()):
        raise FairmarkError("That upload is no longer waiting. Check your attempts below.")
    if given["earlier"] == "cancel":
        with writing():
            own.delete()
        return "That upload is discarded, and your last attempt stands."
    uploads = msgspec.msgpack.decode(waiting.uploads, type=Uploads)
    received = waiting.received if request.arrived < waiting.received + TIME_TO_ANSWER else request.arrived
    return _hand_in(request, record, uploads, received, Earlier(given["earlier"]))
