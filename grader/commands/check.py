"""`fairmark check`, `pack`, `submit` and `update`. They are defined in `grader.client.command_line`."""

import typer

from grader.client.command_line import SUMMARIES, run

app = typer.Typer()


def _pass_on(context: typer.Context) -> None:
    raise typer.Exit(run("fairmark", [str(context.info_name), *context.args]))


for name, summary in SUMMARIES.items():
    untouched = {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command(name, help=summary, add_help_option=False, context_settings=untouched)(_pass_on)
