"""`fairmark doctor`"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import typer

from grader.commands.options import CourseDir
from grader.commands.progress import say
from grader.course.assignment import Course
from grader.errors import FairmarkError, suggest
from grader.gradebook.database import FILE, damage
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.results import Outcome
from grader.python.runtime import distributions
from grader.release.skeletons import drift
from grader.reports.plain import reason
from grader.sandbox import engine
from grader.sandbox.errors import SandboxError
from grader.text import clip


class Finding(NamedTuple):
    subject: str
    is_fine: bool
    text: str


def doctor(course_dir: CourseDir = Path()) -> None:
    """Say what is wrong with Docker, the image, the course or its gradebook."""
    problems = 0
    for finding in examine(course_dir):
        if not finding.is_fine:
            problems += 1
        say(f"{'ok' if finding.is_fine else 'PROBLEM':8}{finding.subject}: {finding.text}")
    raise typer.Exit(1 if problems else 0)


def _examine(subject: str, look: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, look())
    except (FairmarkError, SandboxError, OSError) as error:
        return Finding(subject, False, str(error))


def _engine() -> str:
    engine.check()
    return f"engine {engine.client().version()['Version']} enforces the limits"


def _layout(course: Course) -> str:
    if not course.names:
        raise FairmarkError("There is no reference/NAME/assignment.yaml.")
    for part in ("reference", "tests_hidden", "data"):
        for folder in sorted((course.root / part).glob("[!._]*/")):
            if folder.is_dir() and folder.name not in course.names:
                raise FairmarkError(
                    f"{part}/{folder.name} is not used: there is no reference/{folder.name}/assignment.yaml. "
                    + suggest(folder.name, course.names)
                )
    return f"{course.spec.title}, with {', '.join(course.names)}"


def _home(course: Course) -> str:
    nearest = next(path for path in (course.home, *course.home.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise FairmarkError(f"{course.home} cannot be written. Set FAIRMARK_HOME to a folder that can.")
    path = course.home / FILE
    if not os.environ.get("FAIRMARK_DATABASE_URL") and path.exists() and (fault := damage(path)):
        raise FairmarkError(
            f"{path} is damaged ({fault}). Move its folder away, keep it, and `fairmark restore` a backup."
        )
    return f"kept in {course.home}"


def _tests(course: Course, name: str) -> str:
    assignment = course.assignment(name)
    distributions(assignment.spec.packages)
    hidden = [test.hidden for test in plan(assignment)]
    return f"{hidden.count(False)} public and {hidden.count(True)} hidden"


def _skeleton(course: Course, name: str) -> str:
    if drift(course, name):
        raise FairmarkError(f"skeletons/{name} is out of date. Run `fairmark skeletons`.")
    return "up to date"


def _image(course: Course, name: str) -> str:
    """Builds it if need be, and runs the reference on one test in it."""
    assignment = course.assignment(name)
    runtime = runtime_for(assignment, "docker")
    only = frozenset(test.id for test in plan(assignment)[:1])
    for result in judge(Job(assignment, Work(assignment.solution), 0, runtime, only=only)):
        if result.outcome is not Outcome.PASSED:
            raise SandboxError(
                f"In {runtime.image}, the reference fails {result.id}: {clip(reason(result), 500)}"
            )
    return f"{runtime.image} runs Python {runtime.python}"


def examine(root: Path) -> Iterator[Finding]:
    """One fault does not hide the others, except those that follow from it."""
    yield (docker := _examine("Docker", _engine))
    try:
        course = Course(root)
    except FairmarkError as error:
        yield Finding("Course", False, str(error))
        return
    yield _examine("Course", partial(_layout, course))
    yield _examine("Gradebook", partial(_home, course))
    for name in course.names:
        tests = _examine(f"{name} tests", partial(_tests, course, name))
        yield tests
        skeleton = _examine(f"{name} skeleton", partial(_skeleton, course, name))
        if skeleton.text != tests.text:  # one fault can break both
            yield skeleton
        if docker.is_fine and tests.is_fine:
            yield _examine(f"{name} image", partial(_image, course, name))
