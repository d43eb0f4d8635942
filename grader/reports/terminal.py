"""The summary that `grade` prints."""

from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from grader.gradebook.grades import TotalState
from grader.judge.scoring import Status
from grader.reports.summary import Summary
from grader.reports.wording import plural, shown
from grader.text import first_few, listed, printable

MAX_ROWS = 40  # a larger class is listed in index.html alone
MAX_LINES = 10
STYLES = {TotalState.FINAL: "bold", TotalState.NOT_GRADED: "red", TotalState.NEEDS_REVIEW: "yellow"}


def _text(text: str, style: str = "") -> Text:
    """As Text, so that Rich reads no markup in a name."""
    return Text(" ".join(printable(text).split()), style)


def _table(summary: Summary, width: int) -> Table:
    ids = [question.id for question in summary.spec.questions]
    longest = max(len(row.student) for row in summary.rows)
    if longest + sum(max(len(name), 5) + 2 for name in ids) + 27 > width:
        ids = []  # rather than cut a mark short
    table = Table(box=None, pad_edge=False)
    table.add_column("student", overflow="fold")
    for title in (*ids, f"tests/{shown(summary.auto_out_of)}", f"total/{shown(summary.out_of)}"):
        table.add_column(title, justify="right", no_wrap=True)
    for row in summary.rows:
        marks = (*row.marks[: len(ids)], shown(row.auto_marks, summary.auto_out_of))
        total = _text(shown(row.total, summary.out_of) or row.state, STYLES.get(row.state, "dim"))
        table.add_row(_text(row.student), *(mark or "-" for mark in marks), total)
    return table


def _lines(summary: Summary) -> list[Text]:
    counts = {status.replace("_", " "): summary.count(status) for status in Status}
    counts["not handed in"] = len(summary.missing)
    said = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    lines = [_text(f"{summary.spec.title}: {said or 'no students'}.", "bold")]
    if spread := summary.auto_spread:
        median, mean = (shown(marks, spread.out_of) for marks in (spread.median, spread.mean))
        full = f"{spread.bands[-1]:,} with full marks"
        lines.append(
            _text(f"From the tests: median {median}, mean {mean}, out of {shown(spread.out_of)}; {full}.")
        )
    if summary.unmarked:
        lines.append(_text(f"Awaiting a marker: {plural(summary.unmarked, 'written part')}."))
    for question, rows in summary.absent:
        who = listed([row.student for row in rows])
        lines.append(_text(f"No written answer for {question.id}, and so 0: {who}."))
    flagged = [f"{listed([row.student for row in rows])}: {' '.join(why)}" for why, rows in summary.flagged]
    if alarm := summary.alarm:
        flagged.insert(0, alarm)
    for title, items in (("Needs attention:", flagged), ("Given to no student:", summary.unassigned)):
        if items:
            lines.append(_text(title, "yellow"))
            few = first_few(items, MAX_LINES, "and {} more, in index.html")
            lines += [Text("  ") + _text(item) for item in few]
    return lines


def print_summary(summary: Summary, out: Path | None = None, console: Console | None = None) -> None:
    console = console or Console()
    if 0 < len(summary.rows) <= MAX_ROWS:
        console.print(_table(summary, console.width), "")
    for line in _lines(summary):
        console.print(line, soft_wrap=True)
    if out:
        console.print(Text(printable(f"Reports: {out / 'index.html'}")), soft_wrap=True)
