import os
import subprocess
import sys

import pytest

from grader.course.assignment import Course
from grader.files import write_folder
from grader.release import publish
from tests.release import starter

SETTINGS = """\
title: The median
files: [median.py]
provided: [util.py]
limits: {cpu_seconds: 0.5}
questions:
  - id: q1
    title: The median
    marks: 10
    tests: [test_public.py, test_median.py]
    answers: [why.txt]
    written: [{id: why, title: Says that sorting dominates, marks: 2}]
  - {id: extra, title: Any iterable, marks: 1, bonus: true}
"""
BONUS = '''\
import pytest


@pytest.mark.question("extra")
def test_iterator(student):
    """Takes a range."""
    assert student.load("median").median(range(3)) == 1
'''


def make_course(root):
    """The starter course, with provided code, data, a written answer and a bonus."""
    starter.create(root)
    files = {
        "reference/median/assignment.yaml": SETTINGS,
        "reference/median/util.py": "ZERO = 0\n",
        "reference/median/test_bonus.py": BONUS,
        "data/median/numbers.txt": "1 2 3\n",
    }
    write_folder(root, {path: text.encode() for path, text in files.items()})
    return Course(root)


@pytest.fixture(autouse=True)
def _away_from_the_real_ci(monkeypatch, tmp_path):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setenv("FAIRMARK_HOME", str(tmp_path / "home"))


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    return publish.prepare(make_course(tmp_path_factory.mktemp("course")), "median")


@pytest.fixture
def handout(released, tmp_path):
    write_folder(tmp_path / "my café work", released)
    return tmp_path / "my café work"


@pytest.fixture
def solved(handout):
    (handout / "median.py").write_text(starter.SOLUTION)
    return handout


@pytest.fixture
def python():
    """Runs this Python in a folder, with none of the project's pytest plug-ins."""

    def run(folder, *arguments, typed="", **environment):
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **environment}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=folder, env=environment, input=typed, capture_output=True, text=True
        )

    return run
