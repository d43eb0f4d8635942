"""What a new roster's groups do to assignments that have begun.

Next month's partners must not take over last month's marks. So once an assignment's deadline has passed, a
roster can still part a group there, or add someone who has no work. It cannot bring other work together.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

from grader.course.policy import label_key
from grader.gradebook.audit_log import Actor
from grader.gradebook.class_work import ClassWork
from grader.gradebook.group_changes import partner_changes, place, share_work
from grader.gradebook.groups import Group, Grouping, Placements
from grader.gradebook.models import Change, StoredAssignment
from grader.text import listed


def regroup(before: Placements, after: Placements, actor: Actor) -> Iterator[str]:
    """Call this while writing a new roster. It yields a sentence for each thing to know."""
    if _groups(before) == _groups(after):
        return
    for stored in StoredAssignment.objects.filter(policy__group_size__gt=1).order_by("name"):
        name, schedule = stored.name, stored.schedule()
        old = ClassWork(schedule, None, before)
        if not old.authors():
            continue
        if kept := _keep_work_apart(old, Grouping(name, schedule.policy.group_size, after), actor):
            yield (
                f"In {name}, {listed(kept)} got no new partners, as that work is done. "
                f"To change a group there, use `fairmark group {name}`."
            )
        new = ClassWork(schedule, None, after)
        if gained := [s for s in sorted(after) if new.all_attempts(s) != old.all_attempts(s)]:
            yield f"In {name}, a new partner's work now counts for {listed(gained)}."


def _groups(roster: Placements) -> dict[str, tuple[str, bool]]:
    return {student: (label_key(each.group), each.has_left) for student, each in roster.items() if each.group}


def _keep_work_apart(work: ClassWork, new: Grouping, actor: Actor) -> list[str]:
    """Return who was kept from new partners."""
    deadlines = [due for due in (work.schedule.due, *work.schedule.sections.values()) if due]
    is_past = not deadlines or max(deadlines) < datetime.now(UTC)
    groups = list(work.grouping.groups)
    if groups:  # then whoever handed in alone did work alone, and was not just waiting for a roster
        groups += [Group((author,)) for author in sorted(work.authors()) if len(work.members(author)) == 1]
    kept = []
    for old in groups:
        pieces: dict[tuple[str, ...], list[str]] = {}  # the old members, by their new group
        for member in old.members:
            pieces.setdefault(new.of(member).members, []).append(member)
        has_parted = len(pieces) > 1
        if has_parted:
            share_work(work, old)
        for members, piece in pieces.items():
            newcomers = set(members).difference(piece)
            if is_past and newcomers and (has_parted or any(map(work.all_attempts, newcomers))):
                place(work, Group(tuple(piece), old.name), actor)
                kept += piece
            elif members != old.members:
                Change.objects.bulk_create(partner_changes(work, piece, members, actor))
    return sorted(kept)
