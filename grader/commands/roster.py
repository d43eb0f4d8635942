"""`fairmark roster`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import By, CourseDir, Yes
from grader.commands.progress import say
from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.gradebook import finding, students
from grader.gradebook.audit_log import Actor, need_reason
from grader.gradebook.database import open_gradebook
from grader.gradebook.merging import merge_students
from grader.gradebook.models import StoredStudent
from grader.intake.people import Roster
from grader.intake.roster import read_roster
from grader.reports.wording import plural
from grader.tables import read_file
from grader.text import listed
from grader.web.models import Account

MERGE_HELP = "Give all that is OLD's to NEW. If there is no student NEW, this corrects the id."


def roster(
    file: Annotated[Path | None, typer.Argument(help="CSV or .xlsx. It replaces the roster.")] = None,
    merge: Annotated[tuple[str, str] | None, typer.Option(metavar="OLD NEW", help=MERGE_HELP)] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why they are merged, for the log.")] = "",
    yes: Yes = False,
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Load the list of the course's students, show it, or merge two records of one student."""
    if file and merge:
        raise FairmarkError("Give a roster's file or --merge, but not both.")
    open_gradebook(Course(course_dir).home)
    if merge:
        _merge(*merge, reason, by, yes)
    elif file:
        load_roster(file, by, yes)
    elif members := students.roster():
        for member in members:
            places = [member.ids.get(kind, "") for kind in ("section", "group")]
            say("\t".join((member.student, member.name, member.email, *places)).rstrip())
    else:
        say("There is no roster yet. Load one with `fairmark roster FILE`.")


def load_roster(file: Path, by: str | None, yes: bool) -> None:
    members = read_roster(str(file), read_file(file))
    gone, enrolled = students.leaving(members), len(students.roster())
    is_many = len(gone) > max(1, enrolled / 5)
    if not yes and (is_many or Account.objects.filter(student__in=gone).exists()):
        _confirm(
            f"{file} replaces the roster. It takes off {len(gone):,} of {plural(enrolled, 'student')}: "
            f"{listed(gone)}.\nThey can no longer sign in to the site. Their work and marks are kept."
        )
    notes = students.enrol(members, Actor.local(by, f"the roster in {file.name}"))
    say("\n".join([f"The roster has {plural(len(members), 'student')}.", *notes]))


def _merge(old: str, new: str, reason: str, by: str | None, yes: bool) -> None:
    actor = Actor.local(by, reason)
    need_reason(actor)
    source = StoredStudent.objects.get(id=finding.find_student(old))
    is_known = any(member.student != source.id for member in Roster(finding.members()).find(new))
    target = StoredStudent.objects.get(id=finding.find_student(new)) if is_known else None
    new = target.id if target else new
    if target and target != source and not yes:
        _confirm(
            f"All the work and marks of {source.id} ({source.name}) go to {target.id} ({target.name}). "
            "This cannot be undone."
        )
    notes = merge_students(source.id, new, actor)
    done = f"{source.id} is merged into {new}." if target else f"{source.id} is now {new}."
    say("\n".join([done, *notes]))


def _confirm(what: str) -> None:
    say(what)
    try:
        agreed = input("Go on? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        agreed = False
    if not agreed:
        raise FairmarkError("Nothing was changed. To go on without being asked, add --yes.")
