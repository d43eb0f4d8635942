"""A marker's pages. They name a student by a handle, so that anonymity holds in URLs and file names too."""

import time

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grader.course.question import Question
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.attempts import read_work
from grader.gradebook.compute_grades import compute_grade, compute_grades, compute_grades_of
from grader.web import marking
from grader.web.handin import attempts_of
from grader.web.marker_view import Script, file_name, label
from grader.web.models import Role
from grader.web.offerings import offering
from grader.web.service import Request
from grader.web.views.common import author, download, paged, show
from grader.web.views.dashboard import show_assignment

DESK_SECONDS = 300  # how long an open page keeps other markers away
STRIDE = 100


def _question(record: AssignmentRecord, question: str) -> Question:
    if not (found := [each for each in record.spec.questions if each.id == question]):
        raise Http404
    return found[0]


def _others_at(request: Request, url: str) -> list[str]:
    return [
        marker
        for marker, (place, since) in list(request.service.desks.items())
        if place == url and marker != request.user.username and time.monotonic() - since < DESK_SECONDS
    ]


def overview(request: Request, record: AssignmentRecord) -> HttpResponse:
    handed_in = [each for each in compute_grades(record, detail=False) if each.handed_in]
    rows = [
        (question, sum(marking.needs_marker(each.questions[place]) for each in handed_in))
        for place, question in enumerate(record.spec.questions)
    ]
    return show_assignment(request, "marking", record, rows=rows, total=len(handed_in))


def students(request: Request, record: AssignmentRecord, question: str) -> HttpResponse:
    asked, anonymous = _question(record, question), offering(record.name).anonymous
    page = paged(request, list(marking.pile(record, anonymous).items()))
    found = {
        each.student: each
        for each in compute_grades_of(record, (student for _, student in page), detail=False)
    }
    rows = [(h, label(record, found[s], anonymous), marking.part_of(found[s], asked)) for h, s in page]
    return show_assignment(
        request, "pile", record, question=asked, page=page, rows=rows, is_open=marking.needs_marker
    )


def next_unmarked(request: Request, record: AssignmentRecord, question: str) -> HttpResponse:
    """The first after `?after=` that needs a marker and has none, going round to the start."""
    asked, pile = _question(record, question), marking.pile(record, offering(record.name).anonymous)
    order, after = list(pile), request.GET.get("after", "")
    if after in pile:
        order = order[order.index(after) + 1 :] + order[: order.index(after) + 1]
    said = f"Nothing in {question} needs a marker now."
    for start in range(0, len(order), STRIDE):
        handles = order[start : start + STRIDE]
        found = {
            each.student: each
            for each in compute_grades_of(record, map(pile.__getitem__, handles), detail=False)
        }
        for handle in handles:
            if marking.needs_marker(marking.part_of(found[pile[handle]], asked)):
                if not _others_at(request, url := reverse("mark", args=[record.name, question, handle])):
                    return redirect(url)
                said = f"Other markers have the rest of {question} open."
    messages.info(request, said)
    return redirect("pile", record.name, question)


def mark(request: Request, record: AssignmentRecord, question: str, handle: str) -> HttpResponse:
    anonymous = offering(record.name).anonymous
    if handle not in (pile := marking.pile(record, anonymous)):
        raise Http404
    own, posted = compute_grade(record, pile[handle]), request.POST
    part, work = marking.part_of(own, _question(record, question)), posted.get("work", own.work)
    sheets = [
        # An item can appear while a page is open, when grading finishes: it is then shown, and not read.
        marking.ItemForm(record, item, posted if f"{item.part}-version" in posted else None)
        for item in marking.items(part, request.user.role == Role.INSTRUCTOR)
    ]
    filled = [sheet for sheet in sheets if sheet.is_bound]
    if filled and marking.save(filled, own.student, work, author(request, "marking")):
        if work != own.work:
            messages.warning(
                request, "Other work came in while you were marking. Check your marks against it."
            )
            return redirect(request.path)
        if all(sheet.is_blank for sheet in filled):
            messages.warning(
                request, f"Nothing was saved for {label(record, own, anonymous)}: no mark was given."
            )
        else:
            messages.success(request, f"Saved {label(record, own, anonymous)}.")
        onward = f"{reverse('next-unmarked', args=[record.name, question])}?after={handle}"
        return redirect(request.path if "stay" in posted else onward)
    request.service.desks[request.user.username] = (request.path, time.monotonic())
    return show(
        request,
        "mark",
        record=record,
        part=part,
        script=Script(record, own, anonymous),
        label=label(record, own, anonymous),
        order=list(pile),
        place=list(pile).index(handle),
        sheets=[(sheet, marking.reusable(record, sheet.item.part)) for sheet in sheets],
        work=work,
        others=_others_at(request, request.path),
    )


def file(request: Request, record: AssignmentRecord, handle: str, digest: str) -> HttpResponse:
    for attempt in attempts_of(record, marking.pile(record, False).get(handle, "")):
        for path in (path for path, stored in attempt.files.items() if stored == digest):
            name = file_name(record, path, offering(record.name).anonymous)
            return download(name, read_work(attempt.pk).files[path])
    raise Http404
