"""Signing in, joining by a link, and one's own password and tokens."""

from django.contrib import auth, messages
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from grader.gradebook.database import writing
from grader.web import accounts, emails, forms
from grader.web.models import Account, Role, Token
from grader.web.service import Request
from grader.web.views.common import cleaned, onward, problem, show

USED = "This link has been used, or has run out. Sign in, or ask your instructor for a new one."


def sign_in(request: Request) -> HttpResponse:
    form = forms.SignIn(request, request.POST or None)
    if form.is_valid():
        auth.login(request, form.get_user())
        return redirect(onward(request))
    return show(request, "sign_in", 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200, form=form)


def _account_for(typed: str) -> Account | None:
    """A student on the roster gets one now if need be, so they need not wait for an invitation."""
    if found := Account.objects.filter(username=accounts.username_for(typed)).first():
        return found
    student = accounts.student_known_as(typed)
    return accounts.account_of(student.id) if student else None


def forgotten(request: Request) -> HttpResponse:
    """The answer is the same whether or not there is such a person."""
    course = request.service.course
    form = forms.Forgotten(request.POST or None)
    if not (course.email and form.is_valid()):
        return show(request, "forgotten", form=form, is_sent=False)
    typed = form.cleaned_data["username"]
    # The tries are counted apart from those at the password, so that they lock nobody out.
    username, address = accounts.username_for(typed), request.META["REMOTE_ADDR"]
    if not accounts.may_guess(f"reset {username}", f"reset {address}"):
        return problem(request, 429, accounts.TOO_MANY_GUESSES)
    if found := _account_for(typed):
        emails.reset_password(course, found)
    return show(request, "forgotten", form=form, is_sent=True)


def join(request: Request, secret: str) -> HttpResponse:
    """Only setting a password uses the link up, since mail scanners follow links."""
    if not (invitation := accounts.invitation(secret)):
        return problem(request, 404, USED)
    kind = SetPasswordForm if invitation.account else forms.NewInstructor
    form = kind(invitation.account or accounts.new_account("", "", Role.INSTRUCTOR), request.POST or None)
    if not form.is_valid():
        return show(request, "join", form=form, account=invitation.account)
    account = form.save(commit=False)
    if not accounts.accept(secret, account):
        return problem(request, 404, USED)
    auth.login(request, account)
    return redirect("home")


def account(request: Request, token: str = "") -> HttpResponse:
    is_password_sent = request.POST and not token
    form = PasswordChangeForm(request.user, request.POST if is_password_sent else None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("account")
    tokens = Token.objects.filter(account=request.user).order_by("id")
    site = request.service.address.site
    return show(request, "account", form=form, tokens=tokens, token=token, site=site)


def make_token(request: Request) -> HttpResponse:
    return account(request, accounts.make_token(request.user, cleaned(forms.NewToken, request)["label"]))


def revoke_token(request: Request, token: int) -> str:
    with writing():
        if not Token.objects.filter(id=token, account=request.user).delete()[0]:
            raise Http404
    return "The token is revoked."
