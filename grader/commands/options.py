"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grader.errors import FairmarkError

if TYPE_CHECKING:
    from grader.gradebook.assignment_record import AssignmentRecord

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


def unless_none(text: str) -> str | None:
    if not text.strip():
        raise FairmarkError("A value is empty. To withdraw what was entered before, write `none`.")
    return None if text.strip().lower() == "none" else text


def open_record(course_dir: Path, name: str) -> "AssignmentRecord":
    from grader.course.assignment import Course
    from grader.gradebook.assignment_record import AssignmentRecord  # not every command starts Django

    return AssignmentRecord.open(Course(course_dir), name)
