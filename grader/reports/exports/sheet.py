"""Every mark in one plain table, for a spreadsheet or another LMS."""

from collections.abc import Iterable, Iterator

from grader.course.assignment import Assignment
from grader.gradebook.grades import Grade
from grader.reports.exports.marks import Export, FinalMark
from grader.reports.wording import shown
from grader.tables import csv_bytes


def export_csv(assignment: Assignment, grades: Iterable[Grade]) -> Export:
    """A question with any part unmarked is blank, and so is its student's total."""
    export = Export()

    def rows() -> Iterator[list[str]]:
        ids = [question.id for question in assignment.spec.questions]
        yield [
            "student",
            "name",
            "email",
            "status",
            *ids,
            "late_penalty_percent",
            "total",
            "out_of",
            "comments",
        ]
        for grade in grades:
            result = FinalMark.of(grade)
            if result.total is None:
                export.withhold(result)
            else:
                export.marks += 1
            if grade.held:
                yield [
                    grade.student,
                    grade.name,
                    grade.email,
                    "held_back",
                    *("" for _ in ids),
                    "",
                    "",
                    shown(grade.out_of),
                    "",
                ]
                continue
            comments = (
                f"{part.question.id}: {mark.comment}"
                for part in grade.questions
                for mark in (part.entered, *(written.mark for written in part.written))
                if mark and mark.comment and not mark.doubt
            )
            yield [
                *(grade.student, grade.name, grade.email),
                "overridden" if grade.override else result.state.replace(" ", "_"),
                *(shown(part.marks, part.out_of) if grade.handed_in else "" for part in grade.questions),
                shown(grade.lateness.penalty * 100),
                shown(grade.total, grade.out_of),
                shown(grade.out_of),
                "\n".join(comments),
            ]

    export.table = csv_bytes(rows())
    return export
