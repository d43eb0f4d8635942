"""The wheel and the sdist: what they hold, and that an installed copy works away from the checkout."""

import re
import tarfile
from pathlib import Path
from zipfile import ZipFile

import pytest
from build import ProjectBuilder

from grader.commands.starter import EXAMPLES
from grader.course.assignment import Course
from grader.release.leaks import Scanner
from tests.support import ROOT


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The wheel is made from the sdist, as an installer would make it."""
    folder = tmp_path_factory.mktemp("dist")
    sdist = Path(ProjectBuilder(ROOT).build("sdist", folder))
    with tarfile.open(sdist) as tar:
        tar.extractall(folder, filter="data")
    return sdist, Path(ProjectBuilder(folder / sdist.name.removesuffix(".tar.gz")).build("wheel", folder))


def test_neither_holds_a_solution_or_a_hidden_test(built):
    sdist, wheel = built
    with tarfile.open(sdist) as tar:
        tops = {name.split("/")[1] for name in tar.getnames()}
    assert tops == {"grader", "ci", "pyproject.toml", "README.md", "LICENSE", "PKG-INFO", ".gitignore"}
    assert {name.split("/")[0].split("-")[0] for name in ZipFile(wheel).namelist()} == {"grader", "fairmark"}
    findings = Scanner(Course(ROOT)).scan({path.name: path.read_bytes() for path in built})
    # The code that reads markers holds some, and the examples have markers and hidden tests.
    expected = re.compile("a solution marker|is how Otter|/grader/examples/tests_hidden/.* by its name")
    assert [finding for finding in findings if not expected.search(finding.sentence)] == []


@pytest.mark.docker
def test_an_installed_wheel_makes_a_course_and_grades_it_in_docker(built, tmp_path, python):
    site, course = tmp_path / "site", tmp_path / "course"
    ZipFile(built[1]).extractall(site)
    start = f"import grader.commands as c; assert c.__file__.startswith({str(site)!r}); c.main()"

    def fairmark(folder, *arguments):
        done = python(folder, "-c", start, *arguments, PYTHONPATH=str(site))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    fairmark(tmp_path, "init", course)
    assert "no sandbox" not in fairmark(course, "demo")
    (marks,) = tmp_path.rglob("marks.csv")
    assert all(mark in marks.read_text() for mark in (",10", ",8.75", ",6.25"))
    for kind in EXAMPLES.keys() - {"function"}:
        fairmark(course, "init", "--example", kind)
    report = fairmark(course, "validate", "--seeds", "1")
    assert all(name in report for name in EXAMPLES.values())
    fairmark(course, "release", "median", "--out", tmp_path / "handout")
    assert (tmp_path / "handout/.gitlab-ci.yml").is_file()
