from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from grader.course.policy import Policy, instants, read_deadline
from tests.gradebook.desk import YAML
from tests.support import RIGHT, WRONG, write

LONDON = ZoneInfo("Europe/London")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-12-04 23:59", "2026-12-04T23:59:00"),
        ("Friday, 4 December 2026, 3:07 PM", "2026-12-04T15:07:00"),
        ("25/12/2026 9:00", "2026-12-25T09:00:00"),
        ("2026-12-04", "2026-12-04T23:59:59.999999"),
        ("2026-12-04 00:00", "2026-12-04T00:00:00"),
        ("2026-12-04 12:00 UTC+2", "2026-12-04T12:00:00+02:00"),
    ],
)
def test_reads_a_deadline_as_people_type_it(typed, meant):
    assert read_deadline(typed).isoformat() == meant


@pytest.mark.parametrize("typed", ["04/12/2026", "4 December", "17:00", "2026-12-04 17:00 CST", "soon", ""])
def test_refuses_a_deadline_that_is_open_to_doubt(typed):
    with pytest.raises(ValueError, match="Write it like"):
        read_deadline(typed)


@pytest.mark.parametrize(
    ("due", "submitted_utc", "percent"),
    [
        ("2026-07-01 17:00", "2026-07-01 16:05", 0),  # summer time, and the last moment of grace
        ("2026-07-01 17:00", "2026-07-01 16:05:01", 10),
        ("2026-10-25 01:30", "2026-10-25 01:35", 0),  # 01:30 comes twice: the later counts
        ("2026-10-24 17:00", "2026-10-25 17:05", 10),  # a day of 25 hours
        ("2026-10-24 17:00", "2026-10-25 17:06", 20),
        ("2026-03-28 17:00", "2026-03-29 16:06", 20),  # a day of 23
        ("2026-12-01 17:00", "2026-12-04 17:05", 30),
        ("2026-12-01 17:00", "2026-12-04 17:06", 100),
    ],
)
def test_the_course_s_zone_decides_lateness(due, submitted_utc, percent):
    policy = Policy(due, grace_minutes=5, penalty_percent=Decimal(10), max_days_late=3)
    submitted = datetime.fromisoformat(submitted_utc).replace(tzinfo=UTC)
    _, penalty, _ = policy.lateness(instants(read_deadline(due), LONDON)[-1], submitted, LONDON)
    assert penalty == Fraction(percent, 100)


def blackboard(student, time):
    return f"Toy_{student}_attempt_2026-12-{time}-00_toy.py"


def test_deadlines_extensions_and_the_choice_of_attempt_need_no_regrade(desk):
    desk.grade(
        {
            blackboard("ann", "04-17-04"): RIGHT,
            blackboard("bob", "04-12-00"): WRONG,
            blackboard("bob", "08-12-00"): RIGHT,
            blackboard("cy", "05-09-00"): RIGHT,
        }
    )
    assert desk.totals == {"ann": 20, "bob": 12, "cy": 18}
    assert "cy: 18/20; 16 hours late, which costs 10%" in desk("policy", "toy")
    desk.edit(YAML, "grace_minutes: 5", "attempt: best")
    assert desk.totals == {"ann": 18, "bob": 15, "cy": 18}
    desk.edit(YAML, "attempt: best", "max_days_late: 2")
    assert desk.totals["bob"] == 15  # work too late to earn does not displace earlier work

    said = desk("extend", "toy", "bob", "8 Dec 2026", "--reason", "ill", "--by", "Prof")
    assert said == "bob: 20/20; extended to 8 Dec 2026, 23:59 GMT\n"
    desk.edit(YAML, "2026-12-04 17:00", "2026-12-05 17:00")
    assert desk.totals == {"ann": 20, "bob": 20, "cy": 20}
    desk("extend", "toy", "bob", "none", "--reason", "wrong student")
    assert desk.totals["bob"] == 15
    log = desk("log", "toy", "bob")
    assert "everyone policy.due: 2026-12-04 17:00 -> 2026-12-05 17:00" in log
    assert "bob extension: - -> 2026-12-08 23:59:59.999999 | Prof | ill" in log

    assert "does not settle" in desk("extend", "toy", "cy", "07/12/2026", "--reason", "ill", code=2)
    assert "before the class's" in desk("extend", "toy", "cy", "2026-11-07", "--reason", "ill", code=2)
    assert "Give a reason" in desk("extend", "toy", "cy", "2026-12-07", "--reason", " ", code=2)
    desk.edit("course.yaml", "timezone: Europe/London", "")
    assert "needs a time zone" in desk("policy", "toy", code=2)


def test_an_override_outlasts_new_work_and_a_dropped_student_comes_back(desk):
    desk.grade({"ann/toy.py": WRONG, "bob/toy.py": WRONG})
    assert "from 0 to 20" in desk("override", "toy", "ann", "21", "--reason", "appeal", code=2)
    desk("override", "toy", "ann", "17,5", "--reason", "appeal")
    desk("drop", "toy", "bob", "--reason", "left the course")
    said = desk.grade({"ann/toy.py": RIGHT})
    assert "New work, on top of earlier work: ann.\nLeft out, by `fairmark drop`: bob." in said
    assert desk.reported == {"ann": ("graded", "17.5")}
    desk("override", "toy", "ann", "none", "--reason", "the new work counts")
    desk("drop", "toy", "bob", "--undo", "--reason", "came back")
    assert desk.totals == {"ann": 20, "bob": 15}


def test_times_come_from_a_table_when_the_download_has_none(desk):
    assert "when they handed in: ann, bob." in desk.grade({"ann/toy.py": RIGHT, "bob/toy.py": RIGHT})
    write(".", {"times.csv": "Student,Submitted\nann,2026-12-06 10:00\nbob,2026-12-06\n"})
    assert "row 3: '2026-12-06' has no time of day" in desk("times", "toy", "times.csv", code=2)
    assert desk.totals == {"ann": 20, "bob": 20}
    write(".", {"times.csv": "Student,Submitted\nann,2026-12-06 10:00\nbob,-\nzed,2026-12-06 10:00\n"})
    assert "Row 4 (zed) fits nobody's work.\nSaved 1 new time." in desk("times", "toy", "times.csv", code=1)
    assert "when they handed in: bob." in desk.grade()
    assert desk.totals == {"ann": 16, "bob": 20}


def test_taking_a_download_again_undoes_no_correction(desk):
    late = "Lab_{}_attempt_2026-12-06-10-00-00_toy.py".format
    desk.grade({late("ann"): RIGHT})
    write(".", {"times.csv": "Student,Submitted\nann,2026-12-04 10:00\n"})
    desk("times", "toy", "times.csv")
    desk.grade({"bob/toy.py": ""}, path="more")
    desk.grade({"toy.py": RIGHT}, "--student", "bob", path="email")
    desk.grade()
    desk.grade(path="more")
    assert desk.totals == {"ann": 20, "bob": 20}


def test_a_groups_number_is_not_a_participants(desk):
    desk.grade({f"{team}_assignsubmission_file/toy.py": RIGHT for team in ("Team Red_12", "Team Blue_13")})
    rows = "Participant 12,Team Blue,2026-12-06 10:00\nParticipant 40,Team Red,2026-12-04 10:00\n"
    write(".", {"times.csv": "Identifier,Group,Last modified (submission)\n" + rows})
    desk("times", "toy", "times.csv")
    assert desk.totals == {"team-red": 20, "team-blue": 16}


def test_withdrawing_what_was_never_given_logs_nothing(desk):
    desk.grade({"ann/toy.py": RIGHT})
    assert "has no override" in desk("override", "toy", "ann", "none", "--reason", "x", code=2)
    desk("extend", "toy", "ann", "none", "--reason", "x")
    desk("drop", "toy", "ann", "--undo", "--reason", "x")
    desk("mark", "toy", "ann", "q1", "none")
    assert desk("log", "toy") == "Nothing has been changed.\n"
