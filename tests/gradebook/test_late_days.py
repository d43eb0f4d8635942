import pytest

from grader.gradebook.handing_in import terms_for
from grader.gradebook.late_days import late_days_of
from grader.gradebook.students import set_section
from tests.gradebook.term import PROF, at
from tests.support import write

pytestmark = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)


@pytest.fixture
def late(term):
    """Ann is two days late for b, which is due first, and one day late for a."""
    term.set_course(late_days=2)
    term.set("a", due="2026-03-10 17:00", penalty_percent=10)
    term.set("b", due="2026-03-01 17:00", penalty_percent=10)
    term.enrol(ann="")
    term.hand_in("a", "ann", "2026-03-11 09:00")
    term.hand_in("b", "ann", "2026-03-03 09:00")
    return term


def test_late_days_go_in_order_of_deadline_and_come_back_with_an_extension(late, desk):
    assert (late.totals("a"), late.totals("b")) == ({"ann": 9}, {"ann": 10})
    assert "ann: 10/10; 1 day 16 hours late, which costs 2 late days and 0%" in desk("policy", "b")
    desk("extend", "b", "ann", "2026-03-02 17:00", "--reason", "ill")
    assert (late.totals("a"), late.totals("b")) == ({"ann": 10}, {"ann": 10})
    assert "Late days left: 0 of 2. b took 1. a took 1." in desk("policy", "a", "ann")
    desk("override", "b", "ann", "7", "--reason", "oral exam")
    assert late_days_of(late["a"].course, "ann").spent == {"a": 1}


def test_an_extension_past_the_next_deadline_lowers_no_mark(late, desk):
    late.set("a", due="2026-03-01 18:00", penalty_percent=10)
    assert late.totals("b") == {"ann": 10}
    desk("extend", "b", "ann", "2026-03-02 17:00", "--reason", "ill")
    assert late.totals("b") == {"ann": 10}
    assert late_days_of(late["a"].course, "ann").spent == {"b": 1, "a": 1}


def test_an_earlier_assignment_s_broken_or_missing_file_gives_no_days_back(late):
    write(late.folder, {"reference/b/assignment.yaml": "title: ["})
    assert late.totals("a") == {"ann": 9}
    (late.folder / "reference/b/assignment.yaml").unlink()
    assert late.totals("a") == {"ann": 9}


def test_a_time_that_is_missing_holds_up_what_its_late_days_could_change(late):
    attempt = late.hand_in("b", "ann")
    attempt.submitted, attempt.reported_late = "", True
    attempt.save()
    assert (late.totals("a"), late.totals("b")) == ({"ann": None}, {"ann": None})


def test_the_days_left_do_not_tell_which_attempt_was_best(late):
    late.set("b", due="2026-03-01 17:00", penalty_percent=10, attempt="best")
    late.enrol(ann="", bob="", cy="")
    for student, first, second in (("bob", 9, 3), ("cy", 3, 9)):
        late.hand_in("b", student, "2026-03-01 09:00", first)
        late.hand_in("b", student, "2026-03-02 09:00", second)
    assert terms_for(late["b"], "bob") == terms_for(late["b"], "cy")
    assert late.totals("b") == {"ann": 10, "bob": 9, "cy": 9}


def test_staff_choose_an_attempt_past_the_cap(term, desk):
    record = term.set("a", max_attempts=2, opens="2026-02-01")
    term.enrol(ann="")
    for day, passes in enumerate((4, 6, 9), 1):
        term.hand_in("a", "ann", f"2026-03-0{day}", passes)
    terms = terms_for(record, "ann")
    assert (record.opens, terms.attempts_left, term.totals("a")) == (at("2026-02-01"), 0, {"ann": 6})
    assert "attempt 2: 2 Mar 2026, 00:00 UTC, by ann, 6/10 from the tests (counts)" in desk(
        "policy", "a", "ann"
    )
    assert (
        desk("override", "a", "ann", "--attempt", "3", "--reason", "x")
        == "ann: 9/10; staff chose the attempt\n"
    )
    assert "no attempt '4'" in desk("override", "a", "ann", "--attempt", "4", "--reason", "x", code=2)
    assert "Give one of these" in desk("override", "a", "ann", "--reason", "x", code=2)
    assert desk("override", "a", "ann", "--attempt", "none", "--reason", "x") == "ann: 6/10\n"


def test_a_section_has_its_own_deadline_and_an_extension_never_shortens(term, desk):
    rules = {"due": "2026-03-01 17:00", "penalty_percent": 10}
    term.set("a", due_by_section={"lab 2": "2026-03-03 17:00", "Lab 9": "2026-03-04"}, **rules)
    write(".", {"roster.csv": "id,name,section\nann,Ann Lee,Lab 01\nbob,Bob Ray,LAB-02\n"})
    desk("roster", "roster.csv")
    for student in ("ann", "bob"):
        term.hand_in("a", student, "2026-03-03 09:00")
    assert term.totals("a") == {"ann": 8, "bob": 10}
    assert "nobody on the roster is in: Lab 9." in desk("policy", "a")
    desk("extend", "a", "ann", "2026-03-02 17:00", "--reason", "ill")
    term.set("a", **rules | {"due": "2026-03-05"})
    assert term.totals("a") == {"ann": 10, "bob": 10}
    assert not terms_for(term["a"], "ann").extended


def test_a_move_to_another_section_makes_no_finished_work_late(term):
    term.set("a", due="2026-03-01 17:00", due_by_section={"B": "2026-03-03 17:00"}, penalty_percent=10)
    term.enrol(ann={"section": "B"}, bob={"section": "B"}, cy={"section": "B"})
    for student, time in (("ann", "2026-03-03"), ("bob", "2026-03-04"), ("cy", "2026-03-01")):
        term.hand_in("a", student, time)
    notes = term.enrol(ann={"section": "A"}, bob={"section": "B"}, cy={"section": "A"})
    assert notes == ["In a, their old section's deadline is kept as an extension for ann."]
    set_section("bob", "A", PROF)
    assert term.totals("a") == {"ann": 10, "bob": 9, "cy": 10}


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("group_size: 0", "group_size"),
        ("max_attempts: none", "max_attempts"),
        ("late_days_allowed: -1", "late_days_allowed"),
        ("opens: soon", "opens: 'soon'"),
        ("due: 2026-03-01, opens: 2026-03-02", "opens (2026-03-02) must be before due"),
        ("due: 2026-03-01 09:00, opens: 2026-03-01 10:00", "opens (2026-03-01 10:00) must be before"),
        ("due: 2026-03-01, due_by_section: {A: }", "'A' has no value"),
        ("due_by_section: {A: 2026-03-01}", "due_by_section needs a deadline"),
        ("due: 2026-03-01, due_by_section: {A: 03/04/2026}", "due_by_section: A: '03/04/2026'"),
        ("due: 2026-03-01, due_by_section: {A: 2026-03-02, a: 2026-03-03}", "due_by_section: the section"),
    ],
)
def test_a_mistaken_setting_is_named(desk, setting, named):
    old = "due: 2026-12-04 17:00, penalty_percent: 10, grace_minutes: 5"
    desk.edit("reference/toy/assignment.yaml", old, setting)
    assert named in desk("policy", "toy", code=2)
