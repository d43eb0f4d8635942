"""What an LMS opens. It often does so in a frame, where browsers may drop our cookies.

So Deep Linking and registration use no cookie, and sign nobody in. Any other launch moves to a new window.
"""

import base64
import hashlib
from datetime import timedelta
from urllib.parse import urlencode

from django.contrib import auth, messages
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse

from grader.errors import FairmarkError
from grader.gradebook.database import GradebookError
from grader.lms import courses, people
from grader.lms.addresses import is_safe
from grader.lms.claims import Launch
from grader.lms.lti import launches
from grader.lms.lti.keys import public_keys
from grader.lms.lti.links import LinkChoice, signed_answer
from grader.lms.lti.registering import CHOOSING, INVITATIONS, Registrar, ToolAddresses
from grader.lms.models import LmsCourse, Platform
from grader.lms.views import offers
from grader.lms.views.offers import cookie_name
from grader.web import offerings
from grader.web.models import Role
from grader.web.service import Request
from grader.web.views.common import show

CLOSE = "(window.opener || window.parent).postMessage({subject: 'org.imsglobal.lti.close'}, '*')"
CLOSE_HASH = base64.b64encode(hashlib.sha256(CLOSE.encode()).digest()).decode()
# A form may go anywhere, since an LMS's return address may redirect. These pages act for no session.
FRAMED_POLICY = (
    f"default-src 'none'; style-src 'self'; img-src 'self'; script-src 'sha256-{CLOSE_HASH}'; base-uri 'none'"
)
STAFF_SESSION = timedelta(hours=12)  # only another launch shows that they are still on the LMS's staff
LANDING = {Role.STUDENT.value: "assignment", Role.MARKER.value: "marking", Role.INSTRUCTOR.value: "dashboard"}
NOT_CONNECTED = (
    "This course in the LMS is not connected to this Fairmark site. "
    "Its instructor can connect it by opening this link."
)
NO_COOKIE = (
    "This launch began in another browser, or your browser has blocked Fairmark's cookie. "
    "Go back to your course in the LMS, and open the link in a new window."
)


def _framed(request: Request, template: str, status: int = 200, **values: object) -> HttpResponse:
    """A page that any site may put in a frame."""
    response = show(request, f"lms/{template}", status, **values)
    response["Content-Security-Policy"] = FRAMED_POLICY
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"
    response.xframe_options_exempt = True
    return response


def _refusal(request: Request, text: str) -> HttpResponse:
    return _framed(request, "refused", 403, text=text)


def keys(request: Request) -> HttpResponse:
    return JsonResponse(public_keys())


def login(request: Request) -> HttpResponse:
    given = request.POST or request.GET
    try:
        state, onward = launches.begin(given, ToolAddresses.of(request.service.address.site).launch)
    except FairmarkError as error:
        return _refusal(request, str(error))
    is_in_frame = request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")
    if is_in_frame and CHOOSING not in given.get("target_link_uri", ""):
        return _framed(request, "new_window", link=f"{reverse('lti-login')}?{urlencode(given.dict())}")
    response = HttpResponseRedirect(onward)
    response.set_cookie(
        cookie_name(request, f"launch-{state}"),
        "1",
        max_age=launches.NONCES.life,
        httponly=True,
        secure=request.is_secure(),
        samesite="None" if request.is_secure() else None,  # it must come back with another site's POST
    )
    return response


def launch(request: Request) -> HttpResponse:
    try:
        platform, message = launches.finish(request)
        cookie = cookie_name(request, f"launch-{request.POST['state']}")
        if message.is_choosing:
            response = _choose(request, platform, message)
        elif cookie in request.COOKIES:
            response = _enter(request, platform, message)
        else:
            raise FairmarkError(NO_COOKIE)
    except GradebookError:
        raise
    except FairmarkError as error:
        return _refusal(request, str(error))
    response.delete_cookie(cookie, samesite="None" if request.is_secure() else None)
    return response


def _enter(request: Request, platform: Platform, message: Launch) -> HttpResponse:
    course = courses.course_of(platform, message)
    if course is None:
        if message.context and message.person.role == Role.INSTRUCTOR:
            return offers.with_offer(request, redirect("lms-offer"), platform, message)
        raise FairmarkError(NOT_CONNECTED)
    courses.learn_from(course, message, request.service.address.public)
    name = message.assignment
    is_known = name in request.service.assignment_cache.course.names
    if is_known and message.grades and message.grades.lineitem:
        courses.learn_column(course, name, message.grades.lineitem)
    account = people.admit(course, message.person, message.section)
    auth.login(request, account)
    if account.role != Role.STUDENT and not account.has_usable_password():
        request.session.set_expiry(STAFF_SESSION)
    if not name:
        return redirect("home")
    if account.role == Role.STUDENT and not (is_known and offerings.offering(name).released):
        messages.info(request, "That assignment is not open yet.")
        return redirect("home")
    if not is_known:
        messages.warning(request, f"That link is to {name}, but the course has no assignment of that name.")
        return redirect("home")
    return redirect(LANDING[account.role], name)


def _choose(request: Request, platform: Platform, message: Launch) -> HttpResponse:
    if message.person.role != Role.INSTRUCTOR:
        raise FairmarkError("Only a course's instructors can add links to Fairmark.")
    if not message.choosing or not is_safe(message.choosing.deep_link_return_url):
        raise FairmarkError("The LMS's return address does not begin with https://.")
    course = courses.course_of(platform, message)
    choices = _assignments(request, course, message) if course else []
    launch_url = ToolAddresses.of(request.service.address.site).launch
    answers = [
        (choice, signed_answer(platform, message, choice, launch_url))
        for choice in (*choices, LinkChoice("Fairmark"))
    ]
    back = message.choosing.deep_link_return_url
    return _framed(request, "choose", answers=answers, back=back, is_connected=bool(course))


def _assignments(request: Request, course: LmsCourse, message: Launch) -> list[LinkChoice]:
    people.admit(course, message.person)  # an instructor who is disabled here sees no titles
    records = request.service.assignment_cache.readable()
    return [LinkChoice(record.spec.title, record.name, record.spec.out_of) for record in records]


def register(request: Request, secret: str) -> HttpResponse:
    """Only a finished registration uses the link up."""
    used = "This link has been used, or has run out. Ask the course's instructor for a new one."
    if INVITATIONS.read(secret) is None:
        return _refusal(request, used)
    if not (configuration := request.GET.get("openid_configuration")):
        return _framed(request, "registered", script="")
    if not INVITATIONS.spend(secret):
        return _refusal(request, used)
    site, title = request.service.address.site, request.service.course.title
    try:
        Registrar(site, title, configuration, request.GET.get("registration_token")).run()
    except FairmarkError as error:
        INVITATIONS.give_back(secret)
        return _refusal(request, f"Fairmark was not registered. {error}")
    return _framed(request, "registered", script=CLOSE)
