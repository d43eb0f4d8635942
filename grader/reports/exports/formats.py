"""The one way in to the exports, for the command line and the web service alike."""

from collections.abc import Iterable
from typing import Literal

from grader.course.assignment import Assignment
from grader.errors import FairmarkError
from grader.gradebook.grades import Grade
from grader.reports.exports.canvas import fill_gradebook, new_column
from grader.reports.exports.marks import Export
from grader.reports.exports.moodle import export_moodle
from grader.reports.exports.sheet import export_csv
from grader.reports.exports.worksheet import DOWNLOAD, read_worksheet
from grader.tables import read_cells


def export(
    assignment: Assignment,
    grades: Iterable[Grade],
    format: Literal["moodle", "canvas", "csv"],
    worksheet: tuple[str, bytes] | None = None,
    column: str | None = None,
    scale: bool = False,
) -> Export:
    """`worksheet` is the name and content of the LMS's file. Only Moodle needs detailed grades."""
    match format:
        case "csv":
            if worksheet or column or scale:
                raise FairmarkError("--worksheet, --column and --scale are for --format moodle or canvas.")
            return export_csv(assignment, grades)
        case "moodle":
            if worksheet is None:
                raise FairmarkError(
                    f"Moodle takes back only its own worksheet: pass --worksheet FILE. {DOWNLOAD}"
                )
            sheet = read_worksheet(worksheet[0], read_cells(*worksheet), column)
            return export_moodle(assignment, grades, sheet, scale)
        case "canvas":
            if worksheet:
                return fill_gradebook(assignment, grades, worksheet[0], read_cells(*worksheet), column, scale)
            if scale:
                raise FairmarkError(
                    "--scale takes the maximum from Canvas's own export: pass --worksheet FILE."
                )
            return new_column(assignment, grades, column)
