"""The instructor's, student's and marker's stories in Chromium, from an empty gradebook to an export."""

import csv
import io
import re
import shutil
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import RIGHT, WRONG, write
from tests.web.serving import COURSE, HIDDEN_TITLE, PASSWORD, ROSTER, Server

pytestmark = [pytest.mark.browser, pytest.mark.docker]
PHONE = {"width": 360, "height": 740}
SCRIPT = "<script>localStorage.setItem('ran', 'yes')</script>"
ANSWER = f"By Ada Okafor. Each line is sorted, so it costs n squared log n. {SCRIPT}"


@pytest.fixture
def server(tmp_path):
    with Server(write(tmp_path, COURSE)) as started:
        yield started


@pytest.fixture
def new_page(server):
    """Each page is another person's. None may log an error or ask another host for anything."""
    faults = []

    def opened(**options):
        page = browser.new_page(base_url=server.url, **options)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        return page

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield opened
    assert faults == []


def upload(name, content):
    return {
        "name": name,
        "mimeType": "text/html",
        "buffer": content.encode() if isinstance(content, str) else content,
    }


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def reads(page, words):
    expect(page.locator("main")).to_contain_text(words)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "The page scrolls sideways."


def downloaded(page, role, name):
    with page.expect_download() as started:
        page.get_by_role(role, name=name).first.click()
    return started.value.path().read_bytes()


def table(data):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}


def join(page, link):
    page.goto(link)
    if page.get_by_label("Full name").count():
        page.get_by_label("Full name").fill("Ines Duarte")
        page.get_by_label("User name").fill("ines")
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.keyboard.press("Tab")
    page.keyboard.type(PASSWORD)
    page.keyboard.press("Enter")
    reads(page, "Assignments")
    return page


def instructor_opens_the_course(page):
    follow(page, "People")
    page.get_by_label("The roster").set_input_files(upload("roster.csv", ROSTER))
    press(page, "Upload")
    reads(page, "0 of 5 students have joined")
    links = table(downloaded(page, "button", "Download links"))
    page.get_by_label("Full name").fill("Mara Haddad")
    page.get_by_label("User name").fill("mara")
    press(page, "Add")
    marker_link = page.locator("#link").inner_text()

    page.goto("/class/toy/manage/")
    press(page, "Release")
    reads(page, "The handout is released")
    press(page, "Hide names")
    with ZipFile(moodle := io.BytesIO(), "w") as archive:
        archive.writestr("Ben Lindqvist_417_assignsubmission_file_/toy.py", RIGHT)
        archive.writestr(
            "Cho Min-seo_418_assignsubmission_file_/toy.java", "class Toy { boolean isLatin() {} }"
        )
    page.get_by_label("The download").set_input_files(upload("Toy-1234.zip", moodle.getvalue()))
    press(page, "Upload")
    reads(page, "2 students, with 2 new attempts")
    times = "Identifier,Last modified (submission)\nParticipant 417,2099-01-16 09:00\n"  # a day late
    page.get_by_label("Times of hand-in").set_input_files(upload("grades.csv", times))
    press(page, "Save times")
    reads(page, "Saved 1 new time")
    return links["ada01"]["link"], marker_link


def student_hands_in(page):
    expect(page.locator("main")).not_to_contain_text("surprise")
    follow(page, "Toy")
    with ZipFile(io.BytesIO(downloaded(page, "link", "Download the handout"))) as handout:
        skeleton = handout.read("toy/toy.py")
    page.get_by_label("Your files").set_input_files(upload("toy.py", skeleton))
    press(page, "Submit")
    expect(page.locator("#hash")).to_have_text(re.compile("[0-9a-f]{64}"))
    expect(page.locator("#tally")).to_have_text("0 of 2")  # with no reload of ours
    reads(page, "Written answers not found: why.txt")

    follow(page, "← Toy")
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg">{SCRIPT}</svg>'
    files = {"toy.py": f"# Ada Okafor\n{WRONG}", "why.txt": ANSWER, "ada.html": SCRIPT, "ada.svg": drawing}
    page.get_by_label("Your files").set_input_files([upload(*pair) for pair in files.items()])
    press(page, "Submit")
    expect(page.locator("#tally")).to_have_text("2 of 2")
    reads(page, "Accepts a small square")
    assert HIDDEN_TITLE not in page.content()


def marker_marks_by_keyboard(page):
    follow(page, "Toy")
    page.get_by_role("link", name="Mark q1").click()
    for _ in ("Ada", "Cho"):  # Ben's code needs nobody, and he handed no answer in
        reads(page, "Explains the idea")
        assert not re.search("Okafor|Lindqvist|Min-seo|ada01|ben02|cho03", page.content() + page.url)
        if ".java" not in page.content():
            reads(page, f"By [student]. Each line is sorted, so it costs n squared log n. {SCRIPT}")
            assert page.evaluate("localStorage.getItem('ran')") is None
            page.keyboard.type("2cName the 2 loops.")
            page.keyboard.press("Escape")
        page.keyboard.press("f")
        with page.expect_navigation():
            page.keyboard.press("s")
    reads(page, "needs a marker now")


def instructor_extends_regrades_and_publishes(page, server):
    page.goto("/class/toy/")
    reads(page, "Pass rates")
    follow(page, "Dev Raman")
    page.get_by_label("New deadline").fill("20 January 2099 17:00")
    page.get_by_label("Reason for the extension").fill("Illness")
    press(page, "Save deadline")
    reads(page, "Their deadline is now 20 Jan 2099, 17:00 GMT")

    hidden = server.course / "tests_hidden/toy/test_toy.py"
    hidden.write_text(hidden.read_text().replace("[3, 1, 2], [1, 2, 3]", "[3, 1, 2], [1, 2, 2]"))
    follow(page, "Manage")
    page.get_by_label("Reason, for the log").fill("The square was unfair")
    press(page, "Regrade")
    server.settle()
    page.reload()
    expect(page.get_by_role("row", name="Ada Okafor")).to_contain_text("q1: 15 → 20")
    follow(page, "Log")
    reads(page, "ines: The square was unfair")

    follow(page, "Manage")
    press(page, "Publish marks")
    reads(page, "The deadline has not passed")
    press(page, "Publish and close")
    reads(page, "dev04, until their extension ends")
    press(page, "Export")
    return table(downloaded(page, "link", "marks.csv"))


def test_an_assignment_from_release_to_export(server, new_page):
    instructor = join(new_page(), server.link)
    student_link, marker_link = instructor_opens_the_course(instructor)
    student = join(new_page(viewport=PHONE), student_link)
    student_hands_in(student)
    server.settle()

    follow(instructor, "Review")
    reads(instructor, "Cho Min-seo")
    marker_marks_by_keyboard(join(new_page(), marker_link))
    instructor.reload()
    reads(instructor, "No work needs a decision")
    follow(student, "← Toy")
    assert "Name the 2 loops" not in student.content()

    instructor.set_viewport_size(PHONE)
    marks = instructor_extends_regrades_and_publishes(instructor, server)
    assert [marks[who]["total"] for who in ("ada01", "ben02", "cho03", "dev04")] == ["24", "18", "20", ""]
    student.reload()
    for words in ("24 / 25", HIDDEN_TITLE, "Name the 2 loops."):
        reads(student, words)
    expect(student.get_by_role("button", name="Submit")).to_have_count(0)
