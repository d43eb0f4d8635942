"""Sign-in by OpenID Connect, for people on the roster or the staff. It needs the `oidc` extra."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingStateError
from authlib.integrations.django_client import OAuth
from django.http import HttpRequest, HttpResponse

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.gradebook.models import StoredStudent
from grader.intake.people import id_key
from grader.lms.addresses import TIMEOUT_SECONDS, is_safe
from grader.lms.claims import one_line
from grader.lms.models import Identity
from grader.lms.oidc_settings import DISCOVERY, PREFIX, OidcSettings
from grader.web import accounts
from grader.web.models import Account

ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint")
NOT_HERE = "You are not on this course's roster. If you should be, ask your instructor."
UNVERIFIED = (
    "Your institution has not said that your email address is verified, so Fairmark cannot tell who you are. "
    "Ask your instructor for a one-time link."
)
TAKEN = "That account is linked to someone else at your institution. Ask your instructor."


@cache
def _client(settings: OidcSettings) -> Any:
    return OAuth().register(
        "institution",
        client_id=settings.client_id,
        client_secret=settings.client_secret,
        server_metadata_url=settings.issuer.rstrip("/") + DISCOVERY,
        client_kwargs={
            "scope": settings.scopes,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _provider(settings: OidcSettings) -> Iterator[Any]:
    try:
        client = _client(settings)
        metadata = client.load_server_metadata()
        if not all(is_safe(metadata[key]) for key in ENDPOINTS if key in metadata):
            raise FairmarkError(f"The provider at {PREFIX}ISSUER names an address without https://.")
        yield client
    except MismatchingStateError:
        raise FairmarkError("This sign-in has been used, or has run out. Try again.") from None
    except AuthlibBaseError as error:  # its description is left out, as a provider may quote our request
        raise FairmarkError(f"The sign-in failed ({one_line(error.error)}). Try again.") from None
    except (requests.RequestException, RuntimeError, KeyError, TypeError, ValueError):
        raise FairmarkError(
            "The sign-in service cannot be reached, or its answer cannot be read. Try again later. "
            f"If this lasts, ask your instructor to check {PREFIX}ISSUER."
        ) from None


def to_provider(settings: OidcSettings, request: HttpRequest, back: str) -> HttpResponse:
    with _provider(settings) as client:
        response: HttpResponse = client.authorize_redirect(request, back)
        return response


def from_provider(settings: OidcSettings, request: HttpRequest) -> Account:
    """Raises FairmarkError, with a message for the person."""
    with _provider(settings) as client:
        token = client.authorize_access_token(request)
        claims = dict(token["userinfo"])  # the ID token's, checked
        known = Identity.objects.filter(issuer=claims["iss"], subject=claims["sub"]).exclude(account=None)
        lacking = {"email", "email_verified", settings.id_claim or "email"} - claims.keys()
        if lacking and not known.exists() and "userinfo_endpoint" in client.server_metadata:
            claims = _with_user_info(claims, client.userinfo(token=token))
    return _account(claims, settings.id_claim)


def _with_user_info(claims: dict[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """An address and the word that it is verified must come from the same answer."""
    email_source = claims if "email" in claims and "email_verified" in claims else more
    return {**more, **claims, **{key: email_source.get(key) for key in ("email", "email_verified")}}


def _account(claims: Mapping[str, Any], id_claim: str) -> Account:
    who = {"issuer": claims["iss"], "subject": str(claims["sub"])}
    with writing():
        account = Account.objects.filter(identities__in=Identity.objects.filter(**who)).first()
        if account is None:
            account = _first_sign_in(claims, id_claim)
            if Identity.objects.filter(issuer=who["issuer"], account=account).exists():
                raise FairmarkError(TAKEN)  # an address can pass from one person to another
            Identity.objects.update_or_create(**who, defaults={"account": account})
        if not account.is_active:
            raise FairmarkError(NOT_HERE)
    return account


def _first_sign_in(claims: Mapping[str, Any], id_claim: str) -> Account:
    students = list(StoredStudent.objects.filter(enrolled=True).values_list("id", "email"))
    staff = list(Account.objects.filter(student=None))
    found_students: list[str] = []
    found_staff: list[Account] = []
    given_id, email = claims.get(id_claim), claims.get("email")
    if isinstance(given_id, str | int) and given_id:
        found_students = [student for student, _ in students if id_key(student) == id_key(str(given_id))]
    if not found_students:
        if not isinstance(email, str) or claims.get("email_verified") not in (True, "true"):
            raise FairmarkError(NOT_HERE if given_id else UNVERIFIED)
        found_students = [student for student, address in students if _same_address(address, email)]
        found_staff = [
            account for account in staff if _same_address(account.email or account.username, email)
        ]
    if len(found_students) + len(found_staff) > 1:
        raise FairmarkError("Two people in this course have your id or email address. Ask your instructor.")
    if found_students:
        return accounts.account_of(found_students[0])
    if found_staff:
        return found_staff[0]
    raise FairmarkError(NOT_HERE)


def _same_address(ours: str, theirs: str) -> bool:
    """Only ASCII letters lose their case. Otherwise a Kelvin sign would pass for a k."""
    return "@" in ours and ours.encode().lower() == theirs.encode(errors="replace").lower()
