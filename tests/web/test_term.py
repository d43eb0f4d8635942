"""Groups, late days, sections, opening times, caps and the course's gradebook, as people use them.

The tests run in order, on one site. The last has a browser look at every kind of page.
"""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.support import RIGHT, WRONG
from tests.web.serving import COURSE, PASSWORD, Visitor, find, text

pytestmark = pytest.mark.docker
DUE = f"{datetime.now(UTC) - timedelta(hours=30):%Y-%m-%d %H:%M}"
TOY = "/assignments/toy/"
FILES = {
    "course.yaml": "title: Toy course\ntimezone: UTC\nlate_days: 1\n",
    "reference/toy/assignment.yaml": f"""
        title: Toy
        files: [toy.py]
        limits: {{cpu_seconds: 1, memory_mb: 128}}
        policy:
          due: {DUE}
          due_by_section: {{Evening: 2099-01-15 17:00}}
          penalty_percent: 10
          group_size: 2
          max_attempts: 2
        questions: [{{id: q1, title: The checker, marks: 20}}]
        """,
    "reference/later/assignment.yaml": COURSE["reference/later/assignment.yaml"]
    + "policy: {opens: 2098-01-01 09:00}\n",
    "reference/later/later.py": "def soon():\n    # BEGIN SOLUTION\n    return 6 * 7\n    # END SOLUTION\n",
}


@pytest.fixture(scope="module")
def site(start):
    with start(files=FILES) as server:
        yield server


def group(student, step, partner=""):
    return student.send_form(f"{TOY}group/{step}/", {"partner": partner})


def for_student(site, student, step, **form):
    return text(site.ines.send_form(f"/class/toy/students/{student}/{step}/", form | {"why": "Agreed"}))


def test_an_assignment_shows_nothing_before_it_opens(site):
    assert "is released" in text(site.ines.send_form("/class/later/release/"))[:400]
    assert "Opens 1 Jan 2098, 09:00 UTC" in text(site.ada.get("/"))
    token = Visitor(site, token=site.ada.make_token())
    for refused in (
        site.ada.get("/assignments/later/"),
        site.ada.get("/assignments/later/handout.zip"),
        token.post("/api/assignments/later/submit?name=later.py", "1"),
    ):
        assert refused.status_code == 403 and "opens on 1 Jan 2098" in refused.text


def test_the_late_rule_is_stated_before_it_bites_and_a_section_has_its_own_deadline(site):
    site.ines.send_form("/people/section/", {"student": "dev@example.edu", "section": "Evening"})
    page = text(site.dev.get(TOY))
    assert "Due 15 Jan 2099, 17:00 UTC" in page and "has passed" not in page
    assert "You have 1 of your 1 late day left" in page and "loses 10% for each day begun" in page
    assert "The deadline has passed" in text(site.ada.get(TOY))


def test_two_who_agree_are_a_group_and_share_their_attempts(site):
    assert "Nobody in this course" in group(site.ada, "invite", "zed").text
    assert 'role="alert"' in group(site.ben, "accept", "ada01").text
    group(site.ada, "invite", "BEN@example.edu")
    assert "invites you to a group" in site.ben.get("/").text
    assert "You work with Ada Okafor" in text(group(site.ben, "accept", "ada01"))

    receipt = site.ada.submit({"toy.py": RIGHT})
    assert "uses 1 late day" in text(receipt) and "costs 10%" in text(receipt)
    assert "Sent by Ada Okafor" in text(site.ben.get(receipt.url))
    assert site.cho.get(receipt.url).status_code == 404
    assert "2 students handed in" in text(site.ines.get("/"))
    assert "You have 1 attempt left" in text(site.ben.get(TOY))
    site.ben.submit({"toy.py": WRONG})
    assert "have none left" in text(site.ada.submit({"toy.py": RIGHT}))
    assert "You have 0 of your 1 late day left" in text(site.ben.get("/"))
    site.settle()
    assert "Attempt 2 counts 2 of 2 passed" in text(site.ada.get(TOY))


def test_staff_choose_the_attempt_and_adjust_one_member(site):
    assert "That attempt now counts" in for_student(site, "ben02", "choose", attempt=1)
    assert "Attempt 1 counts" in text(site.ada.get(TOY))
    assert "adjusted by -2" in for_student(site, "ben02", "adjust", by="-2")
    table = text(site.ines.get("/gradebook/"))
    assert "Ada Okafor ada01 18" in table and "Ben Lindqvist ben02 16" in table
    assert "Okafor" not in site.ines.get("/gradebook/?q=evening").text


def test_leaving_a_group_asks_and_loses_no_work(site):
    assert "You have left" in site.ada.confirm(group(site.ada, "leave")).text
    assert all("Attempt 2" in text(student.get(TOY)) for student in (site.ada, site.ben))
    assert "The group is saved" in for_student(site, "cho03", "group", partners="Eva Novak")
    assert "Your instructor set this group" in site.cho.get(TOY).text
    assert 'role="alert"' in site.cho.confirm(group(site.cho, "leave")).text


def test_a_student_sees_only_published_marks_and_keeps_them_under_a_corrected_id(site):
    assert "No marks are published yet" in site.ada.get("/marks/").text
    site.cho.submit({"toy.py": "def is_latin(square):\n    return 1 / 0\n"})
    site.settle()
    site.ines.send_form("/people/section/", {"student": "dev04"})  # so that every deadline has passed
    asked = site.ines.send_form("/class/toy/set/published/", {"on": "on"})
    assert "late work is no longer taken" in asked.text and "on time" not in asked.text
    site.ines.confirm(asked)
    site.ada.send_form(f"{TOY}request/", {"question": "q1", "reason": "I was ill."})
    asked = site.ines.send_form("/people/merge/", {"old": "ada01", "new": "ada10", "why": "A typo"})
    assert "ada01 is now ada10" in site.ines.confirm(asked).text
    (ada := Visitor(site)).send_form("/sign-in/", {"username": "ada10", "password": PASSWORD})
    assert "Toy 18 / 20" in text(ada.get("/marks/")) and "surprise" not in ada.get("/marks/").text
    assert "I was ill." in ada.get(TOY).text

    asked = site.ines.send_form("/people/merge/", {"old": "dev04", "new": "eva05", "why": "One person"})
    assert "cannot be undone" in asked.text
    site.ines.confirm(asked)
    assert "signed in as eva05" in text(site.dev.get("/account/"))  # the account that had been used stays


def faults_on(page):
    results = Axe().run(page).response["violations"]
    found = [
        (each["id"], each["nodes"][0]["html"])
        for each in results
        if each["impact"] in ("serious", "critical")
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append("It scrolls sideways.")
    return found


@pytest.mark.browser
def test_axe_finds_nothing_serious_on_a_desktop_or_a_phone(site):
    def look(visitor, *paths, press=None):
        context.clear_cookies()
        context.add_cookies([{"name": c.name, "value": c.value, "url": site.url} for c in visitor.cookies])
        for path in paths:
            assert page.goto(path).status in (200, 404)
            if press:
                with page.expect_navigation():
                    page.get_by_role("button", name=press).click()
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            for width, scheme in ((1280, "light"), (360, "dark")):
                page.set_viewport_size({"width": width, "height": 800})
                page.emulate_media(color_scheme=scheme)
                faults.extend((path, width, fault) for fault in faults_on(page))

    faults, receipt = [], find('href="(/receipts/[0-9]+/)"', site.cho.get(TOY))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(base_url=site.url)
        page = context.new_page()
        look(Visitor(site), "/sign-in/", "/forgotten/", site.ines.add_staff("new"), "/nowhere/")
        look(site.ada, TOY, "/marks/")
        look(site.cho, "/", receipt, f"{receipt}code/", "/account/")
        staff = ("", "review/", "manage/", "moved/", "log/", "students/ben02/")
        look(site.ines, "/", "/people/", "/gradebook/", "/requests/toy/", *(f"/class/toy/{p}" for p in staff))
        look(site.ines, "/class/toy/manage/", press="Withdraw")
        site.ines.send_form("/class/toy/set/published/")
        site.ines.confirm(site.ines.send_form("/class/toy/set/closed/"))
        site.cho.submit({"why.txt": "Because."})
        look(site.cho, TOY, f"{TOY}earlier-files/")
    assert faults == []
