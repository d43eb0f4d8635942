"""`fairmark group`"""

from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import AssignmentName, By, CourseDir, open_record
from grader.commands.policy_lines import show_total
from grader.commands.progress import say
from grader.gradebook.audit_log import Actor, need_reason
from grader.gradebook.downloads import policy_notes
from grader.gradebook.group_changes import read_groups, set_group

STUDENTS_HELP = "Make these students a group. One student alone leaves their group."


def group(
    name: AssignmentName,
    students: Annotated[list[str] | None, typer.Argument(help=STUDENTS_HELP)] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes in the log.")] = "",
    by: By = None,
    course_dir: CourseDir = Path(),
) -> None:
    """Show an assignment's groups, or set one."""
    record = open_record(course_dir, name)
    if students:
        actor = Actor.local(by, reason)
        need_reason(actor)
        members = [record.student(who) for who in students]
        set_group(record, members, actor)
        show_total(record, members[0])
        return
    work = read_groups(record)
    for each in work.grouping.groups:
        label = "chosen by the students" if each.chosen_by_students else each.name or "set by staff"
        say(f"{', '.join(each.members)} ({label})")
    if not work.grouping.groups:
        say("There are no groups yet. Load a roster with a Group column, or name a group's students here.")
    for note in policy_notes(work):
        say(note)
