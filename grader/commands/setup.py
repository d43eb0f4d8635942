"""`fairmark init` and `fairmark doctor`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import CourseDir
from grader.commands.progress import say

app = typer.Typer()
EXAMPLE_HELP = "function, notebook, script, java, c or student-tests. If DIR is a course, it is added."


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where the course goes.")] = Path(),
    example: Annotated[str | None, typer.Option(metavar="NAME", help=EXAMPLE_HELP)] = None,
) -> None:
    """Make a new course, with one small assignment that works."""
    from grader.commands.starter import create

    name = create(folder, example)
    say(f"The course in {folder} has the assignment {name}. In that folder, try:")
    say(f"  fairmark demo {name}\n  fairmark validate {name}\n  fairmark release {name} --out build/{name}")


@app.command()
def doctor(course_dir: CourseDir = Path()) -> None:
    """Say what is wrong with Docker, the image, the course or its gradebook."""
    from grader.commands.doctor import examine

    problems = 0
    for finding in examine(course_dir):
        problems += not finding.is_fine
        say(f"{'ok' if finding.is_fine else 'PROBLEM':8}{finding.subject}: {finding.text}")
    raise typer.Exit(1 if problems else 0)
