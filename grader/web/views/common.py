"""What the views share, and the pages for errors."""

from collections.abc import Callable
from mimetypes import guess_type
from typing import Any
from zoneinfo import ZoneInfo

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
from grader.web import offerings
from grader.web.forms import errors_of
from grader.web.models import RegradeRequest
from grader.web.rendering import assets
from grader.web.service import KEY, Request
from grader.workers.queue import pending, troubles_of

MAX_WARNINGS = 30


def show(request: HttpRequest, template: str, status: int = 200, **values: object) -> HttpResponse:
    """`template` is a name among this app's, or else a path such as `lms/overview`."""
    course, user = request.META[KEY].course, getattr(request, "user", None)
    shared = {
        "course": course,
        "zone": ZoneInfo(course.timezone or "UTC"),
        "user": user if user and user.is_authenticated else None,
    }
    path = template if "/" in template else f"web/{template}"
    return render(request, f"{path}.html", shared | values, status=status)


def show_assignment(request: Request, template: str, record: AssignmentRecord, **values: Any) -> HttpResponse:
    """With what the heading of each of an assignment's pages says."""
    problem = request.service.assignment_cache.problems.get(record.name)
    troubles = (problem, record.fault, *troubles_of(record.name))
    return show(
        request,
        template,
        record=record,
        offering=offerings.offering(record.name),
        waiting=pending().filter(assignment=record.name).count(),
        open_requests=RegradeRequest.objects.filter(assignment=record.name, replied=None).count(),
        troubles=list(dict.fromkeys(filter(None, troubles))),
        **values,
    )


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
        raise FairmarkError(errors_of(form))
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


def onward(request: Request) -> str:
    """Where to go after signing in: to `?next=`, unless that is on another site."""
    asked = request.GET.get("next", "")
    is_ours = asked.startswith("/") and url_has_allowed_host_and_scheme(asked, None)
    return asked if is_ours else reverse("home")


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
