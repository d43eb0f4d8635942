"""Every assignment's totals in one table, for a spreadsheet or for Canvas."""

import re
from collections import Counter
from fractions import Fraction
from typing import TYPE_CHECKING

from grader.errors import FairmarkError
from grader.reports.exports.canvas import POINTS
from grader.reports.exports.marks import Export
from grader.reports.wording import shown
from grader.tables import csv_bytes

if TYPE_CHECKING:
    from grader.gradebook.course_totals import CourseRow, CourseTotals

HUNDRED = Fraction(100)


def export_course(totals: "CourseTotals", format: str) -> Export:
    """A mark that is held back, or is not final, is left blank."""
    if format not in ("csv", "canvas"):
        raise FairmarkError("Moodle takes one assignment at a time. With --all, use --format csv or canvas.")
    export = Export()
    rows = _for_canvas(totals, export) if format == "canvas" else _for_spreadsheet(totals, export)
    export.table = csv_bytes(rows, bom=format == "csv")
    return export


def _marks(totals: "CourseTotals", row: "CourseRow", export: Export) -> list[str]:
    marks = []
    for column in totals.columns:
        cell = row.cells[column.name]
        if cell.total is not None and not cell.held:
            export.marks += 1
            marks.append(shown(cell.total, column.out_of))
            continue
        marks.append("")
        if cell.counts:
            export.usual[f"No mark in {column.name} ({'held back' if cell.held else cell.state})"].append(
                row.student
            )
    return marks


def _for_spreadsheet(totals: "CourseTotals", export: Export) -> list[list[str]]:
    names = [column.name for column in totals.columns]
    shares = [f"{category} %" for category in totals.categories]
    rows = [["student", "name", "email", "section", *names, *shares, "course %", "late_days_left"]]
    for row in totals.rows:
        is_held = any(cell.held for cell in row.cells.values())  # a percentage would give the mark away
        percents = [
            "" if is_held else shown(p, HUNDRED) for p in (*row.category_percents.values(), row.percent)
        ]
        marks = _marks(totals, row, export)
        rows.append(
            [row.student, row.name, row.email, row.section, *marks, *percents, str(row.late_days_left)]
        )
    if totals.uncounted:
        export.noted["In no category of course.yaml, so not in the course's total"] += totals.uncounted
    return rows


def _for_canvas(totals: "CourseTotals", export: Export) -> list[list[str]]:
    """Canvas finds each column by its title, and works out the course's total by its own weights."""
    for title, count in Counter(column.title for column in totals.columns).items():
        if count > 1:
            raise FairmarkError(f"Canvas cannot tell apart the {count} assignments with the title {title!r}.")
        if re.search("(Current|Final) (Score|Points|Grade)", title):
            raise FairmarkError(f"Canvas would ignore a column called {title!r}. Give it another title.")
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *(c.title for c in totals.columns)],
        [POINTS, "", "", "", "", *(shown(column.out_of) for column in totals.columns)],
    ]
    for row in totals.rows:
        number = row.lms_ids.get("canvas", "")
        if not number:
            export.usual["No Canvas id, so Canvas will match by login or name"].append(row.student)
        login = "" if number else row.email or row.student
        rows.append([row.name, number, "", login, row.section, *_marks(totals, row, export)])
    return rows
