"""An exception of ours is never shown as a student's failure."""

import json

import pytest
from junitparser import JUnitXml

from grader.release.platforms import for_classroom50

# Each is added to the end of a file of the pre-check.
FAULTS = {
    "in-the-sandbox": ("python/session.py", "del Session.begin"),
    "in-the-report": ("client/display.py", "del text"),
    "on-import": ("client/main.py", "1 / 0"),
}


def spoil(folder, fault):
    path, code = FAULTS[fault]
    with (folder / ".precheck/grader" / path).open("a") as file:
        file.write(f"\n{code}\n")


@pytest.mark.parametrize("fault", FAULTS)
def test_the_precheck_gives_no_result(solved, python, fault):
    spoil(solved, fault)
    done = python(solved, "check.py", "--junit", "junit.xml", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY="")
    assert done.returncode == 2, done.stdout + done.stderr
    assert not any(words in done.stdout for words in ("FAIL", "::error", "Hint:", "public tests passed"))
    if fault == "in-the-sandbox":
        assert "no fault of your work" in done.stdout
        report = JUnitXml.fromfile(str(solved / "junit.xml"))
        assert (report.failures, report.errors) == (0, 3)


def test_classroom50_gets_no_score(course, solved, python, tmp_path):
    for_classroom50(course, "median", tmp_path / "bundle")
    spoil(tmp_path / "bundle", "in-the-sandbox")
    (solved / "result.json").write_text(json.dumps({"score": 2}))
    assert python(solved, tmp_path / "bundle/autograder.py").returncode == 1
    assert not (solved / "result.json").exists()
