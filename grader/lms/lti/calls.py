"""Requests to an LMS: with TLS, with a time limit, and with errors that can be shown to staff."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
from pylti1p3.exception import LtiException, LtiServiceException

from grader.errors import FairmarkError
from grader.lms.addresses import TIMEOUT_SECONDS, is_safe
from grader.lms.claims import one_line

MAX_RETRY_AFTER = 3600


class LmsError(FairmarkError):
    """The LMS did not do what was asked. The message holds no secret."""

    def __init__(self, message: str, status: int | None = None, wait: int = 0) -> None:
        super().__init__(message)
        self.status = status  # None when there was no clear answer
        self.wait = wait  # the seconds that the LMS asked for


class LmsRefusal(LmsError):
    """The LMS works, and turned down this one request."""


class LmsSession(requests.Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if not is_safe(request.url or ""):
            raise LmsError("The LMS gave an address that does not begin with https://, so it was not used.")
        options["timeout"] = TIMEOUT_SECONDS
        if request.method == "POST":  # a redirect would drop the body, and might then look like success
            options["allow_redirects"] = False
        try:
            response = super().send(request, **options)
        except requests.RequestException as error:
            is_about_tls = isinstance(error, requests.exceptions.SSLError)
            fault = "has a certificate that is not trusted" if is_about_tls else "did not answer"
            raise LmsError(f"The LMS at {urlsplit(request.url or '').hostname} {fault}.") from None
        if request.method == "POST" and response.is_redirect:
            raise LmsError(f"The LMS answered {response.status_code}, a redirect.")
        return response


@contextmanager
def explained() -> Iterator[None]:
    """Turn whatever a call to an LMS raises into an LmsError."""
    try:
        yield
    except LtiServiceException as error:
        raise _from_response(error.response) from None
    except requests.RequestException:
        raise LmsError("The LMS's answer could not be read.") from None
    except (LtiException, msgspec.ValidationError) as error:
        raise LmsError(f"The LMS's answer could not be used: {one_line(str(error))}") from None


def _from_response(response: requests.Response) -> LmsError:
    status = response.status_code
    if response.ok:
        return LmsError("The LMS's answer could not be read.")
    said = "" if "html" in response.headers.get("Content-Type", "") else response.text
    if token := str(response.request.headers.get("Authorization", "")).removeprefix("Bearer "):
        said = said.replace(token, "...")
    message = (
        f"The LMS answered {status}: {one_line(said)}" if said.strip() else f"The LMS answered {status}."
    )
    is_throttled = status == 429 or (status == 403 and "rate limit" in said.lower())  # Canvas's older way
    if is_throttled or status >= 500 or status in (401, 408):
        wait = response.headers.get("Retry-After", "")[:9]
        return LmsError(message, status, min(int(wait), MAX_RETRY_AFTER) if wait.isdecimal() else 0)
    return LmsRefusal(message, status)
