"""Rubrics, alike work and sharing out, over HTTP. The tests use different students of one class."""

import csv
import re
from html import unescape

import pytest

from tests.marking.invented_class import NAMES, run
from tests.web.serving import find, text, until

pytestmark = pytest.mark.docker
QUESTION = "/marking/stats/q2/"


def page_of(site, student, question=QUESTION):
    return find(f'href="([^"]*)">{NAMES[student]}<', site.mara.get(question))


def form_on(page):
    """As a browser would send it back."""
    form = {"stay": ""}
    for name, value in re.findall(r'name="(work|[^"]*-(?:marks|version))" value="([^"]*)"', page.text):
        form[name] = value
    for name, line in re.findall(r'name="([^"]*-ticked)" value="(\d+)"[^>]* checked', page.text):
        form.setdefault(name, []).append(line)
    texts = re.findall(r'name="([^"]*-comment)"[^>]*>([^<]*)</textarea>', page.text)
    return form | {name: unescape(said) for name, said in texts}


def mark(site, student, fields, marker=None, question=QUESTION):
    marker, url = marker or site.mara, page_of(site, student, question)
    return marker.send_form(url, form_on(marker.get(url)) | fields)


def add_line(site, part, words, value):
    site.mara.send_form(f"/marking/stats/{part[:2]}/rubric/", {"part": part, "words": words, "value": value})
    return site.rows("SELECT max(id) FROM marking_rubricline")[0][0]


def exported(site):
    table = site.ines.send_form("/class/stats/export/", {"format": "csv"})
    if "attachment" not in table.headers.get("Content-Disposition", ""):
        table = site.ines.get("/class/stats/export/marks.csv")
    return {row["student"]: row for row in csv.DictReader(table.content.decode("utf-8-sig").splitlines(True))}


def groups(site):
    return until(lambda: "still being" not in (page := site.mara.get(QUESTION + "alike/")).text and page)


def test_two_markers_who_ask_at_once_are_sent_to_different_students(site):
    sent_to = [marker.get(QUESTION + "next/", allow_redirects=False) for marker in (site.mara, site.ines)]
    first, second = (response.headers["Location"] for response in sent_to)
    assert first != second and QUESTION not in (first, second)


def test_an_absent_answer_has_its_zero_and_is_listed(site):
    assert "3 with no answer, and so 0" in text(site.mara.get("/marking/stats/"))
    listed = re.findall(
        r'/">(\w+ \w+)</a> <span class="badge quiet">no', site.mara.get(QUESTION + "?only=absent").text
    )
    assert listed == ["Jun Okafor", "Jun Lindqvist", "Jun Raman"]
    marks = exported(site)
    assert (marks["s09"]["total"], marks["s08"]["total"]) == ("10", "")  # IMG_0042.png could be the answer
    mark(site, "s29", {"q2.cost-marks": "4"})
    assert exported(site)["s29"]["total"] == "14"


def test_a_change_to_the_rubric_reaches_everyone_who_has_the_line(site):
    line = add_line(site, "q2.cost", "No reason", "-3")
    mark(site, "s00", {"q2.cost-ticked": line, "q2.cost-comment": "See me."})
    mark(site, "s02", {"q2.cost-ticked": line, "q2.cost-marks": "+0.5"})
    mark(site, "s03", {"q2.cost-ticked": line, "q2.cost-marks": "5"})
    mark(site, "s08", {"q2.cost-ticked": line})
    mark(site, "s08", {"q2.cost-ticked": [], "q2.cost-marks": "7"})
    change = {
        "part": "q2.cost",
        "line": line,
        "was": "No reason (-3)",
        "words": "Gives no reason",
        "value": "-4",
    }
    assert "the 3 marks made from it" in text(site.ines.send_form(QUESTION + "rubric/", change))
    assert "Someone has just changed that line" in text(site.mara.send_form(QUESTION + "rubric/", change))
    mark(site, "s02", {})  # saving it as it stands changes nothing
    marks = exported(site)
    assert [marks[id]["q2"] for id in ("s00", "s02", "s03", "s08")] == ["12", "12.5", "10", "13"]
    assert marks["s00"]["comments"] == "q2: Gives no reason (-4)\nSee me."
    log = text(site.ines.get("/class/stats/log/"))
    assert "rubric of q2.cost No reason (-3) → Gives no reason (-4) ines" in log
    assert log.count("mara: ines changed the rubric") == 3

    removal = change | {"was": "Gives no reason (-4)", "remove": ""}
    assert "3 marks" in text(site.ines.send_form(QUESTION + "rubric/", removal))
    assert exported(site)["s00"]["q2"] == "12"
    site.ines.send_form(QUESTION + "rubric/", removal | {"confirmed": "on"})
    assert [exported(site)[id]["q2"] for id in ("s00", "s03")] == ["", "14"]


def test_a_line_needs_a_sign_and_must_fit(site):
    for value, cause in [("2", "Write -2 for a deduction"), ("-11", "out of 10"), ("two", "is not a mark")]:
        fields = {"q2.cost-new-words": "Too thin", "q2.cost-new-value": value}
        page = mark(site, "s12", fields)
        assert cause in text(page) and 'value="Too thin"' in page.text


def test_identical_answers_are_marked_once(site):
    """Three typed it, and three sent it from Word."""
    page = groups(site)
    assert "6 students 6 to mark" in text(page)
    key = find(r"\?answer=(\w+)", page)
    mark(site, "s26", {"q2.cost-marks": "1"})
    said = text(mark(site, "s05", {"q2.cost-marks": "8", "answer": key}))
    assert "Gave the same to 4 others. Left 1 with a different mark" in said
    mark(site, "s06", {"q2.cost-marks": "9", "answer": key})  # a correction reaches them too
    marks = exported(site)
    assert [marks[id]["q2"] for id in ("s05", "s06", "s15", "s16", "s25", "s26")] == [
        "15",
        "15",
        "15",
        "12",
        "12",
        "7",
    ]


def test_one_comment_goes_to_everyone_who_made_a_mistake(site):
    page = groups(site)
    assert text(page).count("Comment to all 5") == 2
    card = next(card for card in page.text.split("<section") if "even count" in card)
    assert '<span class="t-name">median</span>' in card
    fields = {"failure": re.search(r"\?failure=(\w+)", card)[1], "words": "Two middles!", "value": "+1"}
    site.ines.send_form(QUESTION + "alike/comment/", fields)
    marks = exported(site)
    told = [id for id, row in marks.items() if "Two middles! (+1)" in row["comments"]]
    assert told == ["s01", "s07", "s13", "s19", "s25"]
    assert marks["s19"]["q2"] == "4"


def test_sharing_out_gives_each_marker_their_own_students_and_mean(site):
    site.ines.send_form("/class/stats/share-out/", {"markers-q2": ["ines", "mara", "nobody"]})
    shares = site.rows("SELECT marker, count(*) FROM marking_pilerow WHERE is_open GROUP BY 1 ORDER BY 1")
    assert [marker for marker, _ in shares] == ["ines", "mara"] and abs(shares[0][1] - shares[1][1]) <= 1
    given = [3 + number % 2 for number in range(shares[0][1])]
    for number in given:
        page = site.ines.get(QUESTION + "next/")
        assert "mara's share" not in text(page)
        site.ines.send_form(page.url, form_on(page) | {"q2.cost-marks": number})
    assert f"is done. Other markers have {shares[1][1]} left" in text(site.ines.get(QUESTION + "next/"))
    assert f"ines {len(given)} 0 {sum(given) / len(given):.2f}" in text(site.mara.get("/marking/stats/"))


def test_anonymous_marking_hides_names_in_every_kind_of_answer(site):
    pages = [page_of(site, f"s1{digit}") for digit in range(9)]
    site.ines.send_form("/class/stats/set/anonymous/", {"on": "on"})
    shown = [
        until(lambda url=url: "data-waiting" not in (page := site.mara.get(url).text) and page)
        for url in pages
    ]
    shown += [groups(site).text, site.mara.get(QUESTION).text]
    site.ines.send_form("/class/stats/set/anonymous/")
    assert "[student] counts 11 steps." in shown[1]
    for page in shown:
        assert not re.search(r"Lindqvist|Gus|\bs1\d\b", re.sub('src="data:[^"]*"', "", page))


def test_an_adjustment_follows_a_regrade_and_reports_have_it_all(site):
    url = page_of(site, "s20", "/marking/stats/q1/")
    fields = {"q1-marks": "-1", "q1-comment": "Untidy.", "line-0-0-6": "What if it is empty?"}
    mark(site, "s20", fields, question="/marking/stats/q1/")
    assert form_on(site.mara.get(url))["q1-marks"] == "-1"
    assert exported(site)["s20"]["q1"] == "3"
    settings = site.course / "reference/stats/assignment.yaml"
    settings.write_text(settings.read_text().replace("marks: 4", "marks: 8"))
    run(site.course, "regrade", "stats", "--out", "out", "--sandbox", "local", "-j", 1)
    feedback = (site.course / "out/feedback/s20/report.html").read_text()
    for words in (
        "adjusted the 8 from the tests by -1",
        "Untidy.",
        "stats.py, line 6",
        "What if it is empty?",
    ):
        assert words in feedback
    assert "dominates" not in feedback and "Timings alone" not in feedback
    assert (site.course / "out/staff/s20/report.html").read_text().count('alt="Page') == 3
