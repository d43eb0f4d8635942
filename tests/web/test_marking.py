"""Marking and publishing."""

import io
import re

import docx
import pytest

from tests.support import RIGHT, WRONG
from tests.web.serving import HIDDEN_TITLE, ROSTER, SETTINGS, Visitor, find, text, until

pytestmark = pytest.mark.docker


@pytest.fixture(scope="module")
def site(start):
    document = docx.Document()
    document.add_paragraph("OKAFOR, Ada (ada01): every line is sorted.")
    document.save(written := io.BytesIO())
    with start() as server:
        server.ada.submit({"toy.py": WRONG, "why_AdaO.docx": written.getvalue()})
        for student in (server.ben, server.cho, server.dev):
            student.submit({"toy.py": RIGHT, "why.txt": "It sorts."})
        server.settle()
        yield server


def opened(marker, url):
    """The form as a browser would send it back."""
    return dict(
        re.findall(r'name="(work|q1[^"]*-(?:marks|version))" value="([^"]*)"', marker.get(url).text)
    ) | {"stay": ""}


def marks(site, student):
    query = f"SELECT part, marks, by FROM gradebook_mark WHERE student_id = '{student}' ORDER BY id"
    return site.rows(query.replace("by FROM", '"by" FROM'))


def test_two_markers_never_overwrite_each_other_silently(site):
    url = site.mara.marking_page("Ben Lindqvist")
    first, second = opened(site.ines, url), opened(site.mara, url)
    assert "ines also opened this" in text(site.mara.get(url))
    site.ines.send_form(url, first | {"q1.idea-marks": "3"})
    clash = site.mara.send_form(
        url, second | {"q1.idea-marks": "1", "q1.idea-comment": "Thin.", "q1.cost-marks": "1,5"}
    )
    assert "Not saved: ines entered 3" in text(clash) and ">Thin.</textarea>" in clash.text
    assert marks(site, "ben02") == [("q1.idea", "3", "ines"), ("q1.cost", "1.5", "mara")]

    site.mara.send_form(url, dict(re.findall(r'name="(work|q1[^"]*)" value="([^"]*)"', clash.text)))
    assert marks(site, "ben02")[2:] == [("q1.idea", "1", "mara")]


def test_a_bad_mark_saves_nothing_and_work_that_changed_is_flagged(site):
    url = site.mara.marking_page("Cho Min-seo")
    form = opened(site.mara, url) | {"q1.idea-marks": "2"}
    assert "marked from 0 to 2" in site.mara.send_form(url, form | {"q1.cost-marks": "7"}).text
    assert marks(site, "cho03") == []

    site.cho.submit({"toy.py": RIGHT, "why.txt": "Something else."})
    page = text(site.mara.send_form(url, form))
    assert "Other work came in" in page and "Save to confirm it" in page
    assert "Confirm the mark for q1" in until(
        lambda: site.settle() or site.ines.get("/class/toy/review/").text
    )


def test_an_empty_form_is_not_called_saved(site):
    url = site.mara.marking_page("Dev Raman")
    page = text(site.mara.send_form(url, opened(site.mara, url)))
    assert "Nothing was saved for Dev Raman" in page and marks(site, "dev04") == []
    for given in ("0", ""):  # to withdraw a mark is to save
        page = text(site.mara.send_form(url, opened(site.mara, url) | {"q1.idea-marks": given}))
        assert "Saved Dev Raman." in page


def test_namesakes_are_told_apart_unless_marking_is_anonymous(site):
    site.ines.send_form(
        "/people/roster/", files={"file": ("r.csv", ROSTER.replace("Cho Min-seo", "Dev Raman"))}
    )
    named = text(site.mara.get("/marking/toy/q1/"))
    site.ines.send_form("/class/toy/set/anonymous/", {"on": "on"})
    anonymous = site.mara.get("/marking/toy/q1/").text
    site.ines.send_form("/class/toy/set/anonymous/")
    site.ines.send_form("/people/roster/", files={"file": ("r.csv", ROSTER)})
    assert "Dev Raman (cho03)" in named and "Dev Raman (dev04)" in named and "ada01" not in named
    assert not re.search("Raman|cho03|dev04", anonymous)


def test_markers_are_sent_to_different_students(site):
    first, second = (marker.get("/marking/toy/q1/next/").url for marker in (site.mara, site.ines))
    assert first != second


def test_anonymity_covers_lists_text_and_file_names(site):
    url = site.mara.marking_page("Ada Okafor")
    site.ines.send_form("/class/toy/set/anonymous/", {"on": "on"})
    page = until(lambda: "data-waiting" not in (shown := site.mara.get(url)).text and shown)
    file = site.mara.get(find(r'href="([^"]*)" download', page))
    everything = page.text + site.mara.get("/marking/toy/q1/").text + file.headers["Content-Disposition"]
    site.ines.send_form("/class/toy/set/anonymous/")
    assert "[student] ([student]): every line is sorted." in page.text
    assert not re.search(r"(?i)okafor|ada01|AdaO\.|lindqvist", everything)


def test_a_student_reads_comments_on_their_code_only_once_they_are_published(site):
    url = site.mara.marking_page("Ada Okafor")
    site.mara.send_form(url, opened(site.mara, url) | {"line-0-0-3": "<i>Columns</i> too?"})
    (attempt,) = site.rows("SELECT id FROM gradebook_attempt WHERE student_id = 'ada01'")[0]
    assert (
        "is_latin" in (before := site.ada.get(f"/receipts/{attempt}/code/").text) and "Columns" not in before
    )
    site.ines.send_form("/class/toy/set/published/", {"on": "on", "confirmed": "on"})
    after = site.ada.get(f"/receipts/{attempt}/code/").text
    site.ines.send_form("/class/toy/set/published/")
    site.ines.send_form("/class/toy/set/closed/", {"confirmed": "on"})
    assert "&lt;i&gt;Columns&lt;/i&gt; too?" in after and "mara" not in after


def test_publishing_leaves_out_whoever_is_held_back_or_still_has_time(site):
    def sees_marks():
        students = ("ada", "ben", "dev")
        return [
            name for name in students if HIDDEN_TITLE in getattr(site, name).get("/assignments/toy/").text
        ]

    site.ines.send_form("/class/toy/students/ben02/hold/", {"on": "on"})
    site.ines.send_form("/class/toy/students/dev04/extend/", {"until": "2099-02-01", "why": "Ill"})
    assert sees_marks() == []
    site.ines.send_form("/class/toy/set/published/", {"on": "on", "confirmed": "on"})
    assert sees_marks() == ["ada"]
    page = text(site.ada.get("/assignments/toy/"))
    assert "Check the columns too." in page and "15 / 20" in page
    assert "3, 1, 2" not in page and "test_rejects_a_bad_column" not in page

    assert "takes no more work" in site.ada.submit({"toy.py": RIGHT}).text
    assert "/receipts/" in site.dev.submit({"toy.py": WRONG, "why.txt": "Later."}).url
    assert HIDDEN_TITLE not in Visitor(site, token=site.ada.make_token()).get("/api/receipts/1").text
    site.ines.send_form("/class/toy/students/ben02/hold/")
    assert sees_marks() == ["ada", "ben"]
    site.ines.send_form("/class/toy/set/published/")
    assert sees_marks() == []
    site.ines.send_form("/class/toy/set/closed/", {"confirmed": "on"})


def test_the_same_work_is_graded_again_once_a_test_has_changed(site):
    receipt = site.cho.submit(work := {"toy.py": RIGHT, "why.txt": "Final."}).url
    site.settle()
    public = site.course / "reference/toy/test_public.py"
    public.write_text(public.read_text().replace("[[1, 2], [2, 1]]", "[[2, 1], [1, 2]]"))
    until(lambda: "The tests have changed" in site.cho.get(receipt).text)
    assert site.cho.submit(work).url == receipt
    until(lambda: "2 of 2" in text(site.cho.get(receipt)))
    site.ines.send_form("/class/toy/regrade/", {"why": "A better square"})
    site.settle()
    assert "A test has changed" not in site.ines.get("/class/toy/manage/").text


def test_a_broken_edit_is_shown_to_staff_and_turns_no_work_away(site):
    settings = site.course / "reference/toy/assignment.yaml"
    good = settings.read_text()
    settings.write_text(SETTINGS.replace("questions", "questoins"))
    until(lambda: "questoins" in site.ines.get("/class/toy/").text)
    receipt = site.dev.submit({"toy.py": f"{RIGHT}# again", "why.txt": "Later."})
    assert "questoins" not in until(lambda: "2 of 2" in (page := text(site.dev.get(receipt.url))) and page)
    settings.write_text(good)
