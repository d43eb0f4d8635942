"""Thirty mixed answers, marked as a marker would: by keys on a desktop, and by taps on a phone."""

import csv
import re
from shutil import which

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.marking.invented_class import NAMES, run

pytestmark = [pytest.mark.docker, pytest.mark.browser]
QUESTION = "/marking/stats/q2/"
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {
    "viewport": {"width": 375, "height": 700},
    "has_touch": True,
    "is_mobile": True,
    "color_scheme": "dark",
}
IDS = {name: id for id, name in NAMES.items()}
# By the last digit of a student's id: what must be in view, with no scrolling.
IN_VIEW = [
    "img[alt='Page 2 of 3']",
    "img",
    "math",
    "img",
    "h2:text('Question 2')",
    ".typed",
    "p",
    ".typed",
    "img",
]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def open_tab(site):
    with sync_playwright() as playwright:
        browser, trouble = playwright.chromium.launch(executable_path=which("chromium")), []

        def opened(path, **device):
            context = browser.new_context(**device)
            context.add_cookies(
                [{"name": k, "value": v, "url": site.url} for k, v in site.ines.cookies.items()]
            )
            tab = context.new_page()
            tab.set_default_timeout(60_000)
            for event in ("console", "pageerror", "download"):
                tab.on(event, lambda what: trouble.append(what))
            tab.on("request", lambda request: request.url.startswith(site.url) or trouble.append(request.url))
            tab.goto(site.url + path)
            return tab

        yield opened
        assert not trouble


def assert_usable(tab):
    violations = Axe().run(tab).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == [], tab.url
    assert tab.evaluate("document.documentElement.scrollWidth") == tab.viewport_size["width"]


def student_on(tab):
    """Their id, once their answer is in view."""
    id = IDS[tab.inner_text("h1")]
    expect(tab.locator(f".pane:not([hidden]) .document {IN_VIEW[int(id[2])]}").first).to_be_in_viewport()
    return id


def press(tab, *keys):
    """The last key saves."""
    for key in keys[:-1]:
        tab.keyboard.press(key)
    with tab.expect_navigation():
        tab.keyboard.press(keys[-1])


def test_a_class_is_marked_with_two_keys_each_and_no_download(site, open_tab):
    tab, given = open_tab(QUESTION + "next/", **DESKTOP), {"s09": 0, "s19": 0, "s29": 0}
    tab.get_by_text("Add a deduction or credit").first.click()
    tab.fill("[name='q2.cost-new-value']", "-3")
    tab.fill("[name='q2.cost-new-words']", "Gives no reason")
    press(tab, "Enter")
    expect(tab.get_by_label("Gives no reason")).to_be_checked()
    assert_usable(tab)
    given[student_on(tab)] = 7
    press(tab, "s")
    for key, mark in [("q", 7), ("f", 10), ("5", 5), ("z", 0)] * 4:
        given[student_on(tab)] = mark
        press(tab, key, "Enter")

    phone = open_tab(QUESTION + "next/", **PHONE)
    assert_usable(phone)
    while len(given) < len(NAMES) - 1:
        given[student_on(phone)] = 7
        phone.get_by_text("Gives no reason").tap()
        with phone.expect_navigation():
            phone.get_by_role("button", name="Save and next").tap()
    given[student_on(phone)] = 10
    phone.get_by_role("button", name="Full").first.tap()
    phone.get_by_role("button", name="Save and next").tap()
    expect(phone.get_by_text("Nothing in q2. The median needs a marker now.")).to_be_visible()

    run(site.course, "export", "stats", "--format", "csv", "--out", "marks.csv")
    with open(site.course / "marks.csv", encoding="utf-8-sig") as file:
        totals = {row["student"]: int(row["total"]) for row in csv.DictReader(file)}
    assert totals == {id: mark + (7 if int(id[1:]) % 3 == 1 else 10) for id, mark in given.items()}


def test_a_line_is_commented_on_by_keys(site, open_tab):
    page = re.search('href="([^"]*)">Eva Okafor<', site.ines.get("/marking/stats/q1/").text)[1]
    tab = open_tab(page, **DESKTOP)
    expect(tab.locator("[data-opening]")).to_contain_text("def mean(values):")
    expect(tab.locator("[data-opening]")).to_be_in_viewport()
    for key in ("#", "ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    tab.keyboard.type("Fails if <b>empty</b>.")
    press(tab, "Control+Enter")
    assert site.rows("SELECT cell, line, quoted, text FROM marking_linecomment") == [
        (3, 6, "return sum(values) / len(values)", "Fails if <b>empty</b>.")
    ]
    tab.goto(site.url + page)
    expect(tab.get_by_label("Comment on cell 3, line 6")).to_have_value("Fails if <b>empty</b>.")
    assert_usable(tab)


def test_the_other_pages_are_usable_on_a_phone(site, open_tab):
    phone = open_tab("/marking/stats/", **PHONE)
    for path in ("/marking/stats/", QUESTION, QUESTION + "alike/", QUESTION + "rubric/"):
        phone.goto(site.url + path)
        assert_usable(phone)
