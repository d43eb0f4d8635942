"""Judge a few lines of code against a few lines of tests."""

from textwrap import dedent

from grader.course.assignment import Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, runtime_for
from tests.support import write

HEADER = 'import pytest\npytestmark = pytest.mark.question("q1")\n'


def results(course, files, sandbox="docker", **options):
    """For the toy course. `files` may be the text of toy.py."""
    files = {"toy.py": files} if isinstance(files, str | bytes) else files
    work = Work(
        {name: text if isinstance(text, bytes) else dedent(text).encode() for name, text in files.items()}
    )
    assignment = Course(course).assignment("toy")
    return judge(Job(assignment, work, options.pop("seed", 7), runtime_for(assignment, sandbox), **options))


def outcomes(*args, **options):
    return [str(result.outcome) for result in results(*args, **options)]


def rewrite(course, tests, reference=None):
    """Make these the toy's only tests."""
    (course / "reference/toy/test_public.py").unlink(missing_ok=True)
    write(course, {"tests_hidden/toy/test_toy.py": HEADER + dedent(tests)})
    if reference is not None:
        write(course, {"reference/toy/toy.py": reference})
    return course
