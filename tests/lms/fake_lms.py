"""An LMS of our own, with the quirks that Canvas and Moodle document. Neither has been tried live."""

import html
import json
import re
import secrets
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlencode

import jwt
import requests

from tests.lms.loopback import Loopback, key, key_set, page, posting
from tests.web.serving import find

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = [f"{ROLE}membership#Learner"], [f"{ROLE}membership#Instructor"]
ASSISTANT = [*INSTRUCTOR, f"{ROLE}membership/Instructor#TeachingAssistant"]


@dataclass
class LmsUser:
    sub: str
    name: str = ""
    email: str = ""
    number: str = ""  # the institution's id
    roles: list = field(default_factory=lambda: LEARNER)
    section: str = ""
    status: str = "Active"


def form_of(response):
    """The address and the fields of a page's first form."""
    fields = re.findall('name="(.*?)" value="(.*?)"', response.text.partition("</form>")[0])
    return find('action="(.*?)"', response), {name: html.unescape(value) for name, value in fields}


def who_is(visitor):
    account = visitor.get("/account/", allow_redirects=False)
    return find(r"(\w+, signed in as [^<]*)<", account) if account.status_code == 200 else None


def run_sql(site, statement):
    with closing(sqlite3.connect(site.home / "gradebook.sqlite3", timeout=30)) as database, database:
        database.execute(statement)


class Lms(Loopback):
    """Courses, links and a gradebook, and how people use them. A subclass speaks the protocol."""

    client_id, deployment = "client-1", "deployment-1"

    def __init__(self):
        super().__init__()
        self.issuer = self.url
        self.courses = defaultdict(dict)  # each one's people, by subject
        self.columns = {}  # by number: a line item, and its `course`
        self.cells = {}  # by column and subject: the last score
        self.received = []  # every score that was taken
        self.links = {}  # by course and title: a content item, and its `column`
        self.hints = {}
        self.tool = {}

    def add(self, *people, course="c1"):
        self.courses[course] |= {person.sub: person for person in people}
        return people[0]

    def marks(self, label):
        """As the gradebook shows them: on the column's scale, and without the empty cells."""
        return {
            sub: round(score["scoreGiven"] / score["scoreMaximum"] * self.columns[number]["scoreMaximum"], 6)
            for (number, sub), score in list(self.cells.items())
            if number in self.columns and self.columns[number]["label"] == label
            if "scoreGiven" in score and score["gradingProgress"] == "FullyGraded"
        }

    def new_column(self, course, item):
        number = secrets.token_hex(4)
        self.columns[number] = item | {"id": self.column_url(number), "course": course}
        return number

    def column_url(self, number):
        return f"{self.url}/column/{number}"

    def keep_links(self, course, items):
        for item in items:
            column = self.new_column(course, item["lineItem"]) if "lineItem" in item else None
            self.links[course, item["title"]] = item | {"column": column}
        return page("<p>The link is added.</p>")

    def hint(self, person, course="c1", link=None, choose=False, **more):
        hint = secrets.token_hex(8)
        self.hints[hint] = {"person": person, "course": course, "link": self.links.get((course, link), {})}
        self.hints[hint] |= {"choose": choose, **more}
        return hint

    def address(self, person, framed=False, **what):
        """Where a click on a link in the LMS leads."""
        return f"{self.url}/{'frame' if framed else 'open'}/{self.hint(person, **what)}"

    def on_frame(self, request, hint):
        return page(
            f'<h1>The LMS</h1><iframe title="Tool" src="/open/{hint}" width="800" height="500"></iframe>'
        )

    def token_form(self, visitor, person, **what):
        """All of a launch but its last step."""
        response = visitor.get(self.address(person, **what))
        if not response.history:
            response = visitor.post(*form_of(response))
        return form_of(response)

    def launch(self, visitor, person, **what):
        return visitor.post(*self.token_form(visitor, person, **what))

    def connect(self, instructor, person, course="c1", section=""):
        offer = self.launch(instructor, person, course=course)
        given = {"offer": find('name="offer" value="(.*?)"', offer), "section": section}
        return instructor.send_form("/lms/courses/", given)

    def add_link(self, visitor, person, title, course="c1"):
        choices = self.launch(visitor, person, course=course, choose=True)
        answer = find(f'name="JWT" value="([^"]*)"><button aria-label="Add {title}"', choices)
        assert "is added" in visitor.post(find('action="(.*?)"', choices), {"JWT": answer}).text


class FakeLms(Lms):
    def __init__(self, flavour):
        super().__init__()
        self.is_canvas = flavour == "canvas"
        self.key_name = flavour
        self.client_id = secrets.token_hex(6)
        if self.is_canvas:
            self.issuer = "https://canvas.instructure.com"  # a name only, which all schools share
        self.scopes = [
            f"{GRADES}scope/score",
            f"{GRADES}scope/lineitem",
            f"{ROSTER}scope/contextmembership.readonly",
        ]
        self.tokens, self.assertions = {}, set()
        self.answer_scores = None  # a function of a score, whose answer replaces ours unless it is False
        self.attempts = defaultdict(int)  # that Canvas has counted against each student

    def register(self, instructor):
        link = find('id="link">(.*?)<', instructor.send_form("/lms/invite/"))
        return instructor.get(self.registration_address(link))

    def registration_address(self, link):
        return f"{link}?" + urlencode(
            {"openid_configuration": f"{self.url}/settings", "registration_token": "t0"}
        )

    def on_settings(self, request):
        if self.is_canvas and request.headers["Authorization"] != "Bearer t0":
            return 401, {}
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.url}/auth",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/registration",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {},
        }

    def on_registration(self, request):
        assert request.headers["Authorization"] == "Bearer t0"
        self.tool = request.json
        return self.tool | {"client_id": self.client_id}

    def on_keys(self, request):
        return key_set(self.key_name)

    def _from_tool(self, token, audience):
        keys = jwt.PyJWKSet.from_dict(self.tool_keys())
        signer = keys[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, signer, ["RS256"], audience=audience, issuer=self.client_id)

    def tool_keys(self):
        if "keys" not in self.tool:
            self.tool["keys"] = requests.get(self.tool["jwks_uri"], timeout=60).json()
        return self.tool["keys"]

    # Launches

    def on_open(self, request, hint):
        about = self.hints[hint]
        message = self.tool[TOOL]["messages"][0] if about["choose"] else self.tool[TOOL]
        fields = {"iss": self.issuer, "client_id": self.client_id, "login_hint": about["person"].sub}
        fields |= {"lti_message_hint": hint, "target_link_uri": message["target_link_uri"]}
        return posting(self.tool["initiate_login_uri"], fields)

    def on_auth(self, request):
        asked = request.query
        assert asked["redirect_uri"] in self.tool["redirect_uris"] and asked["client_id"] == self.client_id
        assert (asked["response_type"], asked["response_mode"]) == ("id_token", "form_post")
        about = self.hints.pop(asked["lti_message_hint"])  # Moodle's works once
        claims = self._claims(about) | {"nonce": asked["nonce"]} | about.get("claims", {})
        claims = {name: value for name, value in claims.items() if value is not ...}
        secret, algorithm = about.get("signed", (key(self.key_name), "RS256"))
        token = jwt.encode(claims, secret, algorithm, {"kid": self.key_name})
        return posting(asked["redirect_uri"], {"id_token": token, "state": asked["state"]})

    def _claims(self, about):
        person, course, link = about["person"], about["course"], about["link"]
        custom = dict(link.get("custom", {}))
        if self.is_canvas:
            assert self.tool[TOOL]["custom_parameters"] == {"section": "$com.instructure.User.sectionNames"}
            custom["section"] = (
                json.dumps([person.section]) if person.section else "$com.instructure.User.sectionNames"
            )
        grades = {
            "scope": [s for s in self.scopes if s.startswith(GRADES)],
            "lineitems": f"{self.url}/columns/{course}",
        }
        if link.get("column"):
            grades["lineitem"] = self.column_url(link["column"])
        claims = {
            "iss": self.issuer,
            "aud": self.client_id,
            "sub": person.sub,
            "iat": int(time.time()),
            "exp": int(time.time()) + 300,
            "name": person.name or ...,
            "email": person.email or ...,
            f"{LTI}version": "1.3.0",
            f"{LTI}message_type": "LtiDeepLinkingRequest" if about["choose"] else "LtiResourceLinkRequest",
            f"{LTI}deployment_id": self.deployment,
            f"{LTI}roles": person.roles,
            f"{LTI}context": {"id": course, "title": f"Course {course}"},
            f"{LTI}lis": {"person_sourcedid": person.number or None},
            f"{LTI}custom": custom or [],
            f"{GRADES}claim/endpoint": grades,
            f"{ROSTER}claim/namesroleservice": {"context_memberships_url": f"{self.url}/members/{course}"},
        }
        if not about["choose"]:
            return claims | {f"{LTI}resource_link": {"id": "link-1"}}
        choosing = {"accept_types": ["ltiResourceLink"], "accept_presentation_document_targets": ["window"]}
        choosing |= {"deep_link_return_url": f"{self.url}/chosen/{course}", "data": "opaque"}
        return claims | {f"{DEEP}deep_linking_settings": choosing}

    def on_chosen(self, request, course):
        answer = self._from_tool(request.form["JWT"], self.issuer)
        assert (answer[f"{DEEP}data"], answer[f"{LTI}deployment_id"]) == ("opaque", self.deployment)
        return self.keep_links(course, answer[f"{DEEP}content_items"])

    # Services

    def on_token(self, request):
        claims = self._from_tool(request.form["client_assertion"], f"{self.url}/token")
        assert claims["sub"] == self.client_id and claims["jti"] not in self.assertions
        self.assertions.add(claims["jti"])
        token = f"access-{secrets.token_hex(8)}"
        self.tokens[token] = set(request.form["scope"].split()) & set(self.scopes)  # Moodle says nothing
        return {"access_token": token, "expires_in": 3600}

    def _may(self, request, *scopes):
        granted = self.tokens.get(request.headers["Authorization"].removeprefix("Bearer "), ())
        return any(scope.rpartition("/")[2] in scopes for scope in granted)

    def _paged(self, request, rows):
        """Canvas gives 50 at a time, under a link whose case matters. Moodle gives all."""
        start = int(request.query.get("From", 0))
        if not self.is_canvas or len(rows) <= start + 50:
            return rows[start:], {}
        links = f'<{self.url}{request.path}>; rel="first",<{self.url}{request.path}?From={start + 50}>; '
        return rows[start : start + 50], {"Link": links + ('rel="next"' if start else "rel=next")}

    def on_members(self, request, course):
        if not self._may(request, "contextmembership.readonly"):
            return 401, {}
        rows = [
            {"user_id": p.sub, "name": p.name, "email": p.email, "lis_person_sourcedid": p.number}
            | {"roles": p.roles if self.is_canvas else [role.rpartition("#")[2] for role in p.roles]}
            | {"status": p.status}
            for p in self.courses[course].values()
        ]
        rows, headers = self._paged(request, rows)
        return 200, {"members": rows}, headers

    def column_url(self, number):
        return super().column_url(number) + ("" if self.is_canvas else "?type_id=7")

    def on_columns(self, request, course):
        if request.method == "POST" and self._may(request, "lineitem"):
            return 201, self.columns[self.new_column(course, request.json)]
        if request.method == "GET" and self._may(request, "lineitem", "lineitem.readonly"):
            return 200, *self._paged(request, [c for c in self.columns.values() if c["course"] == course])
        return 401, {}

    def on_column(self, request, number, ending):
        assert ending == "scores" and (self.is_canvas or request.query == {"type_id": "7"})
        assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        if not self._may(request, "score"):
            return 401, {}
        if self.answer_scores and (answer := self.answer_scores(number, request.json)) is not False:
            return answer
        return self.take(number, request.json)

    def take(self, number, score):
        if number not in self.columns:
            return 404, {}
        person = self.courses[self.columns[number]["course"]].get(score["userId"])
        if not person or person.roles != LEARNER:
            return 422 if self.is_canvas else 400, {"errors": "User not found in course or is not a student"}
        stamps = [
            datetime.fromisoformat(s["timestamp"]).timestamp()
            for s in (score, self.cells.get((number, person.sub)))
            if s
        ]
        if stamps[1:] and self.is_canvas and stamps[0] < stamps[1]:
            return 400, {"errors": "Provided timestamp is before last updated timestamp"}
        if stamps[1:] and not self.is_canvas and int(stamps[0]) <= int(stamps[1]):
            return 409, ""
        self.attempts[person.sub] += score.get("https://canvas.instructure.com/lti/submission", {}).get(
            "new_submission", True
        )
        self.cells[number, person.sub] = score
        self.received.append(score)
        return 200, {"resultUrl": "..."} if self.is_canvas else ""
