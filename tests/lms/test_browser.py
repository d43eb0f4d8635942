"""Both ways in, in Chromium, against implementations that are not ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.lms import peer_provider
from tests.lms.fake_lms import INSTRUCTOR, FakeLms, LmsUser
from tests.lms.loopback import page
from tests.lms.peer_lms import PeerLms
from tests.support import ROOT, WRONG
from tests.web.serving import PASSWORD, ROSTER, find, until

pytestmark = [pytest.mark.browser, pytest.mark.docker]


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    command = [sys.executable, "-m", peer_provider.__name__, tmp_path_factory.mktemp("provider")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        yield process
        process.terminate()


@pytest.fixture(scope="module")
def site(start, provider):
    settings = {
        "FAIRMARK_OIDC_ISSUER": provider.stdout.readline().strip(),
        "FAIRMARK_OIDC_CLIENT_ID": peer_provider.CLIENT_ID,
        "FAIRMARK_OIDC_CLIENT_SECRET": peer_provider.CLIENT_SECRET,
        "FAIRMARK_OIDC_NAME": "Example University",
    }
    with start(env=settings) as server:
        print(f"{server.url}/oidc/callback/", file=provider.stdin, flush=True)
        assert provider.stdout.readline() == "ready\n"
        server.ines.send_form("/people/roster/", files={"file": ("roster.csv", ROSTER)})
        yield server


@pytest.fixture(scope="module")
def new_page(site):
    """Each page is another person's, in a browser that gives frames no cookies."""
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        options = {
            "executable_path": shutil.which("chromium"),
            "args": ["--test-third-party-cookie-phaseout"],
        }
        browser = playwright.chromium.launch(**options)
        yield lambda: browser.new_context(base_url=site.url).new_page()


def look(page, name):
    """Check a page or a frame with axe. With FAIRMARK_SCREENSHOTS, keep a picture in that folder."""
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
    if folder := os.environ.get("FAIRMARK_SCREENSHOTS"):
        getattr(page, "page", page).screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def test_from_registration_to_a_mark_in_the_lms(site, new_page):
    ines, ben = new_page(), new_page()
    with PeerLms() as lms:
        teacher = lms.add(LmsUser("t1", "Ines Duarte", roles=INSTRUCTOR))
        student = lms.add(
            LmsUser("s1", "Ben Lindqvist", "ben@example.edu"), LmsUser("s2", "Zoë O'Neil", number="z26")
        )

        ines.goto("/lms/")
        ines.locator("[name=username]").fill("ines")
        ines.locator("[name=password]").fill(PASSWORD)
        ines.keyboard.press("Enter")
        ines.get_by_text("Or register by hand").click()
        look(ines, "registering")
        lms.set_up_tool(*ines.locator("dd code").all_inner_texts())
        for name, value in lms.own_settings.items():
            ines.locator(f"[name={name}]").fill(value)
        ines.get_by_role("button", name="Register", exact=True).click()
        expect(ines.get_by_text("The LMS is registered")).to_be_visible()

        ines.goto(lms.address(teacher))
        expect(ines.get_by_role("heading", name="Connect Course c1?")).to_be_visible()
        look(ines, "connecting")
        ines.get_by_role("button", name="Connect").click()
        expect(ines.get_by_text("The LMS lists 2 students")).to_be_visible()
        look(ines, "confirming")

        ben.goto(lms.address(student))
        expect(ben.get_by_text("must first confirm")).to_be_visible()
        look(ben, "refused")
        ines.get_by_role("button", name="Confirm").click()
        expect(ines.get_by_text("Confirmed 1 student")).to_be_visible()

        ines.goto(lms.address(teacher, framed=True, choose=True))
        expect(ines.frame_locator("iframe").get_by_text("out of 25")).to_be_visible()
        look(ines.frames[1], "choosing")
        ines.frame_locator("iframe").get_by_role("button", name="Add Toy").click()
        expect(ines.frame_locator("iframe").get_by_text("The link is added")).to_be_visible()

        ben.goto(lms.address(student, framed=True, link="Toy"))
        button = ben.frame_locator("iframe").get_by_role("link", name="Open Fairmark")
        expect(button).to_be_visible()
        look(ben.frames[1], "new-window")
        with ben.context.expect_page() as opened:
            button.click()
        window = opened.value
        window.wait_for_url(f"{site.url}/assignments/toy/")
        window.locator("[type=file]").set_input_files(
            {"name": "toy.py", "mimeType": "text/plain", "buffer": WRONG.encode()}
        )
        window.locator("form:has([type=file]) button").click()
        window.wait_for_url("**/receipts/**")
        site.settle()

        marks = {"q1.idea-marks": "2", "q1.cost-marks": "1.5", "q1.idea-version": "0", "q1.cost-version": "0"}
        site.ines.send_form(site.ines.marking_page("Ben Lindqvist"), marks)
        site.ines.send_form("/class/toy/set/published/", {"on": "on", "confirmed": "on"})
        until(lambda: lms.marks("Toy") == {"s1": 18.5})

        del lms.courses["c1"]["s2"]
        site.ines.send_form(
            "/class/toy/students/z26/override/", {"total": "4", "version": "0", "why": "By hand"}
        )
        until(lambda: "answered 403" in site.ines.get("/lms/").text)
        ines.goto("/lms/")
        look(ines, "marks")


def test_registration_in_the_lms_s_frame_tells_it_to_close(site, new_page):
    with FakeLms("moodle") as lms:
        link = find('id="link">(.*?)<', site.ines.send_form("/lms/invite/"))
        script = "addEventListener('message', event => document.title = event.data.subject)"
        frame = f'<iframe title="Tool" src="{lms.registration_address(link)}" width="800"></iframe>'
        lms.on_admin = lambda request: page(f"<script>{script}</script>{frame}")
        admin = new_page()
        admin.goto(f"{lms.url}/admin")
        expect(admin).to_have_title("org.imsglobal.lti.close")
        look(admin.frames[1], "registered")


@pytest.mark.parametrize(
    ("username", "shown"),
    [
        ("ada", "signed in as ada01"),
        ("unverified", "is verified"),
        ("outsider", "not on this course's roster"),
    ],
)
def test_signing_in_at_the_institution(site, new_page, username, shown):
    visitor = new_page()
    visitor.goto("/account/")
    visitor.get_by_role("link", name="Sign in with Example University").click()
    visitor.wait_for_url("**/accounts/login/**")
    visitor.locator("[name=username]").fill(username)
    visitor.locator("[name=password]").fill(peer_provider.PASSWORD)
    visitor.get_by_role("button", name="Log in").click()
    expect(visitor.get_by_text(shown)).to_be_visible()
    look(visitor, f"oidc-{username}")
