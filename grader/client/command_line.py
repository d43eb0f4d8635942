"""The students' commands, defined once: `python check.py pack` and `fairmark pack` both come here.

It uses argparse, so that a handout has nothing more to install or to wait for.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.errors import FairmarkError
from grader.text import printable

SUMMARIES = {
    "check": "Run the public tests on your own work.",
    "pack": "Pack the files to hand in, and say what is missing.",
    "submit": "Hand in to the course's site, and show the public results.",
    "update": "Apply a corrected handout, and leave your work as it is.",
}


def _parser(program: str, here: Path) -> ArgumentParser:
    parser = ArgumentParser(program, description="With no command, runs `check`.")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    check, pack, submit, update = (
        commands.add_parser(name, help=summary, description=summary) for name, summary in SUMMARIES.items()
    )
    update.add_argument("release", type=Path, metavar="NEW", help="the new handout's zip or folder")
    for each in (check, pack, update):
        each.add_argument("path", nargs="?", type=Path, default=here, metavar="DIR", help="where the work is")
    for each in (check, submit):
        each.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    check.add_argument("-q", "--question", metavar="ID", help="run one question, in full detail")
    check.add_argument("--classroom50", type=Path, metavar="FILE", help="also write Classroom 50's result")
    pack.add_argument("--out", type=Path, metavar="FILE", help="the zip to write")
    add = submit.add_argument
    add("path", nargs="?", type=Path, default=here, metavar="PATH", help="a handout, a zip or one file")
    add("--server", metavar="URL", help="the site; by default, FAIRMARK_SERVER")
    add("--assignment", metavar="NAME", help="needed when PATH is a file")
    add("--wait", type=float, default=600, metavar="SECONDS", help="for results; 0 gets just the receipt")
    add(
        "--earlier",
        choices=("keep", "drop"),
        help="what to do about files that your last attempt had and this one lacks; by default, ask",
    )
    return parser


def run(program: str, arguments: list[str], handout: Path | None = None) -> int:
    """Returns the exit code. `handout` is the folder of the check.py that was run, if one was."""
    if not arguments or arguments[0] not in (*SUMMARIES, "-h", "--help"):
        arguments = ["check", *arguments]
    given = _parser(program, handout or Path()).parse_args(arguments)
    try:
        return _carry_out(given, handout)
    except FairmarkError:
        raise
    except ModuleNotFoundError as error:
        raise FairmarkError(f"This Python lacks {error.name}. Remove .venv, and run this again.") from None
    except Exception as error:  # left to Python, it would exit with 1, as a failed test does
        import traceback

        print(printable(traceback.format_exc()), file=sys.stderr)
        raise FairmarkError(
            f"Fairmark failed ({type(error).__name__}). That says nothing of your work. Tell your instructor."
        ) from None


def _carry_out(given: Namespace, handout: Path | None) -> int:
    if given.command == "pack":
        from grader.client.pack import pack

        return pack(given.path, given.out)
    if given.command == "submit":
        from grader.client.submit import submit

        return submit(given.path, given.server, given.assignment, given.junit, given.wait, given.earlier)
    if given.command == "update":
        from grader.client.update import apply, read_release

        print(printable("\n".join(apply(read_release(given.release), given.path))))
        return 0
    from grader.judge.spawning import start_early

    start_early()  # the judge imports pytest while the rest is imported and read
    from grader.client.check import check

    return check(handout or given.path, given.path, given.question, given.junit, given.classroom50)
