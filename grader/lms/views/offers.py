"""A launch from a course that is not connected yet, kept in a cookie until an instructor here accepts it.

It is never put in a link. Another course's teacher could send that to our instructor, and get their account.
"""

from datetime import timedelta

import msgspec
from django.core import signing
from django.http import HttpResponse

from grader.errors import FairmarkError
from grader.lms.claims import Launch
from grader.lms.models import Platform
from grader.web.service import Request

LIFE = timedelta(minutes=30)
SALT = "grader.lms.offer"
NO_OFFER = "No course is waiting to be connected. Open Fairmark from your course in the LMS, in this browser."


def cookie_name(request: Request, name: str) -> str:
    """With TLS, no neighbour in the domain can set such a cookie."""
    return f"__Host-fairmark-{name}" if request.is_secure() else f"fairmark-{name}"


def with_offer(request: Request, response: HttpResponse, platform: Platform, launch: Launch) -> HttpResponse:
    brief = msgspec.structs.replace(launch, custom=None, roles=[])
    signed = signing.dumps([platform.id, msgspec.to_builtins(brief)], salt=SALT, compress=True)
    name = cookie_name(request, "offer")
    response.set_cookie(name, signed, LIFE, secure=request.is_secure(), httponly=True, samesite="Lax")
    return response


def offer_text(request: Request) -> str:
    return request.COOKIES.get(cookie_name(request, "offer"), "")


def read_offer(request: Request) -> tuple[Platform, Launch]:
    try:
        number, claims = signing.loads(offer_text(request), salt=SALT, max_age=LIFE)
        return Platform.objects.get(id=number), msgspec.convert(claims, Launch)
    except (signing.BadSignature, Platform.DoesNotExist):
        raise FairmarkError(NO_OFFER) from None
