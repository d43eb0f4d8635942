"""A stored result stands when a file goes missing, and ends when anything that it depended on is edited."""

import shutil

import pytest

from grader.gradebook.attempts import has_outdated_results, record_upload
from grader.gradebook.compute_grades import compute_grade
from grader.intake.submission import Work
from tests.gradebook.desk import HIDDEN, YAML
from tests.gradebook.term import at
from tests.support import RIGHT, WRONG, write

pytestmark = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)


@pytest.mark.parametrize("renamed_to", [None, "toy_checks.py", "test_toy.py.bak"])
def test_tests_that_go_missing_move_no_mark_until_a_regrade(desk, renamed_to):
    desk.grade({"bob/toy.py": WRONG})
    if renamed_to:
        (desk.course / HIDDEN).rename((desk.course / HIDDEN).with_name(renamed_to))
    else:
        shutil.rmtree(desk.course / "tests_hidden")
    assert desk.totals == {"bob": 15}
    said = desk.grade({"cy/toy.py": WRONG + "# mine\n"}, code=1)
    assert "if it is meant, run `fairmark regrade toy`" in said
    assert desk.reported == {"bob": ("graded", "15"), "cy": ("not_graded", "")}
    assert "bob: q1 15 -> 20" in desk.regrade()
    desk.grade()
    assert desk.totals == {"bob": 20, "cy": 20}


def test_a_test_file_under_another_test_s_name_changes_nothing(desk):
    desk.grade({"bob/toy.py": WRONG})
    (desk.course / HIDDEN).rename((desk.course / HIDDEN).with_name("test_more.py"))
    assert desk.totals == {"bob": 15}
    desk.grade()
    assert desk.totals == {"bob": 15}


def test_every_edit_that_a_test_could_notice_ends_its_result(desk):
    write(desk.course, {"data/toy/sizes.txt": "1", "tests_hidden/toy/oracle.py": "N = 1"})
    desk.grade({"bob/toy.py": WRONG})
    edits = [
        (HIDDEN, "import pytest", "import pytest\nN = 1"),
        ("tests_hidden/toy/oracle.py", "1", "2"),
        ("reference/toy/test_public.py", "import pytest", "import pytest\nN = 1"),
        ("data/toy/sizes.txt", "1", "2"),
        (YAML, "cpu_seconds: 1", "cpu_seconds: 2"),
    ]
    for path, old, new in edits:
        desk.edit(path, old, new)
        grade = compute_grade(desk.record, "bob")
        assert (grade.total, grade.status) == (None, "not_graded"), path
        assert has_outdated_results(desk.record), path
        desk.edit(path, new, old)
        assert desk.totals == {"bob": 15}
    desk.edit("reference/toy/toy.py", "numbers", "wanted")
    desk.edit(YAML, "title: Toy", "title: Squares")
    assert desk.totals == {"bob": 15}


def test_identical_work_is_run_once(desk):
    assert "Tests run: 8." in desk.grade({f"s{n}/toy.py": (RIGHT, WRONG)[n % 2] for n in range(6)})
    assert list(desk.totals.values()) == [20, 15] * 3


def test_an_attempt_can_have_a_seed_of_its_own(desk):
    desk.grade({"bob/toy.py": WRONG})
    again = record_upload(
        desk.record, "bob", Work({"toy.py": WRONG.encode()}), at("2026-01-01"), new_seed=True
    )
    again.uploaded = False  # so that it may run without Docker
    again.save()
    assert "Tests run: 4." in desk.regrade()
    assert compute_grade(desk.record, "bob").seed == again.seed != desk.record.seed("bob")
