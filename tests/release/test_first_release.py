"""Handouts that the first release of Fairmark made still check, hand in, and take a correction."""

import io
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.support import RIGHT, ROOT, fairmark, missing, write
from tests.web.conftest import start  # noqa: F401  # a fixture

FIRST_RELEASE = "1b00171"
TEST = """
    import pytest

    @pytest.mark.question("q1")
    @pytest.mark.parametrize("square", {})
    def test_accepts(student, square):
        assert student.load("toy").is_latin(square)
    """
MORE = TEST.format([[[2, 1], [1, 2]]])
FIRST_COURSE = {
    "course.yaml": "title: Toy course",
    "reference/toy/assignment.yaml": """
        title: Toy
        files: [toy.py]
        limits: {cpu_seconds: 1, memory_mb: 128}
        questions: [{id: q1, title: The checker, marks: 20}]
        """,
    "reference/toy/toy.py": f"# BEGIN SOLUTION\n{RIGHT}# END SOLUTION\n",
    "reference/toy/test_public.py": TEST.format([[[1]], [[1, 2], [2, 1]]]),
}


@pytest.fixture(scope="module")
def first_handout(tmp_path_factory):
    """Made by that commit's own code, from the repository's history."""
    folder = tmp_path_factory.mktemp("first")
    found = subprocess.run(
        ["git", "archive", FIRST_RELEASE, "grader", "ci", "cli.py"], cwd=ROOT, capture_output=True
    )
    if found.returncode:
        missing(f"This clone lacks the commit {FIRST_RELEASE}.")
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as tar:
        tar.extractall(folder, filter="data")
    course = write(folder / "course", FIRST_COURSE)
    subprocess.run(
        [sys.executable, "cli.py", "release", "toy", "--course", course, "--out", "toy"],
        cwd=folder,
        check=True,
    )
    return folder / "toy"


@pytest.fixture
def old(first_handout, tmp_path):
    return write(shutil.copytree(first_handout, tmp_path / "toy"), {"toy.py": RIGHT})


def test_it_checks_and_packs_by_itself_and_with_fairmark(old, python):
    for done in (python(old, "check.py"), fairmark("check", old)):
        assert (done.returncode, "2 of 2 public tests passed" in done.stdout) == (0, True), done.stderr
    assert "  toy.py\n" in fairmark("pack", old).stdout


@pytest.mark.parametrize("updater", ["its own", "fairmark"])
def test_it_takes_a_correction_that_uses_newer_settings(old, updater, python, tmp_path):
    course = write(tmp_path / "course", FIRST_COURSE)
    settings = course / "reference/toy/assignment.yaml"
    settings.write_text(settings.read_text().replace("cpu_seconds: 1,", "cpu_seconds: 1, load_seconds: 9,"))
    write(course, {"reference/toy/test_more.py": MORE})
    assert fairmark("release", "toy", "--out", tmp_path / "new.zip", cwd=course).returncode == 0
    if updater == "fairmark":
        done = fairmark("update", tmp_path / "new.zip", old)
    else:
        done = python(old, "check.py", "update", tmp_path / "new.zip")
    assert (done.returncode, "Added test_more.py." in done.stdout) == (0, True), done.stderr
    assert (old / "toy.py").read_text() == RIGHT
    assert "3 of 3 public tests passed" in python(old, "check.py").stdout
    assert "3 passed" in python(old, "-m", "pytest", "-q").stdout


@pytest.mark.docker
def test_it_hands_in_to_todays_site(old, start, python):  # noqa: F811
    with start() as site:
        done = python(old, "check.py", "submit", "--server", site.url, FAIRMARK_TOKEN=site.ada.make_token())
    assert (done.returncode, "2 of 2 public tests passed" in done.stdout) == (0, True), done.stderr
