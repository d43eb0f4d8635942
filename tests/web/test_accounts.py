import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import RIGHT
from tests.web.serving import PASSWORD, ROSTER, Visitor, find, text

pytestmark = pytest.mark.docker


def sign_in(site, username, password=PASSWORD, path="/sign-in/"):
    return Visitor(site).send_form(path, {"username": username, "password": password})


def is_signed_in(visitor):
    return "Sign out" in visitor.get("/account/").text


def test_no_link_is_printed_once_there_is_an_instructor(site):
    assert site.link is None


def test_signing_in_by_email_goes_on_to_our_own_pages_only(site):
    assert sign_in(site, " ADA@example.edu", path="/sign-in/?next=/account/").url == f"{site.url}/account/"
    form = {"username": "Ada01", "password": PASSWORD}
    sent = Visitor(site).send_form("/sign-in/?next=//example.invalid/", form, allow_redirects=False)
    assert sent.headers["Location"] == "/"


def test_guesses_are_throttled_even_when_made_at_once(site):
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda n: sign_in(site, "mara", f"guess {n}").status_code, range(8)))
    assert statuses == [200] * 5 + [429] * 3
    right = sign_in(site, "MARA")
    assert right.status_code == 429 and "too many tries" in right.text
    assert "Sign out" in sign_in(site, "ben02").text


def test_a_link_works_once_and_ends_the_old_password_sessions_and_tokens(site):
    token = site.cho.make_token()
    first, second = (
        find('id="link">(.*?)<', site.ines.send_form("/people/students/cho03/link/")) for _ in "12"
    )
    visitor = Visitor(site)
    assert "Welcome, Cho Min-seo" in visitor.get(first).text
    assert (
        "too common"
        in visitor.send_form(first, dict.fromkeys(("new_password1", "new_password2"), "password123")).text
    )
    visitor.join(first)
    assert [visitor.get(link).status_code for link in (first, second)] == [404, 404]
    assert not is_signed_in(site.cho)
    assert (
        Visitor(site, token=token).post("/api/assignments/toy/submit?name=toy.py", RIGHT).status_code == 401
    )


def test_secrets_are_stored_as_hashes_only(site):
    secrets = [site.ada.make_token(), site.ines.links()["eva05"].split("/")[-2], PASSWORD]
    stored = b"".join(path.read_bytes() for path in site.home.glob("gradebook.sqlite3*"))
    assert b"Eva Novak" in stored
    assert not any(secret.encode() in stored for secret in secrets)
    assert secrets[0] not in site.ada.get("/account/").text
    assert (site.home / "secret").stat().st_mode & 0o077 == 0


def test_leaving_the_roster_shuts_a_student_out(site):
    token = Visitor(site, token=site.dev.make_token())
    said = site.ines.send_form("/people/roster/", files={"file": ("r.csv", re.sub("dev04.*\n", "", ROSTER))})
    assert "lacks 1 of the roster's 5 students: dev04. They will be signed out" in text(said)
    assert is_signed_in(site.dev)
    assert "dev04 is no longer on the roster" in text(site.ines.confirm(said))
    assert not is_signed_in(site.dev)
    assert token.get("/api/receipts/1").status_code == 401


@pytest.mark.parametrize(
    ("path", "form", "files", "message"),
    [
        ("/people/roster/", {}, {"file": ("roster.csv", b"")}, "empty"),
        ("/people/roster/", {}, {"file": ("roster.csv", "colour\nred\n")}, "roster.csv"),
        ("/people/staff/", {"name": "Ada", "username": "ADA01", "role": "marker"}, None, "is taken"),
        ("/people/staff/", {"name": "A\0", "username": "a", "role": "marker"}, None, "Null characters"),
        ("/people/staff/1/disable/", {"on": "on"}, None, "Another instructor"),
        ("/class/toy/upload/", {}, {"file": ("class.zip", b"PK\3\4 cut short")}, "class.zip"),
        ("/class/toy/export/", {"format": "moodle"}, None, "its own grading worksheet"),
        ("/class/toy/students/ada01/extend/", {"until": "03/04/2099", "why": "Ill"}, None, "does not settle"),
        ("/class/toy/students/ada01/override/", {"total": "26", "version": 0, "why": "?"}, None, "0 to 25"),
    ],
)
def test_an_instructors_mistake_is_named(site, path, form, files, message):
    assert message in find('(?s)role="alert">(.*?)</p>', site.ines.send_form(path, form, files=files))
