"""`fairmark roster`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import By, CourseDir, uses_gradebook
from grader.commands.progress import say

app = typer.Typer()


@app.command()
@uses_gradebook
def roster(
    file: Annotated[Path | None, typer.Argument(help="CSV or .xlsx. It replaces the roster.")] = None,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Load the list of the course's students, or show it."""
    from grader.course.assignment import Course
    from grader.gradebook import students
    from grader.gradebook.database import open_gradebook

    open_gradebook(Course(course_dir).home)
    if file:
        load_roster(file, by)
    elif members := students.roster():
        for member in members:
            say("\t".join((member.student, member.name, member.email)).rstrip())
    else:
        say("There is no roster yet. Load one with `fairmark roster FILE`.")


def load_roster(file: Path, by: str | None) -> None:
    from grader.gradebook.audit_log import Actor
    from grader.gradebook.students import enrol
    from grader.intake.roster import read_roster
    from grader.reports.wording import plural
    from grader.tables import read_file

    members = read_roster(str(file), read_file(file))
    notes = enrol(members, Actor.local(by, f"the roster in {file.name}"))
    say("\n".join([f"The roster has {plural(len(members), 'student')}.", *notes]))
