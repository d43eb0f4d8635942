"""Every assignment's totals in one table, for a spreadsheet or for Canvas."""

from collections import Counter
from fractions import Fraction

from grader.errors import FairmarkError
from grader.gradebook.course_totals import CourseRow, CourseTotals
from grader.reports.exports.canvas import id_cells, new_header
from grader.reports.exports.marks import Export
from grader.reports.wording import shown
from grader.tables import csv_bytes

HUNDRED = Fraction(100)


def export_course(totals: CourseTotals, format: str) -> Export:
    """A mark that is held back, or is not final, is left blank."""
    if format not in ("csv", "canvas"):
        raise FairmarkError("Moodle takes one assignment at a time. With --all, use --format csv or canvas.")
    export = Export()
    rows = _for_canvas(totals, export) if format == "canvas" else _for_spreadsheet(totals, export)
    export.table = csv_bytes(rows, bom=format == "csv")
    return export


def _marks(totals: CourseTotals, row: CourseRow, export: Export) -> list[str]:
    marks = []
    for column in totals.columns:
        cell = row.cells[column.name]
        if cell.total is not None and not cell.held:
            export.marks += 1
            marks.append(shown(cell.total, column.out_of))
            continue
        marks.append("")
        if cell.counts:
            why = "held back" if cell.held else cell.state
            export.routine[f"No mark in {column.name} ({why})"].append(row.student)
    return marks


def _for_spreadsheet(totals: CourseTotals, export: Export) -> list[list[str]]:
    names = [column.name for column in totals.columns]
    shares = [f"{category} %" for category in totals.categories]
    rows = [["student", "name", "email", "section", *names, *shares, "course %", "late_days_left"]]
    for row in totals.rows:
        is_held = any(cell.held for cell in row.cells.values())  # a percentage would give the mark away
        percents = [*row.category_percents.values(), row.percent]
        cells = _marks(totals, row, export) + ["" if is_held else shown(p, HUNDRED) for p in percents]
        rows.append([row.student, row.name, row.email, row.section, *cells, str(row.late_days_left)])
    if totals.uncounted:
        export.to_check["In no category of course.yaml, so not in the course's total"] += totals.uncounted
    return rows


def _for_canvas(totals: CourseTotals, export: Export) -> list[list[str]]:
    """Canvas finds each column by its title, and works out the course's total by its own weights."""
    for title, count in Counter(column.title for column in totals.columns).items():
        if count > 1:
            raise FairmarkError(f"Canvas cannot tell apart the {count} assignments with the title {title!r}.")
    titles, points = [c.title for c in totals.columns], [shown(c.out_of) for c in totals.columns]
    rows = new_header(titles, points, "Give it another title.")
    for row in totals.rows:
        ids = id_cells(row.student, row.email, row.lms_ids.get("canvas", ""), export)
        rows.append([row.name, *ids, row.section, *_marks(totals, row, export)])
    return rows
