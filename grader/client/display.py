"""A pre-check's report as text for a terminal: what to fix next in full, and the rest in a line each."""

from collections.abc import Iterator
from textwrap import indent

from grader.client.report import UNDECIDED, QuestionResult, Report, unpassed
from grader.judge.results import Outcome
from grader.reports.plain import describe, heading
from grader.text import first_few, printable

MAX_LISTED = 5


def _failures(row: QuestionResult, in_full: bool) -> Iterator[str]:
    failures = unpassed(row.tests)
    if in_full or failures:  # the student may be working on another option than the one that counts so far
        failures += unpassed(row.other_options)
    detailed, rest = (failures, []) if in_full else (failures[:1], failures[1:])
    for test, result in detailed:
        yield describe(test, result, notes=False) + "\n"
    if rest:
        yield from first_few([heading(*pair) for pair in rest], MAX_LISTED, "And {} more.")
        yield f"For the details, add -q {row.question.id}\n"
    if not failures and (blocked := [pair for pair in row.tests if pair[1].outcome is Outcome.BLOCKED]):
        yield describe(*blocked[0], notes=False) + "\n"


def _sign(row: QuestionResult) -> str:
    if not row.tests:
        return ""
    if row.count(Outcome.PASSED) == len(row.tests):
        return "ok"
    return "?" if row.count(Outcome.PASSED, *UNDECIDED) == len(row.tests) else "FAIL"


def text(report: Report) -> str:
    lines = [report.spec.title, ""]
    if report.notices:  # first, as a missing file or a syntax error is the cause of what follows
        lines.append("About your files:")
        lines += [f"  - {indent(notice, '    ').lstrip()}" for notice in report.notices]
        lines.append("")
    for row in report.questions:
        lines += _failures(row, in_full=report.question is not None)
    width = max(len(row.label) for row in report.questions)
    lines += [f"{_sign(row):5}{row.label:{width}}  {row.summary}" for row in report.questions]
    return printable("\n".join([*lines, "", report.verdict]))
