"""`fairmark import`"""

from pathlib import Path
from textwrap import TextWrapper
from typing import Annotated

import typer

from grader.commands.options import CourseDir, SandboxKind
from grader.commands.progress import say
from grader.commands.validate import sandbox_for_own_code, validate
from grader.course.assignment import Course
from grader.importing.adding import add, check_name, read_source
from grader.text import listed

_BULLET = TextWrapper(110, "  - ", "    ", break_long_words=False, break_on_hyphens=False)


def import_(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE",
            help="An Otter or nbgrader source notebook, or a folder with a solution and its tests.",
        ),
    ],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="What to call the new assignment.")],
    sandbox: SandboxKind = "docker",
    course_dir: CourseDir = Path(),
) -> None:
    """Bring in an assignment from Otter, nbgrader, Gradescope or plain tests."""
    course = Course(course_dir)
    check_name(course, name)
    draft = read_source(source)
    sandbox = sandbox_for_own_code(sandbox)
    say(f"Read {source} as {draft.kind}. Running its solution.")
    say(f"Wrote {', '.join(add(course, draft, name, sandbox))}")
    automatic = float(sum(question.marks for question in draft.questions))
    by_hand = float(sum(item.marks for question in draft.questions for item in question.written))
    say(f"  Questions: {listed([question.id for question in draft.questions])}")
    say(f"  Marks:     {automatic:g} from tests, and {by_hand:g} to give by hand")
    say(f"  Packages:  {', '.join(draft.packages) or 'none'}")
    say(f"  Limits:    {', '.join(f'{key} {value}' for key, value in draft.limits.items())}")
    if draft.provided:
        say(f"  Students also get: {listed(sorted(draft.provided))}")
    _show("Put `in_sandbox`, where a student's code could read or fool them:", draft.in_sandbox)
    _show("Not carried over:", draft.lost)
    _show("To check:", draft.notes)
    say("")
    validate(name, sandbox=sandbox, course_dir=course_dir)


def _show(heading: str, items: list[str]) -> None:
    if items:
        say(f"\n{heading}")
    for item in dict.fromkeys(items):
        say(_BULLET.fill(item))
