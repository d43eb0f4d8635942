"""An LMS whose side of the protocol is lti1p3platform's. Only its storage and routing are ours."""

from datetime import datetime

from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from tests.lms.fake_lms import LTI, Lms
from tests.lms.loopback import pems, posting
from tests.web.serving import find


class Settings(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class PeerRequest(Request):
    def build_metadata(self, request):
        given = {"get_data": request.query, "form_data": request.form, "json": request.json}
        return given | {"method": request.method, "headers": request.headers, "path": request.path}


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return 302, "", {"Location": url}


class Message(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return posting(launch_data.pop("launch_url"), launch_data)


class Members(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context(id=self.course, label=self.course, title=self.course)

    def get_member_data_page(self):
        rows = [
            {
                "user_id": p.sub,
                "roles": p.roles,
                "name": p.name,
                "email": p.email,
                "lis_person_sourcedid": p.number,
            }
            for p in self.lms.courses[self.course].values()
        ]
        return {"content": rows, "has_next": False}


class Gradebook(AssignmentsGradesService):
    find_lineitem = update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self):
        return {
            "content": [c for c in self.lms.columns.values() if c["course"] == self.course],
            "has_next": False,
        }

    def create_lineitem(self, creation_data):
        return self.lms.columns[self.lms.new_column(self.course, creation_data)]

    def update_score(self, line_item_id, score):
        cell = (line_item_id, score["userId"])
        if score["userId"] not in self.lms.courses[self.course]:
            return UpdateScoreStatus.NOTAPPLIED
        times = [datetime.fromisoformat(s["timestamp"]) for s in (self.lms.cells.get(cell), score) if s]
        if times != sorted(times):
            return UpdateScoreStatus.OLD_TIMESTAMP
        self.lms.cells[cell] = score
        self.lms.received.append(score)
        return UpdateScoreStatus.SUCCESS


class PeerLms(Lms):
    def __init__(self):
        super().__init__()
        private, public = pems("peer")
        self.registration = Registration().set_iss(self.issuer).set_client_id(self.client_id)
        self.registration.set_deployment_id(self.deployment)
        self.registration.set_platform_private_key(private).set_platform_public_key(public)

    @property
    def settings(self):
        return Settings(registration=self.registration)

    @property
    def own_settings(self):
        urls = {
            "login_url": f"{self.url}/auth",
            "token_url": f"{self.url}/token",
            "keys_url": f"{self.url}/keys",
        }
        return {"issuer": self.issuer, "client_id": self.client_id} | urls

    def set_up_tool(self, launch, login, choose, keys):
        self.registration.set_launch_url(launch).set_oidc_login_url(login)
        self.registration.set_deeplink_launch_url(choose).set_tool_key_set_url(keys)

    def register(self, instructor):
        """By hand: each side is given what the other's page shows."""
        shown = instructor.send_form("/lms/register/", self.own_settings)
        labels = ("Tool URL", "Login initiation URL", "Deep Linking URL", "Public keyset URL")
        self.set_up_tool(*(find(f"<dt>{label}[^<]*</dt><dd><code>(.*?)<", shown) for label in labels))
        return shown

    def on_keys(self, request):
        return self.settings.get_jwks()

    def on_token(self, request):
        return self.settings.get_access_token(request.form)

    def on_open(self, request, hint):
        login = Login(None, self.settings)
        login.set_lti_message_hint(hint)
        if self.hints[hint]["choose"]:
            login.set_deeplinking_launch_url()
        return login.initiate_login(self.hints[hint]["person"].sub)

    def on_auth(self, request):
        about = self.hints.pop(request.query["lti_message_hint"])
        person, course, link = about["person"], about["course"], about["link"]
        message = Message(PeerRequest(request), self.settings)
        message.set_user_data(person.sub, person.roles, person.name, person.email)
        message.set_extra_claims({f"{LTI}lis": {"person_sourcedid": person.number}})
        message.set_launch_context_claim(course, context_title=f"Course {course}")
        message.set_nrps(f"{self.url}/members/{course}")
        message.set_ags(
            f"{self.url}/columns/{course}", link.get("column") and self.column_url(link["column"])
        )
        if about["choose"]:
            message.set_dl(f"{self.url}/chosen/{course}")
        else:
            message.set_resource_link_claim(link.get("title", "course"))
            message.set_custom_parameters_claim(link.get("custom", {}))
        return message.lti_launch()

    def on_chosen(self, request, course):
        return self.keep_links(course, self.settings.validate_deeplinking_resp(request.form))

    def _serve(self, kind, request, course, handler, **arguments):
        service = kind(PeerRequest(request), self.settings, self.url + request.path)
        service.lms, service.course = self, course
        response = service.handle_resp(getattr(service, handler), **arguments)
        result = response.result or {"message": response.message}
        return response.code, result.get("content", result), {"Content-Type": response.media_type}

    def on_members(self, request, course):
        return self._serve(Members, request, course, "handle_get_members")

    def on_columns(self, request, course):
        handler = "handle_create_lineitem" if request.method == "POST" else "handle_get_lineitems"
        return self._serve(Gradebook, request, course, handler)

    def on_column(self, request, number, ending):
        assert ending == "scores"
        course = self.columns[number]["course"]
        return self._serve(Gradebook, request, course, "handle_update_score", line_item_id=number)
