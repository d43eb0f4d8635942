"""Sign-in by OpenID Connect, against a provider of our own that says whatever a test wants."""

import base64
import hashlib
import secrets
import time
from urllib.parse import urlencode

import jwt
import pytest

from grader.errors import FairmarkError
from grader.lms.oidc_settings import read_settings
from tests.lms.fake_lms import who_is
from tests.lms.loopback import Loopback, key, key_set
from tests.support import fairmark, write
from tests.web.serving import COURSE, ROSTER, Visitor, text

SECRET = "an-invented-client-secret"
SETTINGS = {"ISSUER": "https://login.invalid", "CLIENT_ID": "fairmark", "CLIENT_SECRET": SECRET}
MORE = "kit06,Kit Lee,kit@example.edu\ntwin1,Twin One,twins@example.edu\ntwin2,Twin Two,twins@example.edu\n"


class FakeProvider(Loopback):
    claims, user_info, signer = None, None, "provider"

    def on_well_known(self, request, name):
        endpoints = {
            f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "userinfo")
        }
        return {"issuer": self.url, "jwks_uri": f"{self.url}/keys"} | endpoints

    def on_keys(self, request):
        return key_set("provider")

    def on_authorization(self, request):
        self.asked = request.query
        back = urlencode({"code": secrets.token_hex(8), "state": request.query["state"]})
        return 302, "", {"Location": f"{request.query['redirect_uri']}?{back}"}

    def on_token(self, request):
        proof = base64.urlsafe_b64encode(hashlib.sha256(request.form["code_verifier"].encode()).digest())
        assert proof.decode().rstrip("=") == self.asked["code_challenge"]
        now = int(time.time())
        claims = {
            "iss": self.url,
            "aud": "fairmark",
            "iat": now,
            "exp": now + 60,
            "nonce": self.asked["nonce"],
        }
        signed = (key(self.signer), "RS256") if self.signer else (None, "none")
        token = jwt.encode(claims | self.claims, *signed, {"kid": "provider"})
        return {"access_token": "access", "token_type": "Bearer", "id_token": token}

    def on_userinfo(self, request):
        return {"sub": self.claims["sub"]} | self.user_info


def environment(settings):
    return {f"FAIRMARK_OIDC_{name}": value for name, value in settings.items()}


@pytest.fixture(scope="module")
def site(start):
    with FakeProvider() as provider:
        settings = SETTINGS | {"ISSUER": provider.url, "ID_CLAIM": "student_number"}
        with start(env=environment(settings)) as server:
            server.provider = provider
            server.ines.send_form("/people/roster/", files={"file": ("roster.csv", ROSTER + MORE)})
            yield server
        assert SECRET not in (server.course / "log").read_text()


def signed_in(site, claims, user_info=None, signer="provider", path="/oidc/"):
    site.provider.claims, site.provider.user_info, site.provider.signer = claims, user_info or {}, signer
    visitor = Visitor(site)
    page = visitor.get(path)
    assert SECRET not in page.text
    return who_is(visitor), page


def verified(sub, email):
    return {"sub": sub, "email": email, "email_verified": True}


@pytest.mark.docker
class TestSigningIn:
    def test_a_verified_address_links_once_and_then_only_the_subject_counts(self, site):
        assert signed_in(site, verified("a", "Ada@Example.edu"))[0] == "Student, signed in as ada01"
        assert signed_in(site, verified("a", "ben@example.edu"))[0] == "Student, signed in as ada01"
        account, page = signed_in(site, verified("a later owner", "ada@example.edu"))
        assert account is None and "linked to someone else" in text(page)

    def test_the_address_may_come_from_the_user_info_and_the_id_from_a_claim(self, site):
        assert (
            signed_in(site, {"sub": "c"}, verified("c", "cho@example.edu"))[0]
            == "Student, signed in as cho03"
        )
        assert signed_in(site, {"sub": "d", "student_number": "dev04"})[0] == "Student, signed in as dev04"

    def test_staff_are_found_by_their_address(self, site):
        noor = {"name": "Noor", "username": "noor", "role": "instructor", "email": "noor@example.edu"}
        site.ines.send_form("/people/staff/", noor)
        assert signed_in(site, verified("n", "noor@example.edu"))[0] == "Instructor, signed in as noor"

    def test_staff_whose_user_name_is_their_address_get_in_until_disabled(self, site):
        site.ines.add_staff("mara@example.edu")
        assert (
            signed_in(site, verified("m", "mara@example.edu"))[0] == "Marker, signed in as mara@example.edu"
        )
        [(account,)] = site.rows("SELECT id FROM web_account WHERE role = 'marker'")
        site.ines.send_form(f"/people/staff/{account}/disable/", {"on": "on"})
        assert signed_in(site, verified("m", "mara@example.edu"))[0] is None

    @pytest.mark.parametrize(
        ("claims", "user_info", "message"),
        [
            ({"email": "ben@example.edu"}, {}, "verified"),
            ({"email": "ben@example.edu", "email_verified": False}, {}, "verified"),
            ({"email": "ben@example.edu", "email_verified": "false"}, {}, "verified"),
            (
                {"email": "ben@example.edu"},
                verified("x", "mallory@example.edu"),
                "not on this course's roster",
            ),
            ({"preferred_username": "ben02", "name": "Ben Lindqvist"}, {}, "verified"),
            ({}, verified("another", "ben@example.edu"), "failed"),
            (verified("x", "zed@example.edu"), {}, "not on this course's roster"),
            (verified("x", "\N{KELVIN SIGN}it@example.edu"), {}, "not on this course's roster"),
            (verified("x", "ines"), {}, "not on this course's roster"),
            (verified("x", "twins@example.edu"), {}, "Two people"),
        ],
    )
    def test_nobody_else_gets_in(self, site, claims, user_info, message):
        account, page = signed_in(site, {"sub": "x"} | claims, user_info)
        assert account is None and message in text(page)
        assert site.rows("SELECT id FROM lms_identity WHERE subject = 'x'") == []

    @pytest.mark.parametrize(
        ("claims", "signer"),
        [
            ({"exp": 1_000_000_000}, "provider"),
            ({"aud": "another"}, "provider"),
            ({"iss": "http://localhost:1"}, "provider"),
            ({"nonce": "another"}, "provider"),
            ({}, "a stranger's"),
            ({}, None),
        ],
    )
    def test_a_bad_token_signs_nobody_in(self, site, claims, signer):
        account, page = signed_in(site, verified("b", "ben@example.edu") | claims, signer=signer)
        assert account is None and "The sign-in failed" in text(page)

    def test_an_answer_works_once_and_only_in_the_browser_that_asked(self, site):
        site.provider.claims, site.provider.signer = verified("b", "ben@example.edu"), "provider"
        ben, other = Visitor(site), Visitor(site)
        provider = ben.get("/oidc/", allow_redirects=False).headers["Location"]
        back = ben.get(provider, allow_redirects=False).headers["Location"]
        thief = Visitor(site, ben.cookies)
        assert "has been used" in text(other.get(back)) and who_is(other) is None
        ben.get(back)
        assert who_is(ben) == "Student, signed in as ben02"
        assert "has been used" in text(thief.get(back)) and who_is(thief) is None

    def test_it_leads_on_to_our_own_pages_only(self, site):
        kit = verified("k", "kit@example.edu")
        assert signed_in(site, kit, path="/oidc/?next=/account/")[1].url == f"{site.url}/account/"
        assert signed_in(site, kit, path="/oidc/?next=//localhost:1/")[1].url == f"{site.url}/"

    def test_leaving_the_roster_shuts_the_door(self, site):
        assert signed_in(site, verified("e", "eva@example.edu"))[0]
        without = (ROSTER + MORE).replace("eva05,Eva Novak,eva@example.edu\n", "")
        site.ines.send_form("/people/roster/", {"confirmed": "on"}, files={"file": ("roster.csv", without)})
        assert signed_in(site, verified("e", "eva@example.edu"))[0] is None


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"CLIENT_SECRET": " "}, "CLIENT_SECRET"),
        ({"ISSUER": "http://login.invalid"}, "ISSUER"),
        ({"ISSUER": "https://login.invalid/.well-known/openid-configuration"}, "ISSUER"),
        ({"ID_CLAIM": "email"}, "ID_CLAIM"),
        ({"SCOPES": "email"}, "SCOPES"),
        ({"SECRET": SECRET}, "SECRET"),
    ],
)
def test_a_wrong_setting_is_named(change, named):
    with pytest.raises(FairmarkError, match=f"FAIRMARK_OIDC_{named}") as raised:
        read_settings(environment(SETTINGS | change))
    assert SECRET not in str(raised.value)


@pytest.mark.docker
def test_a_wrong_setting_stops_the_start(tmp_path):
    env = environment({"CLIENT_ID": "fairmark"}) | {"FAIRMARK_HOME": str(tmp_path / "home")}
    done = fairmark("serve", "--port=0", "--jobs=1", cwd=write(tmp_path, COURSE), env=env)
    assert done.returncode == 2 and "FAIRMARK_OIDC_ISSUER" in done.stderr and "Serving" not in done.stdout
