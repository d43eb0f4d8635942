"""`fairmark serve`, `backup` and `restore`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import CourseDir, Jobs, Scheduler


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs --url.")] = "127.0.0.1",
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The https:// address of the TLS proxy in front."),
    ] = None,
    proxy: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where that proxy connects from.")
    ] = "127.0.0.1",
    attempts_per_hour: Annotated[
        int, typer.Option(min=1, metavar="N", help="For each student and assignment.")
    ] = 20,
    quota_mb: Annotated[
        int, typer.Option(min=1, metavar="MB", help="Unpacked work, for each student and assignment.")
    ] = 250,
    invite: Annotated[bool, typer.Option("--invite", help="Print a link for one more instructor.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Run the site for students, markers and instructors, and grade what comes in."""
    from grader.web.config import Address
    from grader.web.server import serve as run

    run(course_dir, Address(host, port, url, proxy), jobs, scheduler, attempts_per_hour, quota_mb, invite)


def backup(
    out: Annotated[Path, typer.Argument(metavar="FILE", help="A zip to create.")],
    course_dir: CourseDir = Path(),
) -> None:
    """Save the gradebook, with all submitted work and accounts, in one file. The service may be running."""
    from grader.web import backups
    from grader.workers.last_good import home_of

    backups.backup(home_of(course_dir), os.environ.get("FAIRMARK_DATABASE_URL"), out)
    print(f"Saved the gradebook in {out}. It holds marks and students' work: keep it private.")


def restore(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")], course_dir: CourseDir = Path()
) -> None:
    """Make a backup the gradebook of a course that has none."""
    from grader.web import backups
    from grader.workers.last_good import home_of

    backups.restore(home_of(course_dir), os.environ.get("FAIRMARK_DATABASE_URL"), source)
    print(f"Restored the gradebook from {source}.")
