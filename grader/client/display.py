"""A pre-check's report as text for a terminal: what to fix next in full, and the rest in a line each."""

from collections.abc import Iterator
from textwrap import indent

from grader.client.precheck import Report, Row, failed
from grader.judge.results import Outcome
from grader.reports.plain import describe, heading
from grader.text import printable

MAX_LISTED = 5


def _failures(row: Row, in_full: bool) -> Iterator[str]:
    failures = failed(row.tests + row.spare * in_full)
    detailed = len(failures) if in_full else 1
    for test, result in failures[:detailed]:
        yield describe(test, result, notes=False) + "\n"
    rest = failures[detailed:]
    yield from (heading(*pair) for pair in rest[:MAX_LISTED])
    if rest:
        more = f"And {len(rest) - MAX_LISTED} more. " if len(rest) > MAX_LISTED else ""
        yield f"{more}For the details, add -q {row.question.id}\n"
    if not failures and (blocked := [pair for pair in row.tests if pair[1].outcome is Outcome.BLOCKED]):
        yield describe(*blocked[0], notes=False) + "\n"


def _tally(row: Row) -> str:
    if not row.tests:
        return "no public tests"
    blocked = sum(result.outcome is Outcome.BLOCKED for _, result in row.tests)
    parts = [f"{row.passed} of {len(row.tests)} passed"]
    parts += [f"{blocked} waiting on an earlier test"] * bool(blocked)
    parts += ["and one option is enough"] * bool(row.spare)
    return ", ".join(parts)


def text(report: Report) -> str:
    lines = [report.manifest.spec.title, ""]
    for row in report.rows:
        lines += _failures(row, in_full=report.question is not None)
    if report.notices:
        lines += [
            "About your files:",
            *(f"  - {indent(notice, '    ').lstrip()}" for notice in report.notices),
            "",
        ]
    width = max(len(row.label) for row in report.rows)
    for row in report.rows:
        sign = "" if not row.tests else "ok" if row.passed == len(row.tests) else "FAIL"
        lines.append(f"{sign:5}{row.label:{width}}  {_tally(row)}")
    return printable("\n".join([*lines, "", report.verdict]))
