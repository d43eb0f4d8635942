"""The forms of the LMS page."""

from typing import Any

from django import forms

from grader.errors import FairmarkError
from grader.gradebook.database import writing
from grader.lms.addresses import RULE, is_safe
from grader.lms.claims import MAX_TEXT
from grader.lms.models import Platform


def _check_address(url: str) -> None:
    if not is_safe(url):
        raise forms.ValidationError(f"This {RULE}.")


def _address(label: str, required: bool = True) -> forms.CharField:
    return forms.CharField(label=label, max_length=2000, required=required, validators=[_check_address])


class PlatformForm(forms.Form):
    issuer = forms.CharField(label="Issuer (platform ID)", max_length=MAX_TEXT, validators=[_check_address])
    client_id = forms.CharField(label="Client ID", max_length=MAX_TEXT)
    login_url = _address("Authentication request URL")
    token_url = _address("Access token URL")
    keys_url = _address("Public keyset URL")
    audience = _address("Token audience, if the LMS names one", required=False)


def save_platform(values: dict[str, Any]) -> None:
    """It never changes a registration: whoever could swap its keys could sign in as anyone."""
    with writing():
        if Platform.objects.filter(issuer=values["issuer"], client_id=values["client_id"]).exists():
            raise FairmarkError("That issuer and client ID are registered already. Remove them first.")
        Platform.objects.create(**values)


class SectionForm(forms.Form):
    section = forms.CharField(label="Section", max_length=100, required=False)


class ConnectForm(SectionForm):
    offer = forms.CharField(label="The launch", max_length=8000)


class UnlinkForm(forms.Form):
    username = forms.CharField(label="Student id or user name", max_length=254)


class RowForm(forms.Form):
    id = forms.IntegerField(label="Which one", min_value=0, max_value=1 << 62)
