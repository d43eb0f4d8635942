"""The command line. Each module here is a thin front, and imports what is heavy only when it runs."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import NoReturn

import typer

from grader.client.streams import outlive_readers
from grader.errors import FairmarkError
from grader.text import printable

MODULES = (  # in the order of a term, which is the order of --help
    *("setup", "demo", "skeletons", "validate", "release", "check", "roster", "grade", "explain"),
    *("evidence", "marks", "policy", "similarity", "export", "service"),
)


def main() -> None:
    gc.set_threshold(50_000)  # importing Django and pytest makes many objects, and no garbage
    atexit.register(gc.freeze)  # nor is there any use in collecting at exit
    outlive_readers()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name need not fit the terminal's encoding
    app = typer.Typer(
        help="Hand out programming assignments, and grade them fairly.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # importing Rich would double the time that --help takes
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for module in MODULES:
        app.add_typer(import_module(f"{__name__}.{module}").app)
    try:
        app(prog_name="fairmark")
    except (FairmarkError, OSError) as error:
        _stop(str(error))
    except Exception as error:
        from django.db import DatabaseError

        if not isinstance(error, DatabaseError):
            raise
        _stop(f"The gradebook cannot be read: {error}. If it is damaged, restore a backup.")


def _stop(message: str) -> NoReturn:
    print(f"fairmark: {printable(message)}", file=sys.stderr)
    sys.exit(2)
