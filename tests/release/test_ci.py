import json
import os
import re
import shutil
import subprocess
import venv

import yaml
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from grader.client.check import check
from grader.release.platforms import for_classroom50
from tests.release import starter
from tests.support import missing

FORGER = '''\
TEXT = """
::error::forged
  ::notice::forged
x ##[error]forged
::stop-commands::mine
```
````
# forged <img src=x>
File "README.md", line 1
"""
def median(numbers):
    print(TEXT)
    raise ValueError(TEXT + "\\r::warning::forged%0A")
'''


def git(folder, *arguments):
    identity = [
        "-c",
        "user.name=Student",
        "-c",
        "user.email=student@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


def test_the_workflow_passes_actionlint(handout):
    if not shutil.which("actionlint"):
        missing("actionlint is not installed")
    done = subprocess.run(["actionlint", ".github/workflows/check.yml"], cwd=handout, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_both_templates_run_in_a_clone_with_an_empty_python(handout, tmp_path):
    """The one test here that needs PyPI."""
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"], ["clone", ".", tmp_path / "clone"]):
        git(handout, *command)
    clone = tmp_path / "clone"
    venv.create(tmp_path / "empty", symlinks=True)
    environment = {**os.environ, "PATH": f"{tmp_path / 'empty/bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(script, **more):
        return subprocess.run(
            script, shell=True, cwd=clone, env=environment | more, capture_output=True, text=True
        )

    steps = yaml.safe_load((clone / ".github/workflows/check.yml").read_text())["jobs"]["check"]["steps"]
    (script,) = (step["run"] for step in steps if "run" in step and "if" not in step)
    done = run(script, GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    if "could not be installed" in done.stderr:
        missing("PyPI cannot be reached")
    assert done.returncode == 1, done.stderr
    assert JUnitXml.fromfile(str(clone / steps[-1]["with"]["path"])).failures == 3
    assert "0 of 2 public tests passed" in (tmp_path / "summary").read_text()

    (clone / "median.py").write_text(starter.SOLUTION)
    job = yaml.safe_load((clone / ".gitlab-ci.yml").read_text())["pre-check"]
    done = run(" && ".join(job["script"]))
    assert (done.returncode, done.stderr) == (0, "")
    report = JUnitXml.fromfile(str(clone / job["artifacts"]["reports"]["junit"]))
    assert (report.tests, report.failures) == (3, 0)
    assert "3 passed" in run(".venv/bin/pytest").stdout
    assert "Packed into" in run("python check.py pack").stdout
    assert git(clone, "status", "--short") == b" M median.py\n"


def test_student_output_forges_no_annotation_and_no_summary(handout, tmp_path, monkeypatch, capsys):
    (handout / "median.py").write_text(FORGER)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    check(handout, handout)
    first, *lines = re.split("[\r\n]", capsys.readouterr().out.strip())
    token = re.fullmatch("::stop-commands::([0-9a-f]{32})", first)[1]
    commands = lines[lines.index(f"::{token}::") + 1 :]
    assert [line.split()[0] for line in commands] == ["::error", "::error", "::warning"]
    assert all(",file=median.py,line=13::" in line and "##[" not in line for line in commands)
    page = MarkdownIt().render((tmp_path / "summary").read_text())
    assert "forged" in page
    assert "forged" not in re.sub("(?s)<pre>.*?</pre>", "", page)


def test_classroom50_gets_a_result_from_its_own_copy_of_the_tests(course, handout, tmp_path, python):
    for_classroom50(course, "median", tmp_path / "bundle")
    (handout / "median.py").write_text("def median(numbers):\n    return 4\n")
    shutil.rmtree(handout / ".precheck")
    settings = {
        "CLASSROOM": "ai",
        "ASSIGNMENT": "a1",
        "SUBMISSION_TAG": "t",
        "COMMIT_URL": "c",
        "RELEASE_URL": "r",
    }
    assert python(handout, tmp_path / "bundle/autograder.py", **settings).returncode == 0
    result = json.loads((handout / "result.json").read_text())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    scores = sorted((test["passed"], test["score"], test["max-score"]) for test in result.pop("tests"))
    assert scores == [(False, 0, 0), (False, 0, 1), (True, 1, 1)]
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "ai",
        "assignment": "a1",
        "submission": "t",
        "commit": "c",
        "release": "r",
        "review": "c",
        "score": 1,
        "max-score": 2,
    }
