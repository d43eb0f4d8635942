"""The course's roster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from grader.gradebook import finding, models
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import upsert, writing
from grader.gradebook.entries import set_extension
from grader.gradebook.groups import Placements, read_placements
from grader.gradebook.merging import has_two_totals, move_work, student_merged
from grader.gradebook.regrouping import regroup
from grader.intake import lms
from grader.intake.identity import identify
from grader.intake.people import Member, Roster, known_as
from grader.text import first_few, listed, printable

PLACES = ("group", "section")


def roster() -> list[Member]:
    return finding.members(enrolled=True)


def leaving(members: Sequence[Member]) -> list[str]:
    """Who is on the roster now, and would not be after `enrol`."""
    same = _known(members)
    staying = {same[m.student].student if m.student in same else m.student for m in members}
    return [member.student for member in roster() if member.student not in staying]


def enrol(members: Sequence[Member], actor: Actor) -> list[str]:
    """Make these the class, and return a sentence for each thing to know. No work or mark is removed."""
    with writing():
        gone, same, before = leaving(members), _known(members), read_placements()
        members = _with_places([_as_before(m, same[m.student]) if m.student in same else m for m in members])
        rows = [
            models.StoredStudent(m.student, m.name, m.email, enrolled=True, listed=True, ids=m.ids)
            for m in members
        ]
        models.StoredStudent.objects.update(enrolled=False)
        upsert(models.StoredStudent, rows, ["id"], ["name", "email", "enrolled", "listed", "ids"])
        after = read_placements()
        notes = list(regroup(before, after, actor))
        _log_places(before, after, actor)
        notes += _keep_deadlines(before, after, actor)
        people = Roster(members)
        for name in models.StoredAssignment.objects.order_by("name").values_list("name", flat=True):
            notes += _recognise(people, name, actor)
    if kept := [f"{old.student} (here {new})" for new, old in same.items()]:
        notes.insert(0, f"Known already, so they keep their ids: {listed(kept)}.")
    lines = [f"{student} is no longer on the roster. Their work and marks are kept." for student in gone]
    return notes + first_few(lines, rest="And so are {} more.")


def set_section(student: str, section: str, actor: Actor) -> None:
    with writing():
        before, row = read_placements([student]), models.StoredStudent.objects.get(id=student)
        row.ids = {kind: text for kind, text in row.ids.items() if kind != "section"}
        if section.strip():
            row.ids["section"] = printable(section).strip()
        row.save()
        after = read_placements([student])
        _log_places(before, after, actor)
        _keep_deadlines(before, after, actor)


def _known(members: Sequence[Member]) -> dict[str, Member]:
    """Those whom an earlier roster listed under another id, by the new id."""
    entries = models.Entry.objects.values_list("student", "lms_ids")
    numbers = {(student, ids["moodle"]) for student, ids in entries if "moodle" in ids}
    return known_as(list(members), finding.members(listed=True), numbers)


def _as_before(new: Member, old: Member) -> Member:
    """The id stays, as work, seeds and an account hang on it. So do the ids that the new roster lacks."""
    ids = {kind: text for kind, text in old.ids.items() if kind not in (*PLACES, "participant")}
    name = old.name if new.name == new.student else new.name
    return Member(old.student, name, new.email or old.email, ids | new.ids)


def _with_places(members: list[Member]) -> list[Member]:
    """A roster that names no group at all leaves everyone's group as it was. So too with sections."""
    unsaid = [kind for kind in PLACES if not any(kind in member.ids for member in members)]
    earlier = {
        old.student: {kind: old.ids[kind] for kind in unsaid if kind in old.ids} for old in finding.members()
    }
    return [replace(member, ids=member.ids | earlier.get(member.student, {})) for member in members]


def _log_places(before: Placements, after: Placements, actor: Actor) -> None:
    """Log a change of section or group in each assignment where it can move a mark."""
    changes = []
    for name, policy in models.StoredAssignment.objects.values_list("name", "policy"):
        for student, old in before.items():
            new = after[student]
            if policy.get("due_by_section") and old.section != new.section:
                changes.append(change(name, actor, student, "section", old.section, new.section))
            if policy.get("group_size", 1) > 1 and old.group != new.group:
                changes.append(change(name, actor, student, "roster's group", old.group, new.group))
    models.Change.objects.bulk_create(changes)


def _keep_deadlines(before: Placements, after: Placements, actor: Actor) -> list[str]:
    """A change of section must not make finished work late, so the old deadline becomes an extension."""
    movers = [student for student, old in before.items() if old.section not in ("", after[student].section)]
    if not movers:
        return []
    notes = []
    for stored in models.StoredAssignment.objects.order_by("name"):
        if not stored.policy.get("due_by_section"):
            continue
        work, kept = ClassWork(stored.schedule(), movers), []
        for student in sorted(movers):
            old, new = work.schedule.due_for(before[student].section), work.deadline(student).due
            if not (old and new and new < min(old, datetime.now(UTC))):
                continue
            if any(not row.submitted or work.time(row) > new for row in work.attempts(student)):
                set_extension(stored.name, student, old, actor)
                kept.append(student)
        if kept:
            notes.append(
                f"In {stored.name}, their old section's deadline is kept as an extension for {listed(kept)}."
            )
    return notes


def _recognise(people: Roster, assignment: str, actor: Actor) -> Iterator[str]:
    """Work graded before there was a roster moves to the id that intake would now give it."""
    entries = models.Entry.objects.filter(assignment=assignment)
    strangers = [
        lms.Author(e.student_id, e.student.name, e.student_id, e.lms_ids, _logins(e))
        for e in entries.filter(student__listed=False).select_related("student").order_by("id")
    ]
    enrolled = {member.student for member in people.members}
    for old, (owner, *others) in identify(strangers, people, {}).owners.items():
        new = owner.student
        if new not in enrolled or others or owner.group:
            continue
        has_work = models.Attempt.objects.filter(assignment=assignment, student=new).exists()
        if has_work or has_two_totals(assignment, old, new):
            yield (
                f"{old} may be {new}, but both have work or an override in {assignment}, so stay apart. "
                f"If they are one student, run `fairmark roster --merge {old} {new}`."
            )
            continue
        move_work(assignment, old, new, actor)
        if not models.Entry.objects.filter(student=old).exists():
            student_merged.send(sender=None, old=old, new=new)
            models.StoredStudent.objects.filter(id=old).delete()
        yield f"{old} is now {new} in {assignment}, as the roster has it."


def _logins(entry: models.Entry) -> tuple[str, ...]:
    """Moodle and Canvas give a name and a number, so an id made from theirs is nobody's login."""
    return () if entry.lms_ids.keys() & {"moodle", "canvas"} else (entry.student_id,)
