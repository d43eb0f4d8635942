import pytest

from tests.gradebook.desk import YAML
from tests.support import RIGHT, write

pytestmark = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)


def times(desk, text, code=0):
    write(".", {"times.csv": text})
    return desk("times", "toy", "times.csv", code=code)


@pytest.fixture
def two(desk):
    write(".", {"roster.csv": "id,name\n20260417,Ann Lee\n0042,Bob Ray\n"})
    desk.grade({"20260417/toy.py": RIGHT, "0042/toy.py": RIGHT}, "--roster", "roster.csv")


def test_ids_and_dates_as_spreadsheets_save_them(desk, two):
    for ann, bob in [
        ("05/12/2026 10:00", "13/12/2026 10:00"),
        ("12/05/2026 10:00 AM", "12/13/2026 10:00 AM"),
        ("5.12.2026 10.00", "13.12.2026 10:00"),
    ]:
        times(desk, f"Student,Submitted\n20260417.0,{ann}\n42,{bob}\n")
        assert desk.totals == {"20260417": 18, "0042": 2}
    assert "does not settle" in times(desk, "Student,Submitted\n42,05/12/2026 10:00\n", code=2)
    times(desk, "Student;Submitted\n20260417;03.12.2026\n42;25.12.2026\n")  # no hour would change these
    assert desk.totals == {"20260417": 20, "0042": 0}


def test_a_row_with_one_student_s_id_and_another_s_name_is_not_taken(desk, two):
    said = times(desk, "Student,Name,Submitted\n0042,Ann Lee,2026-12-06 10:00\n", code=1)
    assert "its id is 0042's, but the name 'Ann Lee' is 20260417's" in said
    write(".", {"marks.csv": "student,name,part,mark\n0042,Ann Lee,q1,3\n"})
    assert "the name 'Ann Lee' is 20260417's" in desk("marks", "toy", "marks.csv", code=2)
    assert desk.totals == {"20260417": 20, "0042": 20}


def test_work_that_canvas_calls_late_is_not_final_until_it_has_a_time(desk):
    said = desk.grade({"leeann_LATE_4171_90001_toy.py": RIGHT, "raybob_4172_90002_toy.py": RIGHT})
    assert "no total until `fairmark times` says when: leeann-4171." in said
    assert desk.reported == {"leeann-4171": ("needs_review", ""), "raybob-4172": ("graded", "20")}
    desk.edit(YAML, "penalty_percent: 10", "penalty_percent: 0")
    assert desk.totals["leeann-4171"] == 20
    desk.edit(YAML, "penalty_percent: 0", "penalty_percent: 10")
    times(desk, "Student,Submitted\nleeann-4171,2026-12-05 10:00\n")
    desk.grade()
    assert desk.totals["leeann-4171"] == 18


def test_an_old_table_does_not_put_newer_work_on_time(desk, two):
    first = "Student,Submitted\n0042,2026-12-04 10:00\n"
    times(desk, first)
    desk.grade({"0042/toy.py": RIGHT + "# again\n"})
    times(desk, "Student,Submitted\n0042,2026-12-05 10:00\n")
    assert "Saved 0 new times" in times(desk, first)
    assert desk.totals["0042"] == 18


def test_a_download_that_takes_students_back_to_earlier_files_names_them(desk, two):
    assert "Back to files" not in desk.grade({"0042/toy.py": RIGHT + "# again\n"})
    assert "grade the newest again: 0042." in desk.grade({"0042/toy.py": RIGHT})
    assert "Back to files" not in desk.grade({"0042/toy.py": RIGHT + "# again\n"})  # which puts it right
