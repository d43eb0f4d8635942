"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="A folder name under reference/.")]
CourseDir = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course's folder.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, max=256, help="Submissions to grade at once.")]
SandboxKind = Annotated[
    Literal["docker", "local"],
    typer.Option("--sandbox", help="`local` has no isolation: use it only for code that you trust."),
]
