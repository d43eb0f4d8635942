import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.db import connection

from grader.gradebook import models
from grader.gradebook.attempts import record_upload
from grader.gradebook.audit_log import Actor
from grader.gradebook.downloads import take_download
from grader.intake.submission import Work
from grader.workers.runs import Run
from grader.workers.workers import Workers
from tests.gradebook.desk import HIDDEN, YAML
from tests.support import RIGHT, WRONG, write

CLASS = {"ann/toy.py": RIGHT, "bob/toy.py": WRONG}
ME = Actor("me", "a test")


def test_grades_a_class_and_runs_only_what_has_changed(desk):
    said = desk.grade(CLASS | {"cy.zip": b"not a zip", "stray.pdf": b"%PDF"})
    assert "Tests run: 12." in said
    assert "stray.pdf was given to nobody" in said
    assert desk.reported == {"ann": ("graded", "20"), "bob": ("graded", "15"), "cy": ("needs_review", "")}
    result = json.loads(Path("out/staff/bob/result.json").read_text())
    assert (result["auto_marks"], result["auto_out_of"]) == (15, 20)

    assert "no test was run" in desk.grade()
    assert models.Attempt.objects.count() == 3
    assert "Tests run: 4." in desk.grade({"bob/toy.py": RIGHT + "# again\n"})
    assert desk.reported["bob"] == ("graded", "20")
    assert "no test was run" in desk.grade({"bob/toy.py": WRONG})
    assert desk.reported["bob"] == ("graded", "15")

    desk("reports", "toy", "--out", "again")
    assert "stray.pdf" in Path("again/index.html").read_text()


def test_an_edited_test_needs_a_regrade_and_new_marks_need_none(desk):
    desk.grade(CLASS)
    desk.edit(HIDDEN, '"q1")\n@pytest.mark.hint', '"q1", weight=2)\n@pytest.mark.hint')
    assert "bob: q1 15 -> 12" in desk.regrade()
    desk.edit(YAML, "marks: 20", "marks: 40")
    assert desk.totals == {"ann": 40, "bob": 24}
    assert "no test was run" in desk.regrade()
    desk.edit(YAML, "marks: 40", "marks: 20")
    desk.regrade()

    desk.edit(HIDDEN, "[[3, 1, 2], [3, 1, 2], [1, 2, 3]]", "[[3, 3, 2], [3, 1, 2], [1, 2, 3]]")
    assert desk.totals == {"ann": None, "bob": None}  # an old verdict does not stand for the new test
    said = desk.regrade("--reason", "a slip in the test", "--by", "Prof")
    assert "Marks moved for 1 student:\n  bob: q1 12 -> 20" in said
    assert "bob q1: 12 -> 20 | Prof | a slip in the test" in desk("log", "toy", "bob")
    assert "No marks moved." in desk.regrade()

    desk.edit(YAML, "memory_mb: 128", "memory_mb: 256")
    assert "Tests run: 8." in desk.regrade()


@pytest.mark.parametrize("fault", ["assert studnet", "assert (", "assert not student"])
def test_a_broken_test_is_never_a_zero_and_is_retried(desk, fault):
    desk.edit(HIDDEN, "assert student", fault)
    desk.grade(CLASS, code=1)
    assert desk.reported == {"ann": ("not_graded", ""), "bob": ("not_graded", "")}
    assert "Valid results are reused" not in desk.grade(code=1)
    desk.edit(HIDDEN, fault, "assert student")
    desk.grade()
    assert desk.totals == {"ann": 20, "bob": 15}


@pytest.mark.docker
def test_a_missing_image_is_never_a_zero(desk):
    desk.edit("course.yaml", "title:", "image: fairmark-absent:0\ntitle:")
    assert "is not on this engine" in desk("grade", "toy", write("class", CLASS), "--out", "out", code=1)
    assert desk.reported == {"ann": ("not_graded", ""), "bob": ("not_graded", "")}


def test_an_interrupted_run_resumes(desk):
    def stop(_):
        raise KeyboardInterrupt

    take_download(desk.record, write("class", CLASS), ME)
    with pytest.raises(KeyboardInterrupt), Workers("local", 1) as workers:
        run = Run.start(desk.record, workers, ME)
        run.grade(run.pending(), stop)
    assert desk.totals == {"ann": 20, "bob": None}
    assert "Tests run: 4." in desk.grade()
    assert desk.totals == {"ann": 20, "bob": 15}


def test_work_that_is_graded_several_times_at_once_counts_once(desk):
    book = desk.record
    attempts = take_download(book, write("class", CLASS), ME).attempts

    def save(task):
        try:
            run.save(task, results[task.attempt])
        finally:
            connection.close()

    with Workers("local", 1) as workers:
        run = Run.start(book, workers, ME)
        tasks = [run.prepare(attempt) for attempt in attempts]
        results = dict(workers.run((task.attempt, task.job) for task in tasks))
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(save, tasks * 3))
    assert (models.StoredResult.objects.count(), models.Change.objects.count()) == (8, 0)
    assert desk.totals == {"ann": 20, "bob": 15}


def test_only_work_that_was_asked_for_runs_without_a_sandbox(desk):
    take_download(desk.record, write("earlier", CLASS), ME)
    record_upload(desk.record, "ann", Work({"toy.py": WRONG.encode()}), datetime(2026, 1, 1, tzinfo=UTC))
    desk.grade({"toy.py": RIGHT}, "--student", "me", code=1)
    assert desk.totals == {"ann": None, "bob": None, "me": 20}
    desk.regrade(code=1)
    assert desk.totals == {"ann": None, "bob": 15, "me": 20}
    assert "only in Docker" in desk("explain", "toy", "ann", "--sandbox", "local", code=2)


def test_explain_replays_with_the_recorded_seed(desk):
    desk.edit(YAML, "title: Toy", "title: Toy\nper_student_seeds: true")
    desk.grade({"ann/toy.py": "def is_latin(square):\n    return False\n", "bob/toy.py": RIGHT})
    assert desk.record.seed("ann") != desk.record.seed("bob")
    stored = models.StoredResult.objects.get(attempt__student="ann", test__contains="larger")
    said = desk("explain", "toy", "ANN", "q1.3", "--sandbox", "local")
    assert json.loads(stored.data)["calls"][0] in said
    assert f"Seed: {desk.record.seed('ann')}" in said
    assert "Every outcome agrees" in said
    assert "q1.1" not in said
    said = desk("explain", "toy", "ann", "--sandbox", "local")
    assert [label in said for label in ("q1.1", "q1.2", "q1.3")] == [True, False, True]
    assert "Did you mean 'ann'?" in desk("explain", "toy", "anne", code=2)
    assert "no test 'zzz'" in desk("explain", "toy", "ann", "zzz", code=2)


def test_a_roster_lists_the_missing_and_claims_earlier_work(desk):
    desk.add_written()
    desk.grade(
        {"Ann Lee_7_assignsubmission_file/toy.py": RIGHT, "Zed Ray_8_assignsubmission_file/toy.py": WRONG}
    )
    desk("mark", "toy", "Ann Lee", "q2.cost", "3")
    write(".", {"roster.csv": "Username;Name\nalee;Ann Lee\nbkim;Bo Kim\n"})
    said = desk.grade((), "--roster", "roster.csv")
    assert "ann-lee is now alee" in said
    assert "nothing handed in: bkim" in said
    assert "no test was run" in said
    desk("mark", "toy", "alee", "q2.style", "1")
    assert desk.totals == {"alee": 24, "bkim": None, "zed-ray": 15}  # with no written answer to mark
    assert desk.reported["bkim"] == ("not_handed_in", "")
    assert not Path("out/feedback/ann-lee").exists()

    write(".", {"roster.csv": "Username\nbkim\n"})
    assert "alee is no longer on the roster" in desk("roster", "roster.csv")
    assert desk("roster") == "bkim\tbkim\n"
    assert desk.totals["alee"] == 24


def test_wrong_calls_change_nothing(desk):
    write("class", CLASS)
    assert "There is no file or folder nowhere" in desk("grade", "toy", "nowhere", "--out", "out", code=2)
    assert "would be read as work" in desk("grade", "toy", "class", "--out", "class/out", code=2)
    assert "Did you mean 'toy'?" in desk("grade", "toys", "class", "--out", "out", code=2)
    desk.edit(HIDDEN, 'question("q1")', 'question("q7")')
    assert "q7" in desk.grade(code=2)
    assert not models.Attempt.objects.exists()


def test_evidence_is_measured_once_and_changes_no_mark(desk):
    experiment = """
        import pytest

        @pytest.mark.question("q1")
        @pytest.mark.parametrize("n", range(1, 6))
        def test_order(student, n):
            square = [[(r + c) % n + 1 for c in range(n)] for r in range(n)]
            assert student.load("toy").is_latin(square) is True
        """
    assert "has no experiment" in desk("evidence", "toy", "--sandbox", "local", code=2)
    write(desk.course, {"tests_hidden/toy/experiment.py": experiment})
    declared = "experiments: [{question: q1, title: Orders, cpu_seconds: 0.1, give_up_after: 1}]"
    desk.edit(YAML, "questions:", f"{declared}\nquestions:")
    slow = RIGHT.replace("    wanted", "    while len(square) == 4: pass\n    wanted")
    desk.grade({"ann/toy.py": RIGHT, "bob/toy.py": slow})
    before = Path("out/staff/bob/report.html").read_text()
    said = desk("evidence", "toy", "--sandbox", "local", "-j", 1, "--out", "out")
    assert "ann q1: solved 5 of 5\nbob q1: solved 3 of 5, 1 timeout, 1 not tried\n" in said
    assert "Orders" not in before
    assert "Orders" in Path("out/staff/bob/report.html").read_text()
    assert "Orders" not in Path("out/feedback/bob/report.html").read_text()
    measured = set(models.Measurement.objects.values_list("id"))
    assert desk("evidence", "toy", "ann", "--sandbox", "local") == "ann q1: solved 5 of 5\n"
    assert set(models.Measurement.objects.values_list("id")) == measured
    assert desk.totals == {"ann": 20, "bob": 20}


def test_code_pasted_as_online_text_needs_review(desk):
    page = "{}_assignsubmission_onlinetext/onlinetext.html".format
    code, prose = "<p><b>def</b>&nbsp;is_latin(square):</p>", '<p class="a">Sorry, I missed this class.</p>'
    desk.grade({page("Al B_1"): code, page("Cy D_2"): prose})
    assert desk.reported == {"al-b": ("needs_review", ""), "cy-d": ("graded", "0")}


def test_a_missing_file_needs_attention_and_a_whole_class_of_them_is_plain(desk):
    for files in (
        {"ann/bank.py": "x = 1", "bob/notes.txt": "Hello."},
        {},
    ):  # then with its reports up to date
        for said in (desk.grade(files), Path("out/index.html").read_text()):
            assert "No file is named toy.py" in said
            assert "None of the 2 students graded handed in toy.py" in said
    assert desk.reported == {"ann": ("graded", "0"), "bob": ("graded", "0")}
    said = desk.grade({"cy/mine.py": RIGHT, "di/toy.py": ""})
    assert "  bob: No file is named toy.py" in said and "None of" not in said  # ann's file was tested
    desk("mark", "toy", "bob", "q1", "0")
    assert "Needs attention" not in desk.grade()


def test_only_a_missing_file_that_costs_marks_is_named(desk):
    write(desk.course, {"reference/toy/extra.py": ""})
    desk.edit(YAML, "[toy.py]", "[toy.py, extra.py]")
    said = desk.grade({"ann/toy.py": "", "bob/notes.txt": "Hello."})
    assert "\n  bob: No file is named toy.py, and" in said and "ann:" not in said


def test_reports_and_tables_are_not_taken_for_work(desk):
    desk.add_written()
    desk.grade(CLASS)
    write(".", {"worksheet.csv": "Username\nzed\n"})
    for path in ("out", "out/feedback", shutil.make_archive("all", "zip", ".", "out"), "worksheet.csv"):
        said = desk("grade", "toy", path, "--out", "other", "--roster", "worksheet.csv", code=2)
        assert ("is a table" if path.endswith(".csv") else "Fairmark's reports") in said
    assert set(desk.totals) == {"ann", "bob"}

    report = Path("out/feedback/ann/report.html").read_text()
    write(".", {"cy.pdf": "%PDF", "di.java": "", "ed_q2.csv": "n\n1\n"})
    write("flo", {"src/toy.py": RIGHT, "src/report.html": report})
    for path in ("cy.pdf", "di.java", "ed_q2.csv", "flo"):
        desk.grade(path=path)
    desk.grade((), "--student", "gus", path="worksheet.csv")
    assert set(desk.totals) == {"ann", "bob", "cy", "di", "ed_q2", "flo", "gus"}


def test_a_move_that_several_attempts_share_is_listed_once(desk):
    desk.edit(YAML, "grace_minutes: 5", "attempt: best")
    desk.grade({"bob/toy.py": WRONG})
    desk.grade({"bob/toy.py": WRONG + "# again\n"})
    desk.edit(YAML, "marks: 20", "marks: 40")
    assert "  bob: q1 15 -> 30 (total: 30)" in desk.regrade()


def test_another_assignment_s_download_is_not_taken(desk):
    spec = "title: Other\nfiles: [sorting.py]\nquestions: [{id: q1, marks: 1}]\n"
    write(desk.course / "reference/other", {"assignment.yaml": spec, "sorting.py": ""})
    files = {f"{student}/sorting.py": RIGHT for student in ("ann", "bob", "cy")}
    assert "looks like the download for other" in desk.grade(files, code=2)
    assert desk.totals == {}
    desk.grade({"dee/toy.py": RIGHT})
    assert desk.totals == dict.fromkeys(("ann", "bob", "cy", "dee"), 20)
