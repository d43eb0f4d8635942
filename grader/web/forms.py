"""The forms, but for the marking page's."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UsernameField
from django.contrib.auth.validators import UnicodeUsernameValidator

from grader.web import accounts
from grader.web.models import Account, Role


def errors_of(form: forms.Form) -> str:
    return " ".join(f"{field.label}: {error}" for field in form for error in field.errors)


class SignIn(AuthenticationForm):
    error_messages = dict.fromkeys(("invalid_login", "inactive"), "That name and password do not match.")

    username = UsernameField(label="User name or email", widget=forms.TextInput({"autofocus": True}))

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        username = self.cleaned_data["username"] = accounts.username_for(self.cleaned_data["username"])
        address = self.request.META["REMOTE_ADDR"]
        if not accounts.may_guess(username, address):
            raise forms.ValidationError(accounts.TOO_MANY_GUESSES, "throttled")
        cleaned = super().clean()
        accounts.forgive(username, address)
        return cleaned


class Forgotten(forms.Form):
    username = forms.CharField(label="User name or email", max_length=254)


class Person(forms.Form):
    name = forms.CharField(label="Full name", max_length=200)
    username = forms.CharField(label="User name", max_length=150, validators=[UnicodeUsernameValidator()])

    def clean_username(self) -> str:
        username = accounts.folded(self.cleaned_data["username"])
        if Account.objects.filter(username=username).exists():
            raise forms.ValidationError("That user name is taken.")
        return username


class NewStaff(Person):
    role = forms.ChoiceField(choices=[(role.value, role.label) for role in (Role.MARKER, Role.INSTRUCTOR)])
    email = forms.EmailField(label="Email", required=False)


class NewInstructor(Person, SetPasswordForm):  # type: ignore[type-arg]
    field_order = ("name", "username")

    def clean(self) -> dict[str, Any] | None:
        self.user.name = self.cleaned_data.get("name", "")
        self.user.username = self.cleaned_data.get("username", "")
        return super().clean()


class NewToken(forms.Form):
    label = forms.CharField(label="What it is for", max_length=100)


class Reason(forms.Form):
    why = forms.CharField(label="Reason, for the log", max_length=1000)


class Extension(Reason):
    until = forms.CharField(label="New deadline", max_length=100, required=False)


class Override(Reason):
    total = forms.CharField(max_length=40, required=False)
    version = forms.IntegerField()


class Switch(forms.Form):
    on = forms.BooleanField(required=False)


class Upload(forms.Form):
    file = forms.FileField()


class ExportOptions(forms.Form):
    format = forms.ChoiceField(choices=[("csv", "Plain CSV"), ("moodle", "Moodle"), ("canvas", "Canvas")])
    worksheet = forms.FileField(required=False)
    column = forms.CharField(max_length=200, required=False)
    scale = forms.BooleanField(required=False)


class CourseExport(forms.Form):
    format = forms.ChoiceField(choices=[("csv", "Plain CSV"), ("canvas", "Canvas")])


class EarlierFiles(forms.Form):
    upload = forms.IntegerField()
    earlier = forms.ChoiceField(choices=[(answer, answer) for answer in ("keep", "drop", "cancel")])


class Partner(forms.Form):
    partner = forms.CharField(label="Their student id or email", max_length=254)


class Partners(Reason):
    partners = forms.CharField(label="Partners", max_length=2000, required=False)


class Adjustment(Reason):
    by = forms.CharField(label="Marks to add", max_length=40, required=False)


class ChosenAttempt(Reason):
    attempt = forms.IntegerField(required=False)


class Section(forms.Form):
    student = forms.CharField(label="Student", max_length=254)
    section = forms.CharField(label="Section", max_length=100, required=False)


class Merge(Reason):
    old = forms.CharField(label="The id to give up", max_length=254)
    new = forms.CharField(label="The id to keep", max_length=254)


class NewRequest(forms.Form):
    question = forms.CharField(label="Question", max_length=200)
    reason = forms.CharField(label="What should be looked at", max_length=2000)


class RequestReply(forms.Form):
    reply = forms.CharField(label="Reply", max_length=2000)


class RequestDays(forms.Form):
    days = forms.IntegerField(label="Days", min_value=0, max_value=365)
