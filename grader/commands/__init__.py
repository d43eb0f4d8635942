"""The command line. Each module here is a thin front, and is imported only when one of its commands runs."""

import ast
import atexit
import gc
import io
import sys
from difflib import get_close_matches
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from grader import __version__
from grader.client import command_line as client
from grader.client.streams import outlive_readers
from grader.errors import FairmarkError
from grader.text import printable

# The headings of --help, with the modules under each and their commands. A command is a function.
TASKS = {
    "Start a course": {"starter": ["init"], "doctor": ["doctor"], "demo": ["demo"]},
    "Write and hand out an assignment": {
        "importing": ["import"],
        "skeletons": ["skeletons"],
        "validate": ["validate"],
        "release": ["release", "autograder"],
    },
    "Grade a class": {
        "roster": ["roster"],
        "grade": ["grade", "regrade", "reports"],
        "explain": ["explain"],
        "evidence": ["evidence"],
        "similarity": ["similarity"],
    },
    "Give marks by hand": {"marks": ["sheet", "marks", "mark"]},
    "Deadlines and exceptions": {
        "policy": ["policy", "times", "extend", "override", "drop", "log"],
        "groups": ["group"],
    },
    "Send marks out": {"export": ["export"]},
    "Run the site": {"service": ["serve", "backup", "restore"]},
}
MODULES = {name: module for modules in TASKS.values() for module in modules for name in modules[module]}
# A module that is not listed here has Django started for it. `service` starts it with settings of its own.
WITHOUT_DJANGO = ("starter", "doctor", "importing", "skeletons", "validate", "release", "service")
SETTINGS: dict[str, Any] = {
    "context_settings": {"help_option_names": ["-h", "--help"]},
    "add_completion": False,
    "rich_markup_mode": None,  # importing Rich would double the time that --help takes
    "pretty_exceptions_enable": False,
}


class _Commands(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        app = typer.Typer(**SETTINGS)
        if cmd_name in MODULES:
            app.command(cmd_name)(_load(cmd_name))
        elif cmd_name in client.SUMMARIES:
            untouched = {"allow_extra_args": True, "ignore_unknown_options": True}
            app.command(cmd_name, add_help_option=False, context_settings=untouched)(_pass_to_client)
        else:
            close = get_close_matches(cmd_name, [*MODULES, *client.SUMMARIES], n=1)
            ctx.fail(f"No such command {cmd_name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
        return typer.main.get_command(app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Under headings, and with each summary whole."""
        sections = {
            task: {name: _summary(name) for names in modules.values() for name in names}
            for task, modules in TASKS.items()
        }
        sections["For students, in a handout"] = client.SUMMARIES
        for task, summaries in sections.items():
            with formatter.section(task):
                formatter.write_dl([(f"{name:10}", summary) for name, summary in summaries.items()])


def _function_name(command: str) -> str:
    return f"{command}_" if iskeyword(command) else command


def _load(command: str) -> Any:
    if MODULES[command] not in WITHOUT_DJANGO:
        import_module("grader.gradebook.database").set_up()
    return getattr(import_module(f"{__name__}.{MODULES[command]}"), _function_name(command))


def _summary(command: str) -> str:
    """Its docstring's first sentence, read from the source. Importing every command would take a second."""
    source = (Path(__file__).parent / f"{MODULES[command]}.py").read_bytes()
    functions = {each.name: each for each in ast.parse(source).body if isinstance(each, ast.FunctionDef)}
    docstring = ast.get_docstring(functions[_function_name(command)]) or ""
    return docstring.partition(". ")[0].removesuffix(".") + "."


def _pass_to_client(context: typer.Context) -> None:
    raise typer.Exit(client.run("fairmark", [str(context.info_name), *context.args]))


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
    app = typer.Typer(cls=_Commands, callback=_options, no_args_is_help=True, **SETTINGS)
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
