"""The commands of a handout's check.py. `fairmark check` comes here too."""

import argparse
import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from grader.client.streams import outlive_readers
from grader.errors import FairmarkError
from grader.text import printable

if TYPE_CHECKING:
    import pytest


def check(
    handout: Path,
    folder: Path,
    question: str | None = None,
    junit: Path | None = None,
    classroom50: Path | None = None,
) -> int:
    """Run the handout's public tests on the work in a folder. Returns the exit code."""
    from grader.client import ci, display
    from grader.client.check import precheck

    report = precheck(handout, folder, question)
    print(ci.inert(display.text(report)))
    if ci.on_github():
        ci.publish_to_github(report)
    if junit:
        ci.write_junit(report, junit)
    if classroom50:
        ci.write_classroom50(report, classroom50)
    return 0 if report.is_success else 1


def configure_pytest(config: "pytest.Config", folder: Path) -> None:
    import pytest

    from grader.client.manifest import read_kit
    from grader.client.work import read_own
    from grader.judge.pytest_plugin import configure

    try:
        kit = read_kit(folder)
        configure(config, kit.assignment, read_own(folder, kit.manifest), folder)
    except FairmarkError as error:
        raise pytest.UsageError(printable(str(error))) from None


def _run(handout: Path, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("python check.py", description="With no command, runs `check`.")
    commands = parser.add_subparsers(dest="command")
    run = commands.add_parser(
        "check", help="run the public tests; -q ID for one question, --junit FILE for XML"
    )
    run.add_argument("folder", nargs="?", type=Path, default=handout, help="where the work is")
    run.add_argument("-q", "--question", metavar="ID", help="run one question, in full detail")
    run.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    run.add_argument("--classroom50", type=Path, metavar="FILE", help="also write Classroom 50's result")
    packing = commands.add_parser("pack", help="pack the files to hand in, and say what is missing")
    packing.add_argument("--out", type=Path, metavar="FILE", help="the zip to write")
    updating = commands.add_parser("update", help="apply a corrected handout, leaving your work as it is")
    updating.add_argument("release", type=Path, help="the new handout's zip or folder")
    sending = commands.add_parser("submit", help="hand in to the course's site, and show the public results")
    sending.add_argument("--server", metavar="URL", help="the site; by default, FAIRMARK_SERVER")
    sending.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    is_named = arguments and arguments[0] in (*commands.choices, "-h", "--help")
    given = parser.parse_args(arguments if is_named else ["check", *arguments])
    if given.command == "pack":
        from grader.client.pack import pack

        return pack(handout, given.out)
    if given.command == "submit":
        from grader.client.submit import submit

        return submit(handout, given.server, None, given.junit)
    if given.command == "update":
        from grader.client.update import apply, read_release

        print(printable("\n".join(apply(read_release(given.release), handout))))
        return 0
    return check(handout, given.folder, given.question, given.junit, given.classroom50)


def main(handout: str, arguments: list[str]) -> int:
    outlive_readers()
    for stream in (sys.stdout, sys.stderr):  # a Windows console or pipe may lack a character
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(
        100_000
    )  # looking for garbage among the imports, now and at exit, takes a tenth of a run
    atexit.register(gc.freeze)
    try:
        return _run(Path(handout), arguments)
    except FairmarkError as error:
        print(printable(str(error)), file=sys.stderr)
    except ModuleNotFoundError as error:
        print(
            f"This Python lacks {error.name}. Remove the folder .venv, and run this again.", file=sys.stderr
        )
    except KeyboardInterrupt:
        return 130
    return 2
