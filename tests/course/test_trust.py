import pytest

from grader.course.assignment import Course
from grader.validate.samples import load_samples
from tests.support import ROOT, fairmark

COURSE = Course(ROOT)


@pytest.mark.docker
@pytest.mark.parametrize("name", COURSE.names)
def test_validate_passes(name):
    done = fairmark("validate", name, "--course", ROOT, "--seeds", "2", "--jobs", "2")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", COURSE.names)
def test_there_are_enough_samples(name):
    assignment = COURSE.assignment(name)
    marked = {question.id for question in assignment.spec.questions if not question.bonus}
    is_wrong = [bool(marked & sample.expect.keys()) for sample in load_samples(COURSE, assignment)]
    assert is_wrong.count(False) >= 3
    assert is_wrong.count(True) >= 8
