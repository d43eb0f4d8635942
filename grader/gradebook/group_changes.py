"""Form and change groups. When a group parts, all that it had handed in goes on counting for each member."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import upsert, writing
from grader.gradebook.groups import Group
from grader.gradebook.models import Change, Entry, GroupInvitation, Share, StoredGroup, StoredStudent

MAX_INVITATIONS = 10  # that one student has waiting, for one assignment


class Invitations(NamedTuple):
    sent: list[str]
    received: list[str]


def invitations(record: AssignmentRecord, student: str) -> Invitations:
    waiting = GroupInvitation.objects.filter(assignment=record.name).order_by("id")
    return Invitations(
        list(waiting.filter(sender=student).values_list("receiver", flat=True)),
        list(waiting.filter(receiver=student).values_list("sender", flat=True)),
    )


def invite(record: AssignmentRecord, sender: str, receiver: str) -> None:
    """Ask a classmate to join. Nothing changes until they accept."""
    with writing():
        _check_joining(read_groups(record, [sender, receiver]), sender, receiver)
        sent = invitations(record, sender).sent
        if receiver in sent:
            return
        if len(sent) >= MAX_INVITATIONS:
            raise FairmarkError(f"You have {MAX_INVITATIONS} invitations waiting. Withdraw one first.")
        GroupInvitation.objects.create(assignment_id=record.name, sender_id=sender, receiver_id=receiver)


def decline(record: AssignmentRecord, sender: str, receiver: str) -> None:
    """Either of the two may end an invitation."""
    with writing():
        GroupInvitation.objects.filter(assignment=record.name, sender=sender, receiver=receiver).delete()


def accept(record: AssignmentRecord, receiver: str, sender: str, actor: Actor) -> None:
    with writing():
        if sender not in invitations(record, receiver).received:
            raise FairmarkError("That invitation is no longer open.")
        work = read_groups(record, [sender, receiver])
        _check_joining(work, sender, receiver)
        _end_invitations(record, receiver)  # they were made to, or by, someone who was alone
        place(work, Group((*work.members(sender), receiver), chosen_by_students=True), actor)


def leave(record: AssignmentRecord, student: str, actor: Actor, by_staff: bool = False) -> None:
    with writing():
        work = read_groups(record, [student])
        group = work.grouping.of(student)
        if len(group.members) == 1:
            raise FairmarkError(f"{student} is in no group for {record.name}.")
        if not (by_staff or group.chosen_by_students):
            raise FairmarkError("Your instructor set this group, and only they can change it.")
        _end_invitations(record, student)
        _move(work, Group((student,), chosen_by_students=group.chosen_by_students), actor)


def set_group(record: AssignmentRecord, students: Sequence[str], actor: Actor) -> None:
    """For staff: make these students a group for this assignment, taking them out of any other."""
    members, size = tuple(sorted(set(students))), record.spec.policy.group_size
    with writing():
        work = read_groups(record, members)
        if len(members) > size:
            raise FairmarkError(f"{record.name} has group_size: {size}, so {len(members)} are too many.")
        _move(work, Group(members), actor)


def read_groups(record: AssignmentRecord, students: Collection[str] | None = None) -> ClassWork:
    """It refuses an assignment that has none."""
    if record.spec.policy.group_size == 1:
        raise FairmarkError(
            f"{record.name} has no groups. Set `group_size` under `policy` in its assignment.yaml."
        )
    return ClassWork(record.schedule, students)


def _check_joining(work: ClassWork, sender: str, receiver: str) -> None:
    group, size = work.grouping.of(sender), work.policy.group_size
    if receiver in group.members:
        raise FairmarkError("Choose someone who is not in your group already.")
    for student in (sender, receiver):
        is_enrolled = StoredStudent.objects.filter(id=student, enrolled=True).exists()
        if work.entry(student).dropped or not is_enrolled:
            raise FairmarkError(f"{student} is not entered for this assignment.")
    if len(group.members) > 1 and not group.chosen_by_students:
        raise FairmarkError("Your instructor set this group, and only they can change it.")
    if len(work.members(receiver)) > 1:
        raise FairmarkError(f"{receiver} is in a group already.")
    if len(group.members) >= size:
        raise FairmarkError(f"The group is full: the limit is {size}.")
    together = {attempt for student in (sender, receiver) for attempt in work.attempts(student)}
    if work.policy.max_attempts and len(together) > work.policy.max_attempts:
        raise FairmarkError(
            f"Together you have made more attempts than the {work.policy.max_attempts} that a group may. "
            "Ask your instructor to form this group."
        )
    # Otherwise one piece of work could be carried from partner to partner, all round the class.
    if len(work.circle(sender) | work.circle(receiver)) > size:
        raise FairmarkError(
            "One of you has handed in work with an earlier partner. Ask your instructor to form this group."
        )


def _end_invitations(record: AssignmentRecord, student: str) -> None:
    GroupInvitation.objects.filter(Q(sender=student) | Q(receiver=student), assignment=record.name).delete()


def _move(work: ClassWork, group: Group, actor: Actor) -> None:
    """Make a group of students who may be in others."""
    for old in sorted({work.grouping.of(member) for member in group.members}):
        if staying := tuple(member for member in old.members if member not in group.members):
            share_work(work, old)
            Change.objects.bulk_create(partner_changes(work, staying, staying, actor))
    place(work, group, actor)


def share_work(work: ClassWork, group: Group) -> None:
    """Let all that a group has handed in go on counting for each member, once it has parted."""
    shares = [
        Share(attempt_id=attempt.id, student_id=student)
        for attempt in work.all_attempts(group.members[0])
        for student in {attempt.student, *group.members}
    ]
    Share.objects.bulk_create(shares, ignore_conflicts=True)
    entries = [Entry(assignment_id=work.name, student_id=member) for member in group.members]
    Entry.objects.bulk_create(entries, ignore_conflicts=True)  # so that they stay listed, whatever the roster


def place(work: ClassWork, group: Group, actor: Actor) -> None:
    """Make a group for this assignment, whatever the roster says."""
    stored = StoredGroup.objects.create(name=group.name, chosen_by_students=group.chosen_by_students)
    entries = [
        Entry(assignment_id=work.name, student_id=member, placed_in=stored) for member in group.members
    ]
    upsert(Entry, entries, ["assignment", "student"], ["placed_in"])
    Change.objects.bulk_create(partner_changes(work, group.members, group.members, actor))


def partner_changes(
    work: ClassWork, students: Sequence[str], members: Sequence[str], actor: Actor
) -> Iterator[Change]:
    """The log's entries for these students, whose group is to have these members."""
    for student in students:
        before = ", ".join(sorted(set(work.members(student)) - {student}))
        after = ", ".join(sorted(set(members) - {student}))
        if before != after:
            yield change(work.name, actor, student, "partners", before, after)
