"""An LMS course's roster (Names and Roles) and gradebook (Assignment and Grade Services)."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

import msgspec
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade as LtiGrade
from pylti1p3.lineitem import LineItem
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse
from requests.utils import parse_header_links

from grader.lms.claims import LmsPerson, RosterPage
from grader.lms.lti.calls import LmsError, LmsSession, explained
from grader.lms.lti.keys import registration_of
from grader.lms.models import LmsCourse, Platform

READ_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SEND_SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
MAKE_COLUMNS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_COLUMNS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
SCOPES = [READ_ROSTER, SEND_SCORES, MAKE_COLUMNS, READ_COLUMNS]
TAG = "fairmark:"  # and the assignment's name
MAX_PAGES = 1000
_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}  # each with the time at which it runs out


class LmsScore(NamedTuple):
    given: Decimal
    out_of: Decimal
    submitted: datetime | None

    def __str__(self) -> str:
        return f"{self.given}/{self.out_of}"


class _ListedColumn(msgspec.Struct):
    id: str
    tag: str | None = None


def line_item(assignment: str, title: str, out_of: Fraction) -> LineItem:
    tag = TAG + assignment
    return LineItem().set_label(title).set_score_maximum(float(out_of)).set_tag(tag).set_resource_id(tag)


class _Connector(ServiceConnector):
    """Keeps each registration's tokens apart, renews one that is refused, and reads any Link header."""

    def __init__(self, platform: Platform) -> None:
        super().__init__(registration_of(platform), LmsSession())
        self._client = (platform.token_url, platform.client_id)

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, until = _tokens.get((*self._client, scope_key), ("", 0))
        return token if time.time() < until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        _tokens[*self._client, scope_key] = (access_token, time.time() + 0.9 * float(expires_in or 300))

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return super().get_access_token(scopes)
        except LtiServiceException as error:  # its body is left out, as it may quote our signed request
            raise LmsError(
                f"The LMS gave no access token: it answered {error.response.status_code}. "
                "If this lasts, check that the tool is switched on there, and that it can reach this site."
            ) from None
        except (KeyError, TypeError, ValueError):
            raise LmsError("The LMS's answer held no access token.") from None

    def make_service_request(
        self, scopes: Sequence[str], url: str, **options: Any
    ) -> TServiceConnectorResponse:
        options["case_insensitive_headers"] = True
        try:
            response = super().make_service_request(scopes, url, **options)
        except LtiServiceException as error:
            if error.response.status_code != 401:
                raise
            _tokens.pop((*self._client, self._scope_key(scopes)), None)
            response = super().make_service_request(scopes, url, **options)
        # The library misses `rel=next` without quotes, and would take the first page for the whole class.
        links = parse_header_links(response["headers"].get("link", ""))
        onward = [link["url"] for link in links if link.get("rel", "").lower() == "next"]
        response["next_page_url"] = urljoin(url, onward[0]) if onward else None
        return response

    def pages(self, scopes: Sequence[str], url: str, accept: str) -> Iterator[object]:
        for count, page in enumerate(self.get_paginated_data(scopes, url, accept=accept), 1):
            onward = page["next_page_url"]
            if onward and (count == MAX_PAGES or urlsplit(onward).hostname != urlsplit(url).hostname):
                raise LmsError(f"The LMS's list goes on at another host, or has over {MAX_PAGES:,} pages.")
            yield page["body"]


class LmsClient:
    """Every method may raise LmsError."""

    def __init__(self, course: LmsCourse) -> None:
        self._course, self._connector = course, _Connector(course.platform)
        self._scopes = [scope for scope in SCOPES if scope in course.scopes]
        endpoint: Any = {"scope": self._scopes, "lineitems": course.columns_url}
        self._gradebook = AssignmentsGradesService(self._connector, endpoint)

    def people(self) -> list[LmsPerson]:
        if not self._course.members_url:
            raise LmsError(
                "The LMS does not share its roster, so students are added as they arrive. To share it, "
                "switch on Names and Roles in the tool's settings there, and open Fairmark from the course."
            )
        accept = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        with explained():
            pages = self._connector.pages([READ_ROSTER], self._course.members_url, accept)
            return [row.person for page in pages for row in msgspec.convert(page, RosterPage).members]

    @property
    def can_list_columns(self) -> bool:
        return bool(self._course.columns_url) and self._gradebook.can_read_lineitem()

    @property
    def can_make_columns(self) -> bool:
        return bool(self._course.columns_url) and self._gradebook.can_create_lineitem()

    def columns(self) -> dict[str, str]:
        """The address of each of this tool's columns, with the assignment that its tag names, if any."""
        accept = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        found = {}
        with explained():
            for page in self._connector.pages(self._scopes, self._course.columns_url, accept):
                for column in msgspec.convert(page, list[_ListedColumn]):
                    tag = column.tag or ""
                    found[column.id] = tag.removeprefix(TAG) if tag.startswith(TAG) else ""
        return found

    def make_column(self, assignment: str, title: str, out_of: Fraction) -> str:
        with explained():
            made = self._gradebook.create_lineitem(line_item(assignment, title, out_of))
            return msgspec.convert(made.get_id(), str)

    def send(self, column_url: str, subject: str, score: LmsScore | None, stamp: datetime) -> None:
        """No score empties the cell. There is no comment, since Canvas would add it anew each time."""
        if SEND_SCORES not in self._scopes:
            raise LmsError(
                "The LMS does not let Fairmark send marks. Switch on Assignment and Grade Services in the "
                "tool's settings there, and open Fairmark from the course."
            )
        grade = LtiGrade().set_user_id(subject).set_timestamp(stamp.isoformat(timespec="milliseconds"))
        grade.set_activity_progress("Completed")
        grade.set_grading_progress("FullyGraded" if score else "PendingManual")
        # Otherwise Canvas counts each score as a new attempt, handed in at this moment.
        for_canvas: dict[str, object] = {"new_submission": False}
        if score:
            grade.set_score_given(float(score.given)).set_score_maximum(float(score.out_of))
        if score and score.submitted:
            for_canvas["submitted_at"] = submitted = score.submitted.isoformat(timespec="milliseconds")
            grade.set_submitted_at(submitted)
        grade.set_extra_claims({"https://canvas.instructure.com/lti/submission": for_canvas})
        with explained():
            self._gradebook.put_grade(grade, LineItem().set_id(column_url))
