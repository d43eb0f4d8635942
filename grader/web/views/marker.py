"""A marker's pages. They name a student by a handle, so that anonymity holds in URLs and file names too."""

import time

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grader.course.spec import Question
from grader.gradebook.attempts import read_work
from grader.gradebook.book import Book
from grader.gradebook.standings import standing, standings, standings_of
from grader.web import marking
from grader.web.handin import attempts_of
from grader.web.models import Role
from grader.web.offerings import offering
from grader.web.scripts import Script, file_name, label
from grader.web.service import Request
from grader.web.views.common import author, download, paged, show
from grader.web.views.dashboard import show_assignment

DESK_SECONDS = 300  # how long an open page keeps other markers away
STRIDE = 100


def _question(book: Book, question: str) -> Question:
    if not (found := [each for each in book.spec.questions if each.id == question]):
        raise Http404
    return found[0]


def _others_at(request: Request, url: str) -> list[str]:
    return [
        marker
        for marker, (place, since) in list(request.service.desks.items())
        if place == url and marker != request.user.username and time.monotonic() - since < DESK_SECONDS
    ]


def overview(request: Request, book: Book) -> HttpResponse:
    handed_in = [each for each in standings(book, detail=False) if each.handed_in]
    rows = [
        (question, sum(marking.needs_marker(each.questions[place]) for each in handed_in))
        for place, question in enumerate(book.spec.questions)
    ]
    return show_assignment(request, "marking", book, rows=rows, total=len(handed_in))


def students(request: Request, book: Book, question: str) -> HttpResponse:
    asked, anonymous = _question(book, question), offering(book.name).anonymous
    page = paged(request, list(marking.pile(book, anonymous).items()))
    found = {
        each.student: each for each in standings_of(book, (student for _, student in page), detail=False)
    }
    rows = [(h, label(book, found[s], anonymous), marking.part_of(found[s], asked)) for h, s in page]
    return show_assignment(
        request, "pile", book, question=asked, page=page, rows=rows, is_open=marking.needs_marker
    )


def next_unmarked(request: Request, book: Book, question: str) -> HttpResponse:
    """The first after `?after=` that needs a marker and has none, going round to the start."""
    asked, pile = _question(book, question), marking.pile(book, offering(book.name).anonymous)
    order, after = list(pile), request.GET.get("after", "")
    if after in pile:
        order = order[order.index(after) + 1 :] + order[: order.index(after) + 1]
    said = f"Nothing in {question} needs a marker now."
    for start in range(0, len(order), STRIDE):
        handles = order[start : start + STRIDE]
        found = {
            each.student: each for each in standings_of(book, map(pile.__getitem__, handles), detail=False)
        }
        for handle in handles:
            if marking.needs_marker(marking.part_of(found[pile[handle]], asked)):
                if not _others_at(request, url := reverse("mark", args=[book.name, question, handle])):
                    return redirect(url)
                said = f"Other markers have the rest of {question} open."
    messages.info(request, said)
    return redirect("pile", book.name, question)


def mark(request: Request, book: Book, question: str, handle: str) -> HttpResponse:
    anonymous = offering(book.name).anonymous
    if handle not in (pile := marking.pile(book, anonymous)):
        raise Http404
    own, posted = standing(book, pile[handle]), request.POST
    part, work = marking.part_of(own, _question(book, question)), posted.get("work", own.work)
    sheets = [
        # An item can appear while a page is open, when grading finishes: it is then shown, and not read.
        marking.ItemForm(book, item, posted if f"{item.part}-version" in posted else None)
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
                request, f"Nothing was saved for {label(book, own, anonymous)}: no mark was given."
            )
        else:
            messages.success(request, f"Saved {label(book, own, anonymous)}.")
        onward = f"{reverse('next-unmarked', args=[book.name, question])}?after={handle}"
        return redirect(request.path if "stay" in posted else onward)
    request.service.desks[request.user.username] = (request.path, time.monotonic())
    return show(
        request,
        "mark",
        book=book,
        part=part,
        script=Script(book, own, anonymous),
        label=label(book, own, anonymous),
        order=list(pile),
        place=list(pile).index(handle),
        sheets=[(sheet, marking.reusable(book, sheet.item.part)) for sheet in sheets],
        work=work,
        others=_others_at(request, request.path),
    )


def file(request: Request, book: Book, handle: str, digest: str) -> HttpResponse:
    for attempt in attempts_of(book, marking.pile(book, False).get(handle, "")):
        for path in (path for path, stored in attempt.files.items() if stored == digest):
            name = file_name(book, path, offering(book.name).anonymous)
            return download(name, read_work(attempt.pk).files[path])
    raise Http404
