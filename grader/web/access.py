"""The one gate. Every URL is made by `page`, `action` or `api`, and so names the roles that may reach it."""

from collections.abc import Callable, Collection
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBadRequest, HttpResponseNotAllowed, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.views.decorators.csrf import csrf_exempt

from grader.client.submit import MAX_UPLOAD
from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.database import GradebookError
from grader.gradebook.models import StoredStudent
from grader.web import accounts
from grader.web.arrival import arrived
from grader.web.models import Role
from grader.web.offerings import offering, why_not_open_yet
from grader.web.service import KEY, Request
from grader.web.upload_limits import Refused
from grader.web.views.common import problem

View = Callable[..., HttpResponseBase]
Handler = Callable[[HttpRequest], HttpResponseBase]

ANYONE: Collection[str] = ()
STUDENTS = (Role.STUDENT,)
INSTRUCTORS = (Role.INSTRUCTOR,)
STAFF = (Role.MARKER, Role.INSTRUCTOR)
MEMBERS = tuple(Role)
GET, FORM = ("GET",), ("GET", "POST")
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
FORM_OVERHEAD = 1 << 20
UNAVAILABLE = (
    "The service cannot do that just now, and nothing was saved. Try again, or tell your instructor."
)


def harden(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        # PostgreSQL takes no text that holds a NUL, and no page of ours has one in its address.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponseBadRequest("An address cannot hold %00.", content_type="text/plain")
        response = respond(request)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


def limit_size(respond: Handler) -> Handler:
    """Before anything parses the body. Only an instructor has a whole class to upload."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        if size > MAX_UPLOAD + FORM_OVERHEAD and getattr(request.user, "role", None) != Role.INSTRUCTOR:
            return problem(
                request, 413, f"That is larger than {MAX_UPLOAD >> 20} MB, the limit. Nothing was saved."
            )
        return respond(request)

    return middleware


def _question(record: AssignmentRecord, asked: str) -> Question:
    for question in record.spec.questions:
        if question.id == asked:
            return question
    raise Http404


def _call(view: View, request: Request, found: dict[str, Any]) -> HttpResponseBase:
    """A route's `name` reaches the view as a record, and its `question` as a Question.

    To a student, what is not released does not exist.
    """
    request.service, request.arrived = request.META[KEY], arrived(request)
    arguments, role = dict(found), getattr(request.user, "role", None)
    try:
        if (name := arguments.pop("name", None)) is not None:
            cache = request.service.assignment_cache
            if not offering(name).released and (role == Role.STUDENT or name not in cache.course.names):
                raise Http404
            arguments["record"] = cache.record(name)
            if role == Role.STUDENT and (not_yet := why_not_open_yet(arguments["record"])):
                return problem(request, 403, not_yet)
        if "question" in arguments:
            arguments["question"] = _question(arguments["record"], arguments["question"])
        if "student" in arguments:
            get_object_or_404(StoredStudent, id=arguments["student"])
        return view(request, **arguments)
    except Refused as refusal:
        return problem(request, refusal.status, str(refusal))
    except FairmarkError as error:  # its text may quote the course's files, so only staff see it
        return problem(request, 503, str(error) if role in STAFF else UNAVAILABLE)


def page(
    route: str,
    view: View,
    name: str,
    roles: Collection[str],
    methods: Collection[str] = GET,
    from_other_sites: bool = False,
) -> URLPattern:
    """With `from_other_sites`, a POST needs no CSRF token: the view must prove who sent it."""

    def gate(plain: HttpRequest, **found: Any) -> HttpResponseBase:
        if roles and not plain.user.is_authenticated:
            if plain.method == "POST":
                return redirect(f"{reverse('sign-in')}?next=/&unsaved")
            return redirect_to_login(plain.get_full_path())
        request = cast(Request, plain)
        if roles and request.user.role not in roles:
            raise PermissionDenied
        if ("GET" if request.method == "HEAD" else request.method) not in methods:
            return HttpResponseNotAllowed(methods)
        return _call(view, request, found)

    return path(route, csrf_exempt(gate) if from_other_sites else gate, name=name)


def action(
    route: str,
    view: Callable[..., str | HttpResponseBase],
    name: str,
    roles: Collection[str],
    back: str,
    methods: Collection[str] = ("POST",),
) -> URLPattern:
    """A form's target, or another step that can fail. What it says or raises is shown on the page `back`."""

    def step(request: Request, **arguments: Any) -> HttpResponseBase:
        try:
            outcome = view(request, **arguments)
            if not isinstance(outcome, str):
                return outcome
            messages.success(request, outcome)
        except GradebookError:
            raise
        except FairmarkError as error:
            if request.method == "GET" and back == name:
                raise  # going back would only fail again
            messages.error(request, str(error))
        found = request.resolver_match.kwargs if request.resolver_match else {}
        return redirect(back, *(found[key] for key in ("name", "student", "question") if key in found))

    return page(route, step, name, roles, methods)


def api(route: str, view: View, name: str, method: str) -> URLPattern:
    """For a student's token alone. Cookies count for nothing here, so there is no request to forge."""

    @csrf_exempt
    def gate(plain: HttpRequest, **found: Any) -> HttpResponseBase:
        scheme, _, secret = plain.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (account := accounts.bearer(secret.strip())):
            error = "That token is unknown or revoked. Make a new one on the site's Account page."
            return JsonResponse({"error": error}, status=401, headers={"WWW-Authenticate": "Bearer"})
        if plain.method != method:
            return HttpResponseNotAllowed([method])
        request = cast(Request, plain)
        request.user = account
        return _call(view, request, found)

    return path(route, gate, name=name)
