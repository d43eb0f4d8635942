"""The repository's own assignments. benchmarks/new_student.py goes further, and takes longer."""

import pytest

from grader.course.assignment import Course
from grader.files import write_folder
from grader.release.publish import prepare
from grader.release.skeletons import drift
from tests.support import ROOT

COURSE = Course(ROOT)


def test_the_committed_skeletons_have_not_drifted():
    assert COURSE.names
    assert not list(drift(COURSE)), "run `fairmark skeletons`"


@pytest.mark.parametrize("name", COURSE.names)
def test_each_is_released_and_its_skeleton_fails_with_a_cause(name, tmp_path, python):
    """A release is also proof that the reference passes the pre-check."""
    write_folder(tmp_path, prepare(COURSE, name))
    done = python(tmp_path, "check.py")
    assert (done.returncode, done.stderr) == (1, "")
    assert "Hint: " in done.stdout or "not written yet" in done.stdout
    assert "Still as handed out" in done.stdout
