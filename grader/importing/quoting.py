"""What `release` would take for a leak: lines of the solution, or of hidden tests, that students get too."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.course.assignment import Assignment, Course
from grader.course.markers import NOT_SECRET
from grader.course.skeleton import skeleton
from grader.course.sources import notebook_bytes, read_notebook
from grader.importing.draft import Draft
from grader.importing.regions import with_not_secret
from grader.release.leaks import SOLUTION_TEXT, Scanner
from grader.text import first_few, listed

MAX_ROUNDS = 100
_QUOTED = re.compile(
    rf"(.+?), line \d+: {SOLUTION_TEXT} from reference/[^/]+/(.+?)(?:, cell (\d+))?, line (\d+): "
)


def _allowed(data: bytes, cell: str | None, line: int) -> bytes:
    if cell is None:
        return with_not_secret(data.decode(), line).encode()
    notebook = read_notebook("The reference", data)
    source = notebook.cells[int(cell) - 1]
    if source.is_code:
        text = with_not_secret(source.text, line)
    else:
        lines = source.lines
        lines[line - 1] += f" <!-- {NOT_SECRET} -->"
        text = "\n".join(lines)
    notebook.cells[int(cell) - 1] = replace(source, text=text)
    return notebook_bytes(notebook)


def settle_leaks(draft: Draft, staged: Callable[[], Assignment], stage: Path) -> None:
    """If the source says what students get, they may see it. If not, a test with such lines is hidden."""
    allowed: list[str] = []
    for _ in range(MAX_ROUNDS):
        assignment = staged()
        released = skeleton(assignment) | assignment.provided | assignment.public
        leaks = list(Scanner(Course(stage)).scan(released | {"handout.md": assignment.handout}))
        before = dict(draft.solution), dict(draft.public)
        for quote in dict.fromkeys(found.groups() for found in map(_QUOTED.match, leaks) if found):
            shown_in, path, cell, line = quote
            if shown_in in draft.provided and shown_in.endswith(".py"):
                continue  # a whole solution may lie in such a file
            if draft.has_own_handout and path in draft.solution:
                draft.solution[path] = _allowed(draft.solution[path], cell, int(line))
                allowed.append(f"{path}, cell {cell}" if cell else f"{path}, line {line}")
            elif shown_in in draft.public and shown_in not in draft.hidden:
                draft.hidden[shown_in] = draft.public.pop(shown_in)
                draft.notes.append(f"{shown_in} is hidden, as it holds lines of the solution.")
        if before == (draft.solution, draft.public):
            break
    if allowed:
        places = listed(list(dict.fromkeys(allowed)))
        draft.notes.append(
            f"Students already got these lines of the solution, which now say `{NOT_SECRET}`: {places}."
        )
    draft.notes += first_few([f"`release` will refuse this until it is mended: {leak}" for leak in leaks])
