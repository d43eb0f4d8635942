"""What an LMS says in a launch and in its roster, as checked types. It may leave out or null most of it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field

from grader.text import printable
from grader.web.models import Role

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"  # Canvas's Student View
MAX_TEXT = 200


class LmsPerson(NamedTuple):
    subject: str
    name: str
    email: str  # no LMS says that it has verified this
    institution_id: str
    role: Role | None


def course_role(roles: Iterable[str]) -> Role | None:
    """The least of someone's roles in the course. A role in the institution counts for nothing.

    Canvas calls an assistant an Instructor as well, and Moodle's roster gives short names.
    """
    names = {role.removeprefix(COURSE_ROLE).lstrip("#/") for role in roles}
    if TEST_USER in names:
        return None
    if "Learner" in names:
        return Role.STUDENT
    if "TeachingAssistant" in names or any(
        name.startswith(("Instructor#TeachingAssistant", "Instructor#Grader")) for name in names
    ):
        return Role.MARKER
    return Role.INSTRUCTOR if "Instructor" in names else None


def one_line(text: str | None) -> str:
    return " ".join(printable(text or "").split())[:MAX_TEXT]


class _NameClaims(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def as_person(self, subject: str, institution_id: str | None, roles: list[str]) -> LmsPerson:
        name = one_line(self.name) or one_line(f"{self.given_name or ''} {self.family_name or ''}")
        email = one_line(self.email)
        return LmsPerson(
            subject, name, email if "@" in email else "", _given(institution_id), course_role(roles)
        )


def _given(value: object) -> str:
    """An LMS leaves a variable that it has no value for as it was typed, such as `$Person.sourcedId`."""
    return one_line(value) if isinstance(value, str) and not value.startswith("$") else ""


class RosterRow(_NameClaims):
    user_id: str | int
    roles: list[str] = []
    status: str | None = None
    lis_person_sourcedid: str | None = None

    @property
    def person(self) -> LmsPerson:
        roles = self.roles if self.status in (None, "Active") else []
        return self.as_person(str(self.user_id), self.lis_person_sourcedid, roles)


class RosterPage(Struct):
    members: list[RosterRow]


class ContextClaim(Struct):
    id: str
    title: str | None = None
    label: str | None = None


class LisClaim(Struct):
    person_sourcedid: str | None = None


class RosterClaim(Struct):
    context_memberships_url: str | None = None


class GradesClaim(Struct):
    scope: list[str] = []
    lineitems: str | None = None
    lineitem: str | None = None


class ChoosingClaim(Struct):
    deep_link_return_url: str
    data: Any = None  # to be given back as it is


class Launch(_NameClaims, kw_only=True):
    sub: str
    roles: list[str] = field(name=f"{LTI}roles")
    message_type: str = field(name=f"{LTI}message_type")
    deployment: str = field(name=f"{LTI}deployment_id")
    context: ContextClaim | None = field(name=f"{LTI}context", default=None)
    lis: LisClaim | None = field(name=f"{LTI}lis", default=None)
    custom: Any = field(name=f"{LTI}custom", default=None)  # PHP writes an empty mapping as a list
    roster: RosterClaim | None = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default=None
    )
    grades: GradesClaim | None = field(
        name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default=None
    )
    choosing: ChoosingClaim | None = field(
        name="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings", default=None
    )

    @property
    def person(self) -> LmsPerson:
        return self.as_person(self.sub, self.lis.person_sourcedid if self.lis else None, self.roles)

    @property
    def is_choosing(self) -> bool:
        """Whether the LMS asks which assignment to link to, by Deep Linking."""
        return self.message_type == "LtiDeepLinkingRequest"

    @property
    def course_title(self) -> str:
        return one_line(self.context.title or self.context.label or self.context.id) if self.context else ""

    @property
    def assignment(self) -> str:
        return self._custom("assignment")

    @property
    def section(self) -> str:
        """Canvas gives a list of names, as JSON. Someone in several sections is put in none."""
        text = self._custom("section")
        try:
            names = msgspec.json.decode(text, type=list[str])
        except msgspec.DecodeError:
            return text
        return one_line(names[0]) if len(names) == 1 else ""

    def _custom(self, name: str) -> str:
        return _given(self.custom.get(name)) if isinstance(self.custom, dict) else ""
