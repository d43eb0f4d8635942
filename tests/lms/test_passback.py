"""Marks go to the fake Canvas and Moodle, whatever they answer. Totals are set by overrides."""

import threading
from collections import Counter
from contextlib import contextmanager

import pytest

from tests.lms.fake_lms import ASSISTANT, GRADES, INSTRUCTOR, FakeLms, LmsUser, run_sql, who_is
from tests.support import RIGHT
from tests.web.serving import Server, Visitor, text, until

pytestmark = pytest.mark.docker
TEACHER = LmsUser("t1", "Ines Duarte", roles=INSTRUCTOR)


@contextmanager
def connected(site, flavour, names):
    """Each student's subject is their id too."""
    with FakeLms(flavour) as lms:
        lms.add(TEACHER, *(LmsUser(name, f"Invented {name}", number=name) for name in names))
        lms.register(site.ines)
        lms.connect(site.ines, TEACHER)
        yield lms


def give(site, student, total):
    [(version,)] = site.rows(
        f"SELECT count(*) FROM gradebook_mark WHERE student_id = '{student}' AND part = ''"
    )
    given = {"total": total, "version": version, "why": "A test"}
    assert "Their total" in site.ines.send_form(f"/class/toy/students/{student}/override/", given).text


def switch(site, path, on=True):
    site.ines.send_form(f"/class/toy/{path}/", {"confirmed": "on"} | ({"on": "on"} if on else {}))


def status(site):
    return text(site.ines.get("/lms/"))


def drained(site):
    return not site.rows("SELECT id FROM lms_delivery WHERE wanted != accepted")


def test_only_final_published_marks_reach_the_lms_and_they_follow_changes(start):
    with (
        start() as site,
        connected(site, "canvas", ["ada", "ben", "cho", "dev", "eva", "fay"]) as canvas,
        connected(site, "moodle", ["gus", "hal"]) as moodle,
    ):
        canvas.add_link(Visitor(site), TEACHER, "Toy")
        [column] = canvas.columns.values()
        column["scoreMaximum"] = 100  # a teacher may change it there
        for name in ("ada", "dev"):  # Dev's written answer is never marked, and Fay hands in nothing
            student = Visitor(site)
            canvas.launch(student, canvas.courses["c1"][name])
            student.submit({"toy.py": RIGHT, "why.txt": "Because."})
        for student, total in {
            "ada": "17.5",
            "ben": "0",
            "cho": "20",
            "eva": "9",
            "gus": "25",
            "hal": "3",
        }.items():
            give(site, student, total)
        switch(site, "students/cho/hold")
        site.ines.send_form("/class/toy/students/eva/extend/", {"until": "2099-02-01", "why": "Ill"})
        site.settle()
        assert canvas.received == moodle.received == [] and not moodle.columns

        switch(site, "set/published")
        until(
            lambda: (
                canvas.marks("Toy") == {"ada": 70, "ben": 0} and moodle.marks("Toy") == {"gus": 25, "hal": 3}
            )
        )
        assert (
            "submittedAt"
            in next(score for score in canvas.received if score["userId"] == "ada")["submission"]
        )

        give(site, "gus", "24.25")
        give(site, "hal", "")
        switch(site, "students/ben/hold")
        until(lambda: canvas.marks("Toy") == {"ada": 70} and moodle.marks("Toy") == {"gus": 24.25})
        assert Counter(score["userId"] for score in canvas.received) == {"ada": 1, "ben": 2}

        switch(site, "students/cho/hold", False)
        until(lambda: canvas.marks("Toy") == {"ada": 70, "cho": 80} and drained(site))
        assert "toy 3 0" in status(site)
        switch(site, "set/published", False)
        until(lambda: not canvas.marks("Toy") and not moodle.marks("Toy"))

        assert len(canvas.columns) == len(moodle.columns) == 1
        assert not any(canvas.attempts.values()) and not any("comment" in score for score in canvas.received)
        assert len(canvas.tokens) == len(moodle.tokens) == 2  # one for the roster, and one for all the marks


@pytest.fixture(scope="module")
def published(start):
    with start() as site:
        switch(site, "set/published")
        yield site


@pytest.fixture
def site(published):
    yield published
    for (platform,) in published.rows("SELECT id FROM lms_platform"):
        published.ines.send_form("/lms/remove/", {"id": platform})


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ((503, "<p>Down</p>", {"Content-Type": "text/html"}), "The LMS answered 503."),
        ((403, "403 Forbidden (Rate Limit Exceeded)"), "Rate Limit Exceeded"),
        ((200, "<p>Sign in</p>"), "could not be read"),
        ((302, "", {"Location": "/keys"}), "a redirect"),
    ],
    ids=["down", "throttled", "page", "redirect"],
)
def test_a_failure_is_shown_and_tried_again(site, answer, shown):
    name = f"failing{answer[0]}"
    with connected(site, "canvas", [name]) as lms:
        lms.answer_scores = lambda *_: answer
        give(site, name, "12")
        page = until(lambda: "Fairmark keeps trying" in (page := status(site)) and page)
        assert shown in page and f"{name} toy 12/25" in page and "needs you" in page
        lms.answer_scores = None
        until(lambda: lms.marks("Toy") == {name: 12} and "needs you" not in status(site))


def test_a_mark_that_is_held_while_it_waits_is_never_sent(site):
    with connected(site, "canvas", ["ida", "jon"]) as lms:
        lms.answer_scores = lambda *_: (429, "", {"Retry-After": "3000"})
        give(site, "ida", "1")
        give(site, "jon", "2")
        until(
            lambda: site.rows(
                "SELECT id FROM lms_lmscourse WHERE paused_until > datetime('now', '+40 minutes')"
            )
        )
        lms.answer_scores = None
        switch(site, "students/ida/hold")
        site.ines.send_form("/lms/retry/")
        until(lambda: lms.marks("Toy") == {"jon": 2} and drained(site))
        assert [score["userId"] for score in lms.received if "scoreGiven" in score] == ["jon"]


def test_a_mark_is_looked_at_again_just_before_it_goes(site):
    def hold_the_other(number, score):
        lms.answer_scores = None
        [other] = {"oli", "pia"} - {score["userId"]}
        Visitor(site, site.ines.cookies).send_form(f"/class/toy/students/{other}/hold/", {"on": "on"})
        return False

    with connected(site, "canvas", ["oli", "pia"]) as lms:
        switch(site, "set/published", False)
        give(site, "oli", "1")
        give(site, "pia", "2")
        lms.answer_scores = hold_the_other
        switch(site, "set/published")
        until(lambda: lms.received and drained(site))
        assert len(lms.received) == 1


def test_a_lost_answer_a_revoked_token_and_a_deleted_column_are_all_put_right(site):
    def take_and_hang_up(number, score):
        lms.answer_scores = None
        lms.take(number, score)
        give(site, "kim", "5")  # back to what the LMS was last known to hold

    with connected(site, "moodle", ["kim"]) as lms:
        give(site, "kim", "5")
        until(lambda: lms.marks("Toy") == {"kim": 5})
        lms.tokens.clear()
        lms.answer_scores = take_and_hang_up
        give(site, "kim", "6")
        until(lambda: [score["scoreGiven"] for score in lms.received] == [5, 6, 5])
        lms.columns.clear()
        give(site, "kim", "7")
        until(lambda: lms.marks("Toy") == {"kim": 7} and drained(site))


def test_one_refused_mark_holds_up_no_other_and_no_token_is_shown(site):
    with connected(site, "canvas", ["lee", "max", "ned"]) as lms:
        lms.courses["c1"]["lee"].roles = ASSISTANT
        lms.answer_scores = lambda _, score: (
            score["userId"] == "max" and (500, f"Bad: {list(lms.tokens)[-1]}")
        )
        for name in ("lee", "max", "ned"):
            give(site, name, "8")
        until(lambda: lms.marks("Toy") == {"ned": 8})
        page = status(site)
        assert "lee toy 8/25 The LMS answered 422" in page and "is not a student" in page
        assert "max toy 8/25 The LMS answered 500: Bad: ..." in page
        assert "access-" not in page + (site.course / "log").read_text()


def test_without_leave_to_make_columns_marks_wait_for_a_link(site):
    with FakeLms("moodle") as lms:
        lms.scopes = [f"{GRADES}scope/score"]
        lms.register(site.ines)
        assert "The roster was not read" in text(lms.connect(site.ines, TEACHER))
        lms.launch(Visitor(site), lms.add(LmsUser("quin", number="quin")))
        give(site, "quin", "11")
        assert "no column yet" in status(site)
        lms.add_link(Visitor(site), TEACHER, "Toy")
        lms.launch(Visitor(site), TEACHER, link="Toy")
        until(lambda: lms.marks("Toy") == {"quin": 11})


def test_a_column_that_cannot_be_made_is_shown_and_holds_up_no_known_column(site):
    with FakeLms("canvas") as lms:
        lms.on_columns = lambda *_: (422, {"errors": "The course has ended"})
        lms.add(TEACHER, LmsUser("rex", number="rex"))
        lms.register(site.ines)
        lms.connect(site.ines, TEACHER)
        give(site, "rex", "13")
        until(lambda: "The course has ended" in status(site))
        lms.add_link(Visitor(site), TEACHER, "Toy")
        lms.launch(Visitor(site), TEACHER, link="Toy")
        until(lambda: lms.marks("Toy") == {"rex": 13})


def test_a_corrected_id_and_a_merged_record_keep_their_sign_in_and_their_cell(site):
    with connected(site, "moodle", ["uma"]) as lms:
        give(site, "uma", "16")
        site.ines.send_form(
            "/people/merge/", {"old": "uma", "new": "uma2", "why": "A typo", "confirmed": "on"}
        )
        visitor = Visitor(site)
        lms.launch(visitor, lms.courses["c1"]["uma"])
        assert who_is(visitor) == "Student, signed in as uma2"

        lms.launch(Visitor(site), lms.add(LmsUser("second", number="uma3")))
        site.ines.send_form(
            "/people/merge/", {"old": "uma3", "new": "uma2", "why": "Twice", "confirmed": "on"}
        )
        lms.launch(visitor, lms.courses["c1"]["second"])
        assert who_is(visitor) == "Student, signed in as uma2"
        give(site, "uma2", "17")
        until(lambda: lms.marks("Toy") == {"uma": 17, "second": 17})


def test_a_copy_at_another_address_sends_nothing_until_the_lms_opens_it(site):
    with connected(site, "canvas", ["sol"]) as lms:
        run_sql(site, "UPDATE lms_lmscourse SET site_url = 'https://grading.invalid'")
        with connected(site, "moodle", ["tam"]) as other:
            give(site, "sol", "14")
            give(site, "tam", "15")
            until(lambda: other.marks("Toy") == {"tam": 15})
        assert lms.received == [] and "may be a copy" in status(site)
        lms.launch(Visitor(site), TEACHER)
        until(lambda: lms.marks("Toy") == {"sol": 14})


def test_the_queue_outlives_a_crash_and_two_processes_send_each_mark_once(start):
    names = [f"s{number}" for number in range(12)]
    arrived, let_go = threading.Event(), threading.Event()

    def stall(*_):
        arrived.set()
        let_go.wait(120)

    with start() as site, connected(site, "moodle", names) as lms:
        for number, name in enumerate(names):
            give(site, name, number)
        lms.answer_scores = stall
        switch(site, "set/published")
        assert arrived.wait(120)
        site.process.kill()
        site.process.wait()
        lms.answer_scores = None
        let_go.set()

        with Server(site.course), Server(site.course):
            run_sql(site, "UPDATE lms_tool SET sender_until = '2000-01-01'")  # as in half a minute
            until(lambda: drained(site))
        assert lms.marks("Toy") == {name: number for number, name in enumerate(names)}
        assert Counter(score["userId"] for score in lms.received) == dict.fromkeys(names, 1)
