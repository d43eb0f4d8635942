"""What the pages and the terminal say, and to whom."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from io import StringIO
from shutil import which

import pytest
from msgspec.structs import replace
from rich.console import Console

from grader.course.question import Question, RubricItem
from grader.documents.plain_text import prose
from grader.gradebook.grades import Evidence, Lateness, Mark, Written
from grader.judge.results import Figure, Note, Outcome, TestResult
from grader.reports.pages import class_page, staff_page, student_page
from grader.reports.plain import describe
from grader.reports.plot import plot
from grader.reports.shown_files import ShownFile
from grader.reports.summary import Summary
from grader.reports.terminal import print_summary
from tests.reports.invented import CODE, ESSAY, EXPERIMENT, assignment, essay, pair, part, student, text_of

TOY = assignment(CODE, ESSAY)
MARKUP = '"><script>alert(1)</script>[red]\x1b[2J'


def saying(text, outcome="failed", hidden=False):
    """A test with this in each of its texts."""
    texts = {"message": text, "traceback": text, "output": text, "calls": (text,), "remarks": (text,)}
    drawn = Figure(text, ((text,),))
    return pair(outcome, hidden=hidden, figures=(drawn,), notes=(Note("Skipped line 3.", text),), **texts)


def typed(text, name="q2.txt"):
    """A written answer, ready to be shown."""
    return {"q2": [ShownFile(name, 0, prose(text))]}


def summary_of(*class_, unassigned=()):
    summary = Summary(TOY, unassigned)
    for standing in class_:
        summary.add(standing)
    return summary


def printed(summary, width=100):
    out = StringIO()
    print_summary(summary, console=Console(file=out, width=width))
    return out.getvalue()


def evidence(*outcomes):
    cases = (
        TestResult(f"e.py::t[square-{n}]", Outcome(o), cpu_seconds=0.01 * n) for n, o in enumerate(outcomes)
    )
    return Evidence(EXPERIMENT, tuple(cases))


@pytest.mark.parametrize("outcome", Outcome)
def test_a_student_gets_nothing_that_is_for_staff(outcome):
    ann = student(
        "ann",
        part(saying("SECRET", outcome, hidden=True)),
        essay(Mark(Fraction(3), "SECRET", "SECRET", doubt="SECRET"), evidence=evidence("passed")),
        seed=987654321,
        fault="SECRET",
        override=Mark(Fraction(9), "SECRET", "SECRET"),
    )
    theirs, ours = student_page(TOY, ann).decode(), staff_page(TOY, ann, {}).decode()
    for secret in ("SECRET", "987654321", "case-1", "square-0"):
        assert secret in ours
        assert secret not in theirs
    assert "Accepts a Latin square." in theirs


def test_a_public_test_does_not_pass_on_the_text_of_our_fault():
    """When the hidden tests cannot be collected, every test carries the error, source lines and all."""
    ann = student("ann", part(saying("SECRET", "not_graded")), essay())
    assert b"SECRET" in staff_page(TOY, ann, {})
    assert b"SECRET" not in student_page(TOY, ann)
    assert b"no fault of the work" in student_page(TOY, ann)


def test_a_student_is_told_what_failed_and_what_to_try():
    drawn = Figure("Your square", (("1", "2"), ("1", "2")), ((1, 0),))
    tests = (
        pair("failed", message="expected False", figures=(drawn,)),
        pair("timeout", 2, True, hint="Call `prune(<b>)`."),
    )
    page = student_page(TOY, student("ann", part(*tests), essay()))
    for words in (
        "expected False",
        "What to try: Look at the columns.",
        "ran out of time",
        "What to try: Call prune(<b>)",
    ):
        assert words in text_of(page)
    assert b"<tr><td><mark>1</mark></td><td>2</td></tr>" in page
    assert "Marks so far 0 / 25" in text_of(page)
    assert "awaiting a marker" in text_of(page)


def test_a_late_penalty_is_explained():
    due = datetime(2026, 12, 4, 23, 59, tzinfo=UTC)
    late = Lateness(due, False, due + timedelta(hours=25), timedelta(hours=25), Fraction(1, 5))
    ann = student("ann", part("passed"), essay(Mark(Fraction(5), "Well argued.")), lateness=late)
    text = text_of(student_page(TOY, ann))
    assert "Total 20 / 25" in text
    assert "Late by 1 day 1 hour, which costs 20% of the 25 marks earned." in text
    assert "Well argued." in text


def test_users_text_stays_text():
    written = essay(Mark(Fraction(1), MARKUP, MARKUP), answers=(MARKUP,))
    ann = student("a#b", part(saying(MARKUP)), written, name=MARKUP, refused=(MARKUP,))
    summary = summary_of(ann, unassigned=[MARKUP])
    for page in (student_page(TOY, ann), staff_page(TOY, ann, typed(MARKUP, MARKUP)), class_page(summary)):
        assert b"<script" not in page
        assert "<script>alert(1)</script>" in text_of(page)
    assert b'href="staff/a%23b/report.html"' in class_page(summary)
    assert "[red]\ufffd[2J" in printed(summary)


def test_the_measured_count_stands_beside_the_claim():
    measured = evidence("passed", "passed", "failed", "timeout", "blocked", "blocked")
    page = staff_page(
        TOY, student("ann", part("passed"), essay(evidence=measured)), typed("Mine solved all six.")
    )
    for words in ("Mine solved all six.", "2 of 6", "1 wrong", "2 not tried", "square-4, square-5"):
        assert words in text_of(page)
    assert page.count(b"<circle") == 3
    drawn = plot(measured)
    assert [point.y for point in drawn.points[:4]] == [100, 100, 90, 0]  # 10 ms to 10 s is three decades
    assert drawn.ticks[-1] == ("10 s", 0)


def test_the_class_at_a_glance():
    shared = part("passed", "failed")
    summary = summary_of(
        student("ann", part("passed", "passed"), essay(Mark(Fraction(5)))),
        student("bob", shared, essay()),
        student("cy", shared, essay()),
        student("dee", part("passed", pair("needs_review", 2, message="It is in Java.")), essay()),
        student("eve", part("not_graded", "not_graded"), essay(), fault="No image."),
        student("fay", part(), essay(), handed_in=False),
    )
    assert [(rate.passed, rate.judged) for rate in summary.rates.values()] == [(4, 4), (1, 3)]
    assert summary.auto_spread.bands == (0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1)  # our fault is nobody's zero
    assert [rows[0].student for _, rows in summary.flagged] == ["eve", "dee"]
    for text in (text_of(class_page(summary)), printed(summary)):
        for words in (
            "median 10, mean 13.33",
            "Not graded (q1): No image.",
            "Needs review (q1): It is in Java.",
        ):
            assert words in text
    assert "3 graded, 1 needs review, 1 not graded, 1 not handed in." in printed(summary)


def test_a_cause_is_given_once():
    refusal = "work.zip is damaged."
    stuck = part(pair("needs_review", message=f"toy.py is missing. {refusal}"))
    text = printed(
        summary_of(*(student(name, stuck, essay(), refused=(refusal,)) for name in ("ann", "bob")))
    )
    assert "ann, bob: Needs review (q1): toy.py is missing." in text
    assert text.count(refusal) == 1


def test_an_empty_class():
    assert "0 students" in text_of(class_page(summary_of()))
    assert "no students" in printed(summary_of())


@pytest.mark.browser
def test_pages_fit_a_phone_and_fetch_nothing(tmp_path):
    from playwright.sync_api import sync_playwright

    long = "W" * 200
    written = essay(Mark(Fraction(1), long), answers=("q2.txt",), evidence=evidence("passed", "timeout"))
    ann = student("ann", part(saying(long)), written, name=long, refused=(long,))
    pages = [
        student_page(TOY, ann),
        staff_page(TOY, ann, typed(long, long)),
        class_page(summary_of(ann, unassigned=[long])),
    ]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=which("chromium")).new_page(
            viewport={"width": 360, "height": 700}
        )
        trouble = []
        tab.on("request", lambda request: trouble.append(request.url))
        tab.on("console", lambda message: trouble.append(message.text))
        for page in pages:
            tab.set_content(page.decode())
            assert tab.evaluate("document.documentElement.scrollWidth") == 360
        assert not trouble


def test_the_cause_comes_first_and_the_hint_last():
    failure = pair("failed", message="It printed the answer.", calls=("median([1]) returned None",))
    for text in (text_of(student_page(TOY, student("ann", part(failure)))), describe(*failure)):
        assert text.index("It printed") < text.index("median([1])") < text.index("Look at the columns.")


def test_a_student_sees_no_empty_score_and_no_id_run_into_a_title():
    unmarked = Question("state", "The state", written=(RubricItem("why", "Says why", Decimal(0)),))
    ungraded = part(
        pair("failed", question="state"), question=unmarked, written=(Written(unmarked.written[0]),)
    )
    text = text_of(student_page(TOY, student("ann", part("passed"), ungraded)))
    assert "q1. The checker" in text and "The state" in text
    assert "state The state" not in text and "0 / 0" not in text


def test_no_hint_is_given_for_code_that_never_ran():
    failure = pair("failed", message="There is no `median`.", hint_applies=False)
    assert "columns" not in text_of(staff_page(TOY, student("ann", part(failure)), {})) + describe(*failure)


def test_staff_are_told_which_tests_ran_beside_the_code():
    test, result = pair("passed", 2)
    ann = student("ann", part("passed", (replace(test, in_sandbox=True), result)))
    assert "Test 2 ran beside the student's code" in text_of(staff_page(TOY, ann, {}))
    assert "runs beside the code" in text_of(class_page(summary_of(ann)))
