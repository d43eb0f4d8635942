"""`fairmark sheet`, `marks` and `mark`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import AssignmentName, By, CourseDir, StudentName, open_record, unless_none
from grader.commands.policy_lines import show_total
from grader.commands.progress import say
from grader.errors import FairmarkError
from grader.gradebook.audit_log import Actor
from grader.gradebook.compute_grades import compute_grade, compute_grades
from grader.gradebook.marks import read_marks, save_mark
from grader.gradebook.sheet import mark_sheet
from grader.gradebook.sheet_import import import_sheet
from grader.judge.scoring import Status
from grader.reports.saving import save
from grader.reports.wording import plural
from grader.tables import read_file


def sheet(
    name: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .xlsx or .csv file.")],
    question: Annotated[str | None, typer.Option(metavar="ID", help="Only this question.")] = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Write a sheet of the marks that people must give."""
    if out.suffix.lower() not in (".xlsx", ".csv"):
        raise FairmarkError("Give --out a name that ends in .xlsx or .csv.")
    if out.exists():
        raise FairmarkError(
            f"{out} exists, and may hold someone's marking. Remove it, or choose another name."
        )
    save(out, mark_sheet(open_record(course_dir, name), out.suffix.lower() == ".xlsx", question))
    say(f"Wrote {out}. Fill in `mark` and `comment`, then run: fairmark marks {name} {out}")


def marks(
    name: AssignmentName,
    file: Annotated[Path, typer.Argument(help="A sheet from `fairmark sheet`, as .xlsx or CSV.")],
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Take in the marks and comments of a sheet."""
    record = open_record(course_dir, name)
    done = import_sheet(record, str(file), read_file(file), Actor.local(by, f"the sheet {file.name}"))
    grades = {grade.attempt: grade for grade in compute_grades(record, detail=False)}  # one for each group
    waiting = sum(
        grade.unmarked + sum(part.status is Status.NEEDS_REVIEW for part in grade.questions)
        for grade in grades.values()
    )
    left = f"Still to mark: {plural(waiting, 'part')}." if waiting else "Nothing awaits a marker."
    say("\n".join([*done.notes, f"Saved {plural(done.saved, 'change')}. {left}"]))


def mark(
    name: AssignmentName,
    student: StudentName,
    part: Annotated[
        str, typer.Argument(help="A rubric item such as q1.cost, or q1 for that question's code.")
    ],
    value: Annotated[str, typer.Argument(metavar="MARKS", help="A number, or `none` to withdraw it.")],
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="For the student.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log.")] = "marked",
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Enter one mark."""
    record, given = open_record(course_dir, name), read_marks(unless_none(value) or "")
    found = compute_grade(record, student, detail=False)
    if not part:
        raise FairmarkError("Name a part. To set the total, use `fairmark override`.")
    if comment is None:
        entered = {q.question.id: q.entered for q in found.questions}
        entered |= {f"{q.question.id}.{w.item.id}": w.mark for q in found.questions for w in q.written}
        comment = old.comment if (old := entered.get(part)) else ""
    actor = Actor.local(by, reason)
    save_mark(record, found.student, part, given, comment, work=found.work, version=None, actor=actor)
    show_total(record, found.student)
