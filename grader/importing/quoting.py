"""What `release` would take for a leak: lines of the solution, or of hidden tests, that students get too."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.course.assignment import Assignment, Course
from grader.course.markers import NOT_SECRET
from grader.course.skeleton import skeleton
from grader.course.sources import notebook_bytes, read_notebook
from grader.importing.draft import Draft
from grader.importing.regions import with_not_secret
from grader.release.leaks import Scanner, Secret
from grader.text import first_few, listed

MAX_ROUNDS = 100


def _allow(draft: Draft, secret: Secret, folder: str) -> str:
    """Mark that line of the reference as no secret. Returns its place, for a note."""
    path, line = secret.solution, secret.line
    if not path.endswith(".ipynb"):
        draft.solution[path] = with_not_secret(draft.solution[path].decode(), line).encode()
        return f"{path}, line {line}"
    notebook = read_notebook(folder + path, draft.solution[path])
    index = [cell.where for cell in notebook.cells].index(secret.where)
    source = notebook.cells[index]
    if source.is_code:
        text = with_not_secret(source.text, line)
    else:
        lines = source.lines
        lines[line - 1] += f" <!-- {NOT_SECRET} -->"
        text = "\n".join(lines)
    notebook.cells[index] = replace(source, text=text)
    draft.solution[path] = notebook_bytes(notebook)
    return secret.where.removeprefix(folder)


def settle_leaks(draft: Draft, staged: Callable[[], Assignment], stage: Path) -> None:
    """If the source says what students get, they may see it. If not, a test with such lines is hidden."""
    allowed: list[str] = []
    for _ in range(MAX_ROUNDS):
        assignment = staged()
        released = skeleton(assignment) | assignment.provided | assignment.public
        leaks = list(Scanner(Course(stage)).scan(released | {"handout.md": assignment.handout}))
        before = dict(draft.solution), dict(draft.public)
        # A file may quote one line twice.
        quotes = {(leak.file, str(leak.secret)): leak.secret for leak in leaks if leak.quotes_a_solution}
        for (shown_in, _), secret in quotes.items():
            if shown_in in draft.provided and shown_in.endswith(".py"):
                continue  # a whole solution may lie in such a file
            if draft.has_own_handout and secret and secret.solution in draft.solution:
                allowed.append(_allow(draft, secret, f"reference/{assignment.name}/"))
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
    warning = "`release` will refuse this until it is mended"
    draft.notes += first_few([f"{warning}: {leak.sentence}" for leak in leaks])
