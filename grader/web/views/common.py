"""What the views share, and the pages for errors."""

from collections.abc import Callable
from contextlib import suppress
from mimetypes import guess_type
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor
from grader.text import first_few, printable, words
from grader.web.rendering import assets
from grader.web.service import KEY, Request

MAX_WARNINGS = 30


def show(request: HttpRequest, template: str, status: int = 200, **values: object) -> HttpResponse:
    user = getattr(request, "user", None)
    shared = {
        "course": request.META[KEY].assignment_cache.course.spec,
        "user": user if user and user.is_authenticated else None,
    }
    return render(request, f"web/{template}.html", shared | values, status=status)


def download(name: str, data: bytes) -> HttpResponse:
    """Whatever the file is, a browser saves it, and never shows or runs it as part of this site."""
    headers = {
        "Content-Disposition": content_disposition_header(True, " ".join(printable(name).split()) or "file"),
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return HttpResponse(data, content_type="application/octet-stream", headers=headers)


def cleaned(kind: type[Form], request: Request) -> dict[str, Any]:
    form = kind(request.POST, request.FILES)
    if not form.is_valid():
        raise FairmarkError(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    return form.cleaned_data


def me(request: Request) -> str:
    """The id of the student who is asking."""
    return str(request.user.student_id)


def actor(request: Request, why: str = "on the site") -> Actor:
    return Actor(request.user.username, why)


def is_confirmed(request: Request) -> bool:
    return "confirmed" in request.POST


def confirm(request: Request, question: str, sentences: list[str], button: str, **more: str) -> HttpResponse:
    """A page that says what a step will do. Its button sends the same form again, with `confirmed`."""
    sent = {key: value for key, value in request.POST.dict().items() if key != "csrfmiddlewaretoken"}
    came_from = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(came_from, {request.get_host()})
    back = came_from if is_ours else reverse("home")
    return show(
        request,
        "confirm",
        question=question,
        sentences=sentences,
        button=button,
        fields=sent | more,
        back=back,
    )


def readable_records(request: Request, names: list[str]) -> list[AssignmentRecord]:
    records = []
    for name in names:
        with suppress(FairmarkError):  # the cache keeps the reason for staff
            records.append(request.service.assignment_cache.record(name))
    return records


def warn(request: Request, sentences: list[str]) -> None:
    if sentences:
        messages.warning(request, "\n".join(first_few(sentences, MAX_WARNINGS, "And {} more.")))


def paged(
    request: Request, rows: Any, text: Callable[[Any], str] | None = None, size: int = 100
) -> "Page[Any]":
    """The page of the rows that was asked for, among those whose text has all the words searched for."""
    if text and (wanted := words(request.GET.get("q", ""))):
        rows = [row for row in rows if all(word in " ".join(words(text(row))) for word in wanted)]
    return Paginator(rows, size).get_page(request.GET.get("page"))


def asset(request: Request, file: str) -> HttpResponse:
    if file not in assets():
        raise Http404
    headers = {"Cache-Control": "public, max-age=31536000"}  # its URL changes with it
    return HttpResponse(assets()[file], content_type=f"{guess_type(file)[0]}; charset=utf-8", headers=headers)


def problem(request: HttpRequest, status: int, text: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"error": text}, status=status)
    return show(request, "problem", status, text=text)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 403, "This page is not for your account.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    what = "assignment or receipt" if request.path.startswith("/api/") else "page"
    return problem(request, 404, f"There is no such {what}.")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = "That request cannot be read: it is for another host, or has too many files or too much text."
    return HttpResponse(f"{text} Nothing was saved.", content_type="text/plain", status=400)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return problem(
        request, 403, "That form is out of date, and nothing was saved. Reload its page, and try again."
    )
