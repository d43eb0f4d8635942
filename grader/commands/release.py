"""`fairmark release` and `fairmark autograder`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.commands.options import AssignmentName, CourseDir

app = typer.Typer()


@app.command()
def release(
    name: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder, or a file that ends in .zip.")],
    update: Annotated[
        bool, typer.Option("--update", help="DIR is a student's folder: leave their work as it is.")
    ] = False,
    course_dir: CourseDir = Path(),
) -> None:
    """Write the handout, unless it would give something away."""
    from grader.client.update import apply
    from grader.course.assignment import Course
    from grader.release.publish import prepare, write
    from grader.text import printable

    course = Course(course_dir)
    files = prepare(course, name)
    if update:
        print(printable("\n".join(apply(files, out))))
    else:
        write(course, files, out, f"{name}/")
        earns = float(sum(course.assignment(name).spec.skeleton_earns.values()))
        print(
            printable(f"Released {name} to {out}. The scan found no leak, and the skeleton earns {earns:g}.")
        )


@app.command()
def autograder(
    name: AssignmentName,
    platform: Annotated[Literal["gradescope", "classroom50"], typer.Option("--for")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="A zip; for Classroom 50, a folder too.")],
    course_dir: CourseDir = Path(),
) -> None:
    """Write an autograder for Gradescope or Classroom 50."""
    from grader.course.assignment import Course
    from grader.release.platforms import for_classroom50, for_gradescope
    from grader.text import printable

    build = for_gradescope if platform == "gradescope" else for_classroom50
    print(printable(build(Course(course_dir), name, out)))
