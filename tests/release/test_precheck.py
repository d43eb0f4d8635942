import shutil
import sysconfig
from zipfile import ZipFile

import pytest
from junitparser import JUnitXml

from grader.client.check import check, precheck
from grader.client.pack import pack
from grader.client.zips import zipped
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.judge.results import Outcome
from grader.release.publish import prepare
from tests.release import starter
from tests.support import fairmark

RIGHT = starter.SOLUTION


def answer(handout, body):
    (handout / "median.py").write_text(f"def median(numbers):\n    {body}\n")


@pytest.fixture
def run(handout, capsys):
    def run(question=None):
        return check(handout, handout, question), capsys.readouterr().out

    return run


def test_the_skeleton_fails_helpfully(handout, tmp_path):
    done = fairmark("check", handout, "--junit", tmp_path / "junit.xml")
    assert done.returncode == 1
    for words in (
        "median([9, 1, 4])",
        'File "median.py", line 3, in median',
        "This part is not written yet",
        "Still as handed out: median.py",
        "Written answers not found: why.txt",
        "0 of 2 public tests passed, not counting the bonus. Hidden tests remain",
    ):
        assert words in done.stdout
    assert JUnitXml.fromfile(str(tmp_path / "junit.xml")).failures == 3


def test_a_wrong_answer_shows_input_expected_and_actual(handout, run):
    answer(handout, "return 77")
    code, text = run("Q1")
    assert code == 1
    assert all(
        words in text for words in ("[8, 1, 2, 5]", "Expected 3.5, but got 77", "Expected 4, but got 77")
    )
    assert "extra" not in text
    assert text.index("but got 77") < text.index("Hint: Sort the numbers")


@pytest.mark.parametrize(
    ("code", "cause"),
    [("def median(n)\n    return 1", "has a syntax error"), ("def Median(n): ...", "You defined `Median`")],
)
def test_a_slip_gets_its_cause_and_no_hint_about_the_algorithm(handout, run, code, cause):
    (handout / "median.py").write_text(code)
    text = run()[1]
    assert (cause in text, "Hint:" in text) == (True, False)


def test_the_bonus_counts_only_when_asked_for(handout, run):
    answer(handout, "return {3: 4, 4: 3.5}[len(numbers)]")
    assert (run()[0], run("extra")[0]) == (0, 1)
    with pytest.raises(FairmarkError, match="Did you mean 'extra'"):
        run("extr")


def test_one_option_of_a_question_is_enough(course, tmp_path, capsys):
    tests = starter.PUBLIC
    for name in ("odd", "even"):
        tests = tests.replace(
            f"def test_{name}", f"@pytest.mark.question('q1', option='{name}')\ndef test_{name}"
        )
    (course.root / "reference/median/test_public.py").write_text(tests)
    write_folder(folder := tmp_path / "options", prepare(course, "median"))
    assert check(folder, folder) == 1
    answer(folder, "return 3.5")
    assert check(folder, folder, "q1") == 0
    assert "ok   The median (q1)  1 of 1 passed, and one option is enough" in capsys.readouterr().out


@pytest.mark.parametrize("no_fork", ["", "1"])
@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        (f"{RIGHT}\nprint(median(input()))\nraise SystemExit\nwhile True: pass\n", Outcome.PASSED),
        ("def median(numbers):\n    while True: pass", Outcome.TIMEOUT),
        ("import os\ndef median(numbers):\n    os._exit(0)", Outcome.CRASHED),
        ("def median(numbers):\n    return 1 / 0", Outcome.ERROR),
    ],
    ids=["demos", "loops", "exits", "raises"],
)
def test_verdicts_are_the_same_with_and_without_fork(handout, monkeypatch, no_fork, code, outcome):
    monkeypatch.setenv("FAIRMARK_NO_FORK", no_fork)
    (handout / "median.py").write_text(code)
    report = precheck(handout, handout, "extra")
    assert [result.outcome for _, result in report.tests] == [outcome]
    assert any("median.py, line 11: skipped" in notice for notice in report.notices) == code.startswith(RIGHT)


def test_it_runs_on_a_python_with_no_fork_and_no_unix_modules(solved, python):
    """In the judge and the guest too. psutil and subprocess have their own ways for Windows."""
    cripple = (
        f"import os, sys; sys.path.append({sysconfig.get_path('platlib')!r}); import psutil, subprocess; "
        "del os.fork, os.killpg, os.getuid, os.setpgid; "
        "sys.modules.update(dict.fromkeys(['resource', 'fcntl', 'pwd', 'grp', 'termios']))\n"
    )
    judge = (
        f"{cripple}from grader.python.boot import ARGUMENTS as guest; guest[-1] = {cripple!r} + guest[-1]\n"
    )
    script = (
        f"{cripple}sys.path.insert(0, '.precheck'); from grader.judge import spawning\n"
        f"spawning._START = spawning._START.replace('from grader', {judge!r} + 'from grader')\n"
        "import runpy; runpy.run_path('check.py', run_name='__main__')"
    )
    (solved / "median.py").write_text(f"{RIGHT}\nimport resource\nraise OSError('caf\\xe9')")
    done = python(solved, "-c", script, PYTHONIOENCODING="ascii")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "import of resource halted" in done.stdout


def test_missing_and_misnamed_files_are_named(solved, run):
    (solved / "median.py").rename(solved / "Median (1).py")
    code, text = run()
    assert (code, "Median (1).py" in text) == (0, True)
    (solved / "Median (1).py").unlink()
    code, text = run()
    assert (code, "median.py" in text) == (1, True)


def test_an_import_that_grading_lacks_is_reported(solved, run):
    (solved / "helper.py").write_text("")
    extra = "import yaml\ndef later():\n    import json, helper, util\n    from scipy.stats import mode\n"
    (solved / "median.py").write_text(extra + RIGHT)
    text = run()[1]
    assert "No module named 'yaml' is available in grading" in text
    assert "median.py, line 4: scipy is not available in grading" in text
    assert "line 3" not in text


def test_changed_copies_of_course_files_are_not_used(handout, run):
    answer(handout, "import util; return util.ZERO")
    (handout / "util.py").write_text("ZERO = 4")
    (handout / "test_public.py").write_text("")
    text = run()[1]
    assert "0 of 2 public tests" in text
    assert "You have changed util.py" in text


def test_a_damaged_handout_says_how_to_mend_it(handout, python):
    (handout / ".precheck/public/test_public.py").write_text("")
    done = python(handout, "check.py")
    assert (done.returncode, "Copy .precheck from the handout" in done.stderr) == (2, True)
    shutil.rmtree(handout / ".precheck")
    for done in (python(handout, "check.py"), fairmark("check", handout)):
        assert (done.returncode, ".precheck" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_folder_beside_the_handout_points_to_it(handout):
    for folder in (handout.parent, handout / "data"):
        with pytest.raises(FairmarkError, match=f"Did you mean {handout}"):
            check(folder, folder)


def test_plain_pytest_gives_the_same_verdicts(handout, python):
    answer(handout, "return sorted(numbers)[len(numbers) // 2]")
    (handout / "random.py").write_text("raise SystemExit('a module of the student')")
    done = python(handout, "-Pm", "pytest", "-q")
    assert "1 failed, 2 passed" in done.stdout
    assert "Expected 3.5, but got 5" in done.stdout


def test_a_debugger_stops_in_the_students_code(solved, python):
    typed = "break median.py:7\ncontinue\np ordered\ncontinue\n"
    done = python(solved, "-m", "pytest", "--trace", "test_public.py::test_odd_count", typed=typed)
    assert "[1, 4, 9]" in done.stdout
    assert "1 passed" in done.stdout


def test_pack_takes_the_students_own_files_and_says_what_is_missing(solved, released, capsys):
    (solved / "old.zip").write_bytes(zipped({"median.py": b"stale"}))
    (solved / "helper.py").write_text("x = 1")
    shutil.copytree(solved, solved / "copy")
    assert pack(solved) == 1
    assert "Written answers not found: why.txt" in capsys.readouterr().out
    (solved / "Why.PDF").write_text("because")
    assert fairmark("pack", solved).returncode == 0
    packed = ZipFile(solved / "median-submission.zip")
    assert packed.namelist() == ["Why.PDF", "helper.py", "median.py"]
    assert packed.read("median.py").decode() == RIGHT
    with pytest.raises(FairmarkError, match=r"must end in \.zip"):
        pack(solved, solved / "median.py")
