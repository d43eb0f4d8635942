"""The two steps of a launch: send the browser to the LMS, and check the token that it brings back.

The `state` names the registration, and a cookie ties it to one browser. The `nonce` is our signature on the
state: it runs out, and works once.
"""

import secrets
from datetime import timedelta
from urllib.parse import urlencode

import msgspec
from django.http import HttpRequest, QueryDict
from pylti1p3.contrib.django.message_launch import DjangoMessageLaunch
from pylti1p3.exception import LtiException

from grader.errors import FairmarkError
from grader.lms.claims import Launch, one_line
from grader.lms.lti.calls import LmsSession
from grader.lms.lti.keys import registration_of
from grader.lms.models import Platform
from grader.lms.one_time import OneTime

NONCES = OneTime("launch", timedelta(minutes=10))
AGAIN = "Go back to your course in the LMS, and open the link again."
STALE = f"This launch has been used, or has run out. {AGAIN}"
NOT_FROM_AN_LMS = "This address is for an LMS to open. Open Fairmark from your course there."


def begin(given: QueryDict, launch_url: str) -> tuple[str, str]:
    """A new state, and where in the LMS to send the browser."""
    if not given.get("iss") or not given.get("login_hint"):
        raise FairmarkError(NOT_FROM_AN_LMS)
    platforms = Platform.objects.filter(issuer=one_line(given.get("iss")))
    if client_id := one_line(given.get("client_id")):
        platforms = platforms.filter(client_id=client_id)
    if len(platforms) != 1:
        raise FairmarkError(
            "This LMS is not registered here. An instructor can register it on Fairmark's LMS page."
        )
    platform = platforms[0]
    state = f"{platform.id}-{secrets.token_hex(16)}"
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": NONCES.make(state),
    }
    query |= {hint: str(given[hint]) for hint in ("login_hint", "lti_message_hint") if given.get(hint)}
    separator = "&" if "?" in platform.login_url else "?"
    return state, platform.login_url + separator + urlencode(query)


class _LaunchToken(DjangoMessageLaunch):
    """The library checks the form, the signature, the expiry and the message. The rest is ours to check."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request, None, requests_session=LmsSession())
        self.set_auto_validation(False)
        # An LMS's clock may be a little ahead of ours. The nonce limits a token's age anyway.
        self.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp", "iat"]})

    def check_against(self, platform: Platform) -> None:
        claims = self.get_launch_data()
        audience = claims.get("aud")
        is_for_us = platform.client_id in (audience if isinstance(audience, list) else [audience])
        if claims.get("iss") != platform.issuer:
            raise LtiException("It is from another issuer.")
        if not is_for_us or claims.get("azp", platform.client_id) != platform.client_id:
            raise LtiException("It is for another tool.")
        self._registration = registration_of(platform)
        self.validate_jwt_signature().validate_message()


def finish(request: HttpRequest) -> tuple[Platform, Launch]:
    """What the LMS has signed. The caller must still check the browser, the course and the deployment."""
    if request.method != "POST":
        raise FairmarkError(NOT_FROM_AN_LMS)
    if error := request.POST.get("error"):
        raise FairmarkError(f"The LMS did not sign you in ({one_line(error)}). {AGAIN}")
    state, token = request.POST.get("state", ""), _LaunchToken(request)
    try:
        nonce = token.validate_jwt_format().get_launch_data().get("nonce")
        if not isinstance(nonce, str) or NONCES.read(nonce) != state:
            raise FairmarkError(STALE)
        platform = Platform.objects.filter(id=int(state.partition("-")[0])).first()
        if platform is None:
            raise FairmarkError(STALE)
        token.check_against(platform)
        launch = msgspec.convert(token.get_launch_data(), Launch)
    except (LtiException, msgspec.ValidationError) as error:
        raise FairmarkError(
            f"This launch is not valid. {one_line(str(error)).rstrip('.')}. {AGAIN}"
        ) from None
    except (AttributeError, KeyError, TypeError, ValueError):  # the library trusts the shape of any JSON
        raise FairmarkError(f"This launch, or the LMS's keys, could not be read. {AGAIN}") from None
    if not NONCES.spend(nonce):
        raise FairmarkError(STALE)
    return platform, launch
