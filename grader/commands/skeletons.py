"""`fairmark skeletons`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import CourseDir
from grader.commands.progress import say
from grader.course.assignment import Course
from grader.release.skeletons import drift, refresh


def skeletons(
    name: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if any differs.")] = False,
    course_dir: CourseDir = Path(),
) -> None:
    """Write skeletons/ from the reference's marked regions."""
    course = Course(course_dir)
    changes = drift(course, name)
    if not changes:
        say("The skeletons are up to date.")
    elif check:
        for path in changes:
            say(f"Out of date: skeletons/{path}")
        say("Run `fairmark skeletons`, and commit the result.")
        raise typer.Exit(1)
    else:
        refresh(course, changes)
        for path, data in changes.items():
            say(f"{'Removed' if data is None else 'Wrote'} skeletons/{path}")
