"""`fairmark skeletons`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import CourseDir

app = typer.Typer()


@app.command()
def skeletons(
    name: Annotated[str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if any differs.")] = False,
    course_dir: CourseDir = Path(),
) -> None:
    """Write skeletons/ from the reference's marked regions."""
    from grader.course.assignment import Course
    from grader.release.skeletons import drift, refresh
    from grader.text import printable

    course = Course(course_dir)
    changes = drift(course, name)
    if not check:
        refresh(course, changes)
    for path, data in changes.items():
        verb = "Out of date:" if check else "Removed" if data is None else "Wrote"
        print(printable(f"{verb} skeletons/{path}"))
    if check and changes:
        print("Run `fairmark skeletons`, and commit the result.")
        raise typer.Exit(1)
    if not changes:
        print("The skeletons are up to date.")
