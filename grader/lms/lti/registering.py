"""Dynamic registration: an LMS's administrator pastes one link, and the two sides exchange their settings."""

from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.urls import reverse
from pylti1p3.dynamic_registration import DynamicRegistration

from grader.lms.addresses import is_safe
from grader.lms.forms import PlatformForm, save_platform
from grader.lms.lti.calls import LmsError, LmsSession, explained
from grader.lms.lti.services import SCOPES
from grader.lms.one_time import OneTime
from grader.web.forms import errors_of

INVITATIONS = OneTime("registration", timedelta(days=14))
CHOOSING = "?choose=assignment"  # lets the first step of a launch tell that Deep Linking will follow
CANVAS = "https://canvas.instructure.com/lti/"


class ToolAddresses(NamedTuple):
    login: str
    launch: str
    choose: str
    keys: str

    @classmethod
    def of(cls, site: str) -> "ToolAddresses":
        launch = site + reverse("lti-launch")
        return cls(site + reverse("lti-login"), launch, launch + CHOOSING, site + reverse("lti-keys"))


class Registrar(DynamicRegistration):
    def __init__(self, site: str, title: str, configuration_url: str, token: str | None) -> None:
        self._site, self._title = site, title
        self._configuration_url, self._token = configuration_url, token

    def run(self) -> None:
        try:
            with explained():
                self.register()
        except (AssertionError, AttributeError, TypeError):  # the library's checks of the LMS's answers
            raise LmsError("The LMS's answer is not an LTI registration.") from None

    def get_request_session(self) -> LmsSession:
        return LmsSession()

    def get_openid_configuration_endpoint(self) -> str:
        return self._configuration_url

    def get_registration_token(self) -> Any:
        return self._token

    def get_openid_configuration(self) -> dict[str, Any]:
        """Canvas wants the token here too."""
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        with LmsSession() as session:
            response = session.get(self._configuration_url, headers=headers)
        if not response.ok:
            raise LmsError(f"The LMS answered {response.status_code} when asked for its settings.")
        return dict[str, Any](response.json().items())

    def lti_registration_data(self) -> dict[str, Any]:
        ours, name = ToolAddresses.of(self._site), f"Fairmark: {self._title}"
        choosing = {
            "type": "LtiDeepLinkingRequest",
            "target_link_uri": ours.choose,
            "label": name,
            "placements": ["assignment_selection", "link_selection"],
        }
        opening = {
            "type": "LtiResourceLinkRequest",
            "target_link_uri": ours.launch,
            "label": "Fairmark",
            "placements": ["course_navigation"],
            f"{CANVAS}course_navigation/default_enabled": False,  # the registration is for one course
        }
        return {
            "application_type": "web",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": name,
            "initiate_login_uri": ours.login,
            "redirect_uris": [ours.launch],
            "jwks_uri": ours.keys,
            "scope": " ".join(SCOPES),
            "https://purl.imsglobal.org/spec/lti-tool-configuration": {
                "domain": urlsplit(self._site).netloc,
                "target_link_uri": ours.launch,
                "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
                "custom_parameters": {"section": "$com.instructure.User.sectionNames"},
                "messages": [choosing, opening],
                f"{CANVAS}privacy_level": "public",  # by default Canvas sends no name, address or id
            },
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> None:
        audience = str(openid_configuration.get("authorization_server", ""))
        form = PlatformForm(
            {
                "issuer": openid_configuration.get("issuer"),
                "client_id": openid_registration.get("client_id"),
                "login_url": openid_configuration.get("authorization_endpoint"),
                "token_url": openid_configuration.get("token_endpoint"),
                "keys_url": openid_configuration.get("jwks_uri"),
                "audience": audience if is_safe(audience) else "",
            }
        )
        if not form.is_valid():
            raise LmsError(f"The LMS's settings cannot be used. {errors_of(form)}")
        save_platform(form.cleaned_data)
