"""`fairmark demo`"""

import shutil
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grader.commands.grade import grade_all, report_run
from grader.commands.options import CourseDir, Jobs, uses_gradebook
from grader.commands.progress import say
from grader.errors import FairmarkError

if TYPE_CHECKING:
    from grader.gradebook.assignment_record import AssignmentRecord
    from grader.intake.submission import Submission

app = typer.Typer()


@app.command()
@uses_gradebook
def demo(
    name: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all.")] = None,
    jobs: Jobs = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Grade the samples as an invented class. The real gradebook is not touched."""
    from grader.course.assignment import Course
    from grader.gradebook.assignment_record import AssignmentRecord
    from grader.gradebook.attempts import record_attempts
    from grader.gradebook.audit_log import Actor
    from grader.gradebook.database import locked, make_home
    from grader.workers.runs import Run
    from grader.workers.workers import Workers

    course = Course(course_dir)
    if not (names := [course.assignment(name).name] if name else course.names):
        raise FairmarkError(f"{course.root} has no reference/NAME/assignment.yaml to grade.")
    home, actor, code = course.home / "demo", Actor.local(None, "the demo"), 0
    make_home(course.home)
    with locked(course.home / "demo.lock"), Workers(_sandbox(), jobs) as workers:
        shutil.rmtree(home, ignore_errors=True)
        for name in names:
            record = AssignmentRecord.open(course, name, home)
            say(f"\n{name}: an invented class, made of the reference and the samples.")
            run = Run.start(record, workers, actor)
            grade_all(run, record_attempts(record, _invented_class(record), actor))
            code |= report_run(run, home / "reports" / name)
    say("\nThe reports are ready. Open in a browser:")
    for name in names:
        say(f"  {home / 'reports' / name / 'index.html'}")
    say(f"To try other commands on the invented class, set FAIRMARK_HOME={home}")
    raise typer.Exit(code)


def _sandbox() -> Literal["docker", "local"]:
    from grader.sandbox import engine
    from grader.sandbox.errors import NoEngine

    try:
        engine.check()
    except NoEngine as error:
        cause = str(error).partition(". ")[0]
        say(f"{cause}, so the demo runs locally, with no sandbox: all of its code is the course's own.")
        return "local"
    return "docker"


def _invented_class(record: "AssignmentRecord") -> list["Submission"]:
    from grader.course.skeleton import regions, skeleton
    from grader.intake.submission import Submission, Work
    from grader.validate.samples import load_samples

    works = {"reference": Work(record.assignment.solution)}
    if regions(record.assignment):
        works["skeleton"] = Work(skeleton(record.assignment))
    works |= {sample.name: sample.work for sample in load_samples(record.course, record.assignment)}
    return [Submission(name, f"{name} (invented)", partial(works.__getitem__, name)) for name in works]
