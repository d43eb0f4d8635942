"""The command line. Each module here is a thin front, and imports what is heavy only when it runs."""

import atexit
import gc
import io
import sys
from importlib import import_module
from itertools import chain, groupby
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from grader import __version__
from grader.client.streams import outlive_readers
from grader.errors import FairmarkError
from grader.text import printable

# The headings of --help, with the modules under each. For a new module, give it an `app` and name it here.
TASKS = {
    "Start a course": ("setup", "demo"),
    "Write and hand out an assignment": ("importing", "skeletons", "validate", "release"),
    "Grade a class": ("roster", "grade", "explain", "evidence", "similarity"),
    "Give marks by hand": ("marks",),
    "Deadlines and exceptions": ("policy", "groups"),
    "Send marks out": ("export",),
    "Run the site": ("service",),
    "For students, in a handout": ("check",),
}


class _ByTask(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Under headings, and with each summary whole."""
        tasks = {f"{__name__}.{module}": task for task, modules in TASKS.items() for module in modules}
        for task, group in groupby(self.commands.items(), lambda pair: tasks[pair[1].callback.__module__]):
            with formatter.section(task):
                formatter.write_dl([(f"{name:10}", each.get_short_help_str(1000)) for name, each in group])


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"fairmark {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Hand out programming assignments, and grade them fairly."""


def main() -> None:
    gc.set_threshold(50_000)  # importing Django and pytest makes many objects, and no garbage
    atexit.register(gc.freeze)  # nor is there any use in collecting at exit
    outlive_readers()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name need not fit the terminal's encoding
    app = typer.Typer(
        cls=_ByTask,
        callback=_options,
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # importing Rich would double the time that --help takes
        pretty_exceptions_enable=False,
    )
    for module in chain(*TASKS.values()):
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
