"""Every mark in one plain table, for a spreadsheet or another LMS."""

from collections.abc import Iterable, Iterator

from grader.course.assignment import Assignment
from grader.gradebook.grades import Grade
from grader.reports.exports.marks import Export, FinalMark
from grader.reports.wording import shown
from grader.tables import csv_bytes

_WHO = ("student", "name", "email", "status")


def export_csv(assignment: Assignment, grades: Iterable[Grade]) -> Export:
    """A question with any part unmarked is blank, and so is its student's total."""
    export, ids = Export(), [question.id for question in assignment.spec.questions]
    rows = [[*_WHO, *ids, "late_penalty_percent", "total", "out_of", "comments"]]
    for grade in grades:
        result = FinalMark.of(grade)
        export.count(result)
        status = "overridden" if grade.override and not grade.held else result.state.replace(" ", "_")
        marks, penalty, comments = [""] * len(ids), "", ""
        if not grade.held:
            penalty, comments = shown(grade.lateness.penalty * 100), "\n".join(_comments(grade))
            if grade.handed_in:
                marks = [shown(part.marks, part.out_of) for part in grade.questions]
        total, out_of = shown(result.total, grade.out_of), shown(grade.out_of)
        who = [grade.student, grade.name, grade.email, status]
        rows.append([*who, *marks, penalty, total, out_of, comments])
    export.table = csv_bytes(rows)
    return export


def _comments(grade: Grade) -> Iterator[str]:
    for part in grade.questions:
        for mark in part.all_entered:
            if mark.comment and not mark.doubt:
                yield f"{part.question.id}: {mark.comment}"
