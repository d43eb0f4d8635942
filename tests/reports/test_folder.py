"""The folder that `grade` leaves."""

import csv
import json
from dataclasses import replace
from fractions import Fraction

import pytest
from django.db import DatabaseError
from msgspec import structs

from grader.errors import FairmarkError
from grader.files import read_folder
from grader.gradebook.grades import Mark
from grader.reports.folder import check_folder, write_reports
from tests.reports.invented import BONUS, CODE, ESSAY, assignment, essay, pair, part, student


def marks(out):
    return list(csv.reader((out / "marks.csv").read_text().splitlines()))


def result(out, who="ann"):
    return json.loads((out / "staff" / who / "result.json").read_text())


def test_the_layout(tmp_path):
    write_reports(tmp_path, assignment(), [student("ann")])
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")) == [
        "feedback/ann/report.html",
        "index.html",
        "marks.csv",
        "staff/ann/junit.xml",
        "staff/ann/report.html",
        "staff/ann/result.json",
    ]


def test_result_json_gives_numbers_with_the_bonus_apart(tmp_path):
    ann = student("ann", part("passed", "failed", "timeout"), part("passed", question=BONUS))
    write_reports(tmp_path, assignment(CODE, BONUS), [ann])
    found = result(tmp_path)
    assert [found[key] for key in ("student", "status", "auto_marks", "auto_out_of", "total")] == [
        "ann",
        "graded",
        6.67,
        20,
        8.67,
    ]
    assert [(q["id"], q["auto_marks"], q["auto_out_of"]) for q in found["questions"]] == [
        ("q1", 6.67, 20),
        ("extra", 2, 2),
    ]
    assert [test["outcome"] for test in found["questions"][0]["tests"]] == ["passed", "failed", "timeout"]


def test_marks_csv_has_a_total_only_when_it_is_final(tmp_path):
    four = Mark(Fraction(4))
    class_ = [
        student("done", part("passed", "failed"), essay(four)),
        student("unmarked", part("passed"), essay()),
        student("doubted", part("passed"), essay(replace(four, doubt="Other work."))),
        student("review", part("passed", "needs_review"), essay(four)),
        student("fault", part("passed", "not_graded"), essay(four)),
        student("absent", part(), essay(), handed_in=False),
        student("set", part("not_graded"), essay(), override=Mark(Fraction(9))),
    ]
    write_reports(tmp_path, assignment(CODE, ESSAY), class_)
    assert marks(tmp_path) == [
        ["student", "status", "q1", "q2", "total"],
        ["done", "graded", "10", "4", "14"],
        ["unmarked", "graded", "20", "", ""],
        ["doubted", "graded", "20", "", ""],
        ["review", "needs_review", "", "4", ""],
        ["fault", "not_graded", "", "4", ""],
        ["absent", "not_handed_in", "", "", ""],
        ["set", "not_graded", "", "", "9"],
    ]
    assert (result(tmp_path, "review")["auto_out_of"], result(tmp_path, "review")["total"]) == (20, None)


def test_failing_work_never_shows_full_marks(tmp_path):
    test, passed = pair()
    ann = student("ann", part((structs.replace(test, weight="100000"), passed), "failed"))
    write_reports(tmp_path, assignment(), [ann])
    assert marks(tmp_path)[1] == ["ann", "graded", "19.99", "19.99"]
    assert result(tmp_path)["auto_marks"] == 19.99


def test_only_changed_or_damaged_reports_are_written_again(tmp_path):
    class_ = [student(name, fingerprint="1") for name in ("ann", "bob", "cy", "dee")]
    write_reports(tmp_path, assignment(), class_)
    class_[1] = student("bob", part("failed"), fingerprint="2")
    (tmp_path / "feedback/cy/report.html").unlink()
    (tmp_path / "staff/dee/junit.xml").write_bytes(b"")
    asked = []
    write_reports(tmp_path, assignment(), class_, detail=lambda s: asked.append(s.student) or s)
    assert asked == ["bob", "cy", "dee"]
    write_reports(tmp_path / "fresh", assignment(), class_)
    fresh = read_folder(tmp_path / "fresh")
    assert {name: (tmp_path / name).read_bytes() for name in fresh} == fresh


def test_an_unchanged_student_still_needs_attention(tmp_path):
    brief = student("ann", part("needs_review"), fingerprint="1")
    full = student("ann", part(pair("needs_review", message="It is in Java.")), fingerprint="1")
    for _ in range(2):
        write_reports(tmp_path, assignment(), [brief], detail=lambda _: full)
        assert "It is in Java." in (tmp_path / "index.html").read_text()


def test_the_class_page_follows_every_change(tmp_path):
    def page(*class_, **more):
        write_reports(tmp_path, assignment(), class_, **more)
        return (tmp_path / "index.html").read_text()

    ann, absent = student("ann", fingerprint="1"), student("bob", part(), handed_in=False, fingerprint="1")
    assert page(ann) == page(ann)
    assert "Bob" in page(ann, absent)
    assert "stray.txt" in page(ann, absent, unassigned=["stray.txt"])
    assert "Cy" not in page(student("ann"))
    assert "Cy" in page(student("ann", name="Cy"))


def test_a_departed_students_reports_go_and_other_files_stay(tmp_path):
    write_reports(tmp_path, assignment(), [student("ann"), student("bob")])
    (tmp_path / "staff/bob/notes.txt").write_text("mine")
    write_reports(tmp_path, assignment(), [student("ann")])
    assert [name for name in read_folder(tmp_path) if "bob" in name] == ["staff/bob/notes.txt"]


@pytest.mark.parametrize("name", ["marks.csv", "index.html", "feedback/ann/report.html"])
def test_someone_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(FairmarkError, match="not an earlier report"):
        write_reports(tmp_path, assignment(), [student("ann")])
    assert (tmp_path / name).read_text() == "mine"


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(FairmarkError, match="Cannot write reports"):
        check_folder(tmp_path / "out")


@pytest.mark.parametrize(("readable", "lost"), [(0, set()), (1, {"marks.csv", "index.html"})])
def test_a_damaged_gradebook_costs_no_students_report(tmp_path, readable, lost):
    class_ = [student("ann"), student("bob")]
    write_reports(tmp_path, assignment(), class_)
    before = read_folder(tmp_path)

    def damaged():
        yield from class_[:readable]
        raise DatabaseError

    with pytest.raises(DatabaseError):
        write_reports(tmp_path, assignment(), damaged())
    assert before.keys() - read_folder(tmp_path).keys() == lost


def test_an_interrupted_run_leaves_no_stale_mark(tmp_path):
    write_reports(tmp_path, assignment(), [student("ann"), student("bob")])

    def interrupted():
        yield student("ann", part("failed"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_reports(tmp_path, assignment(), interrupted())
    assert all("/ann/" in name for name in read_folder(tmp_path))
    assert result(tmp_path)["total"] == 0


def test_reports_are_readable_by_their_owner_alone(tmp_path):
    write_reports(tmp_path, assignment(), [student("ann", seed=1234)])
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 6
    assert {path.stat().st_mode & 0o077 for path in [*files, tmp_path / "staff"]} == {0}
