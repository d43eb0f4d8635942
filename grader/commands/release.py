"""`fairmark release` and `fairmark autograder`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.client.update import apply
from grader.commands.options import AssignmentName, CourseDir
from grader.commands.progress import say
from grader.course.assignment import Course
from grader.release.platforms import for_classroom50, for_gradescope
from grader.release.publish import prepare, write


def release(
    name: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder, or a file that ends in .zip.")],
    update: Annotated[
        bool, typer.Option("--update", help="DIR is a student's folder: leave their work as it is.")
    ] = False,
    course_dir: CourseDir = Path(),
) -> None:
    """Write the handout, unless it would give something away."""
    course = Course(course_dir)
    files = prepare(course, name)
    if update:
        say("\n".join(apply(files, out)))
    else:
        write(course, files, out, f"{name}/")
        earns = float(sum(course.assignment(name).spec.skeleton_earns.values()))
        say(f"Released {name} to {out}. The scan found no leak, and the skeleton earns {earns:g}.")


def autograder(
    name: AssignmentName,
    platform: Annotated[Literal["gradescope", "classroom50"], typer.Option("--for")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="A zip; for Classroom 50, a folder too.")],
    course_dir: CourseDir = Path(),
) -> None:
    """Write an autograder for Gradescope or Classroom 50."""
    build = for_gradescope if platform == "gradescope" else for_classroom50
    say(build(Course(course_dir), name, out))
