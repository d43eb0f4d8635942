"""The command line. Each module here is a thin front, and imports what is heavy only when it runs."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from grader.errors import FairmarkError
from grader.text import printable


def main() -> None:
    app = typer.Typer(
        help="Hand out programming assignments, and grade them fairly.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # importing Rich would double the time that --help takes
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for module in iter_modules(__path__):
        if commands := getattr(import_module(f"{__name__}.{module.name}"), "app", None):
            app.add_typer(commands)
    try:
        app(prog_name="fairmark")
    except FairmarkError as error:
        print(f"fairmark: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
