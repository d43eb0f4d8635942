"""Arguments that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, ParamSpec

import typer

if TYPE_CHECKING:
    from grader.gradebook.assignment_record import AssignmentRecord

Arguments = ParamSpec("Arguments")
AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="A folder name under reference/.")]
CourseDir = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course's folder.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, max=256, help="Submissions to grade at once.")
]
SandboxKind = Annotated[
    Literal["docker", "local"],
    typer.Option("--sandbox", help="`local` has no isolation: use it only for code that you trust."),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Grade on a Dask cluster, such as tls://HOST:8786."),
]
StudentName = Annotated[str, typer.Argument(metavar="STUDENT", help="An id, a name or an email address.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go on without asking.")]
By = Annotated[str | None, typer.Option("--by", metavar="NAME", help="Who, for the log. By default, you.")]


def uses_gradebook(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Start Django when this command runs, so that it can import the gradebook. Others stay quick."""

    @wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        from grader.gradebook.database import set_up

        set_up()
        command(*args, **kwargs)

    return run


def open_record(course_dir: Path, name: str) -> "AssignmentRecord":
    from grader.course.assignment import Course
    from grader.gradebook.assignment_record import AssignmentRecord

    return AssignmentRecord.open(Course(course_dir), name)
