"""One test's result as plain text. This ships with the pre-check, so it imports nothing heavy.

It shows all that it is given: put a result through `student_view` before showing it to a student.
"""

from textwrap import indent

from grader.judge.results import Figure, Outcome, TestInfo, TestResult
from grader.text import printable

WORDS = {
    Outcome.PASSED: "passed",
    Outcome.FAILED: "failed",
    Outcome.ERROR: "raised an exception",
    Outcome.TIMEOUT: "ran out of time",
    Outcome.MEMORY: "ran out of memory",
    Outcome.CRASHED: "crashed",
    Outcome.BLOCKED: "not run",
    Outcome.NEEDS_REVIEW: "needs review",
    Outcome.NOT_GRADED: "not graded",
}

# What an outcome means, for when there is no message, as with a hidden test.
MEANINGS = {
    Outcome.FAILED: "The code did not do what the test asks.",
    Outcome.ERROR: "The code raised an exception.",
    Outcome.TIMEOUT: "The code did not finish in time. Look for an endless loop, or for needless work.",
    Outcome.MEMORY: "The code used too much memory. Look for something that grows without end.",
    Outcome.CRASHED: "The code ended its process instead of returning.",
    Outcome.BLOCKED: "This test needs an earlier one that did not pass. Start with that one.",
    Outcome.NEEDS_REVIEW: "The tests cannot judge this, so a person will.",
    Outcome.NOT_GRADED: "This could not be graded, through no fault of the work. It will be tried again.",
}


def reason(result: TestResult) -> str:
    """Why a test did not pass: never empty, unless it passed."""
    return result.message.strip("\n") if result.message.strip() else MEANINGS.get(result.outcome, "")


def hint(test: TestInfo, result: TestResult) -> str:
    """The instructor's hint, if the code ran and fell short. Otherwise it would point at the wrong thing."""
    if result.outcome in (Outcome.PASSED, Outcome.BLOCKED, Outcome.NOT_GRADED) or not result.hint_applies:
        return ""
    return test.hint


def heading(test: TestInfo, result: TestResult) -> str:
    """Such as `q1.2 Sorts two items: failed`."""
    return printable(f"{test.question}.{test.ordinal} {test.title.rstrip('.')}: {WORDS[result.outcome]}")


def grid(figure: Figure) -> str:
    """Marked cells are in brackets."""
    width = max((len(cell) for row in figure.rows for cell in row), default=0)
    marked = set(figure.marked)
    return "\n".join(
        "".join(
            ("[{}]" if (r, c) in marked else " {} ").format(cell.rjust(width)) for c, cell in enumerate(row)
        )
        for r, row in enumerate(figure.rows)
    )


def details(test: TestInfo, result: TestResult, *, notes: bool = True, output: bool = True) -> str:
    """All but the heading: the cause first, and any hint last.

    Every test repeats the loader's notes, so a list may prefer to give them once.
    """
    sections = [
        ("", reason(result)),
        ("", result.traceback),
        ("Calls", "\n".join(result.calls)),
        *((figure.caption or "Figure", grid(figure)) for figure in result.figures),
        ("Printed", result.output if output else ""),
        *(("Note", f"{note.text}\n{note.detail}") for note in result.notes if notes),
        *(("For the marker", remark) for remark in result.remarks),
        ("Hint", hint(test, result)),
    ]
    return printable("\n".join(_section(label, text.rstrip()) for label, text in sections if text.strip()))


def _section(label: str, text: str) -> str:
    if not label:
        return text
    label = label.rstrip(".:")
    return f"{label}:\n{indent(text, '  ')}" if "\n" in text else f"{label}: {text}"


def describe(test: TestInfo, result: TestResult, *, notes: bool = True) -> str:
    """The heading, with the details indented below it."""
    return f"{heading(test, result)}\n{indent(details(test, result, notes=notes), '    ')}".rstrip()
