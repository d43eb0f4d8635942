"""`fairmark check` and `fairmark pack`: what a handout's check.py does, for those who have Fairmark."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
Folder = Annotated[Path, typer.Argument(metavar="[DIR]", help="A handout, with your work in it.")]


@app.command()
def check(
    folder: Folder = Path(),
    question: Annotated[
        str | None, typer.Option("--question", "-q", metavar="ID", help="Run one question, in full detail.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Run a handout's public tests on your own work, with no sandbox."""
    from grader.client.main import check as run

    raise typer.Exit(run(folder, folder, question, junit))


@app.command()
def pack(
    folder: Folder = Path(),
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The zip to write.")] = None,
) -> None:
    """Pack the files to hand in, and say what is missing."""
    from grader.client.pack import pack as run

    raise typer.Exit(run(folder, out))
