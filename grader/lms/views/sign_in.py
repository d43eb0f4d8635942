"""Signing in by OpenID Connect, and undoing a link between a person and an account."""

from django.contrib import auth
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from grader.errors import FairmarkError
from grader.lms import people
from grader.lms.forms import UnlinkForm
from grader.lms.oidc_settings import OidcSettings, oidc_settings
from grader.web import accounts
from grader.web.models import Account
from grader.web.service import Request
from grader.web.views.common import cleaned, onward, show

ONWARD = "oidc-next"  # in the session


def _settings() -> OidcSettings:
    if settings := oidc_settings():
        return settings
    raise Http404


def start(request: Request) -> HttpResponse:
    settings = _settings()
    from grader.lms import oidc

    request.session[ONWARD] = onward(request)
    return oidc.to_provider(settings, request, request.service.link("oidc-callback"))


def callback(request: Request) -> HttpResponse:
    settings = _settings()
    from grader.lms import oidc

    account = oidc.from_provider(settings, request)
    page = request.session.pop(ONWARD, "home")
    auth.login(request, account)
    return redirect(page)


def unlink(request: Request) -> str:
    typed = cleaned(UnlinkForm, request)["username"]
    account = Account.objects.filter(student=typed).first()
    account = account or Account.objects.filter(username=accounts.folded(typed)).first()
    if account is None:
        raise FairmarkError(f"Nobody has the id or user name {typed}.")
    if account == request.user:
        raise FairmarkError("Another instructor must do that, so that the course always has one.")
    people.unlink(account)
    return f"{account.name} is unlinked and signed out, and has no password."


def without_lti(request: Request) -> HttpResponse:
    return show(request, "lms/without_lti")
