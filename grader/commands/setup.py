"""`fairmark init` and `fairmark doctor`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import CourseDir

app = typer.Typer()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the course goes.")]) -> None:
    """Make a new course, with one small assignment that works."""
    from grader.commands.starter import NAME, create
    from grader.text import printable

    create(folder)
    print(printable(f"Made a course in {folder}, with the assignment {NAME}. In that folder, try:"))
    print(f"  fairmark demo\n  fairmark validate\n  fairmark release {NAME} --out build/{NAME}")


@app.command()
def doctor(course_dir: CourseDir = Path()) -> None:
    """Say what is wrong with Docker, the image, the course or its gradebook."""
    from grader.commands.doctor import examine
    from grader.text import printable

    problems = 0
    for finding in examine(course_dir):
        problems += not finding.is_fine
        print(
            printable(f"{'ok' if finding.is_fine else 'PROBLEM':8}{finding.subject}: {finding.text}"),
            flush=True,
        )
    raise typer.Exit(1 if problems else 0)
