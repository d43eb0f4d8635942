"""The course's roster."""

from collections.abc import Iterator, Sequence

from grader.gradebook import finding, models
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.compute_grades import TOTAL
from grader.gradebook.database import upsert, writing
from grader.intake import lms
from grader.intake.identity import identify
from grader.intake.reading import few
from grader.intake.roster import Member, Roster, known_as


def roster() -> list[Member]:
    return finding.members(enrolled=True)


def enrol(members: Sequence[Member], actor: Actor) -> list[str]:
    """Make these the class, and return a sentence for each thing to know. No work or mark is removed."""
    before = {member.student for member in roster()}
    with writing():
        entries = models.Entry.objects.values_list("student", "lms_ids")
        numbers = {(student, ids["moodle"]) for student, ids in entries if "moodle" in ids}
        same = known_as(list(members), finding.members(listed=True), numbers)
        members = [_as_before(m, same[m.student]) if m.student in same else m for m in members]
        rows = [
            models.StoredStudent(m.student, m.name, m.email, enrolled=True, listed=True, ids=m.ids)
            for m in members
        ]
        models.StoredStudent.objects.update(enrolled=False)
        upsert(models.StoredStudent, rows, ["id"], ["name", "email", "enrolled", "listed", "ids"])
        people, names = (
            Roster(members),
            models.StoredAssignment.objects.order_by("name").values_list("name", flat=True),
        )
        notes = [note for name in names for note in _recognise(people, name, actor)]
    if kept := few([f"{old.student} (here {new})" for new, old in same.items()], "more"):
        notes.insert(0, f"Known already, so they keep their ids: {', '.join(kept)}.")
    gone = sorted(before - {member.student for member in members})
    return notes + [
        f"{student} is no longer on the roster. Their work and marks are kept." for student in gone
    ]


def _as_before(new: Member, old: Member) -> Member:
    """The id stays, as work, seeds and an account hang on it. So do the ids that the new roster lacks."""
    ids = {kind: text for kind, text in old.ids.items() if kind not in ("group", "participant")}
    name = old.name if new.name == new.student else new.name
    return Member(old.student, name, new.email or old.email, ids | new.ids)


def _recognise(people: Roster, assignment: str, actor: Actor) -> Iterator[str]:
    """Work graded before there was a roster moves to the id that intake would now give it."""
    entries = models.Entry.objects.filter(assignment=assignment)
    strangers = [
        lms.Author(e.student_id, e.student.name, e.student_id, e.lms_ids, _logins(e))
        for e in entries.filter(student__listed=False).select_related("student").order_by("id")
    ]
    enrolled = {member.student for member in people.members}
    for old, (owner, *others) in identify(strangers, people, {}).owners.items():
        if (new := owner.student) in enrolled and not (others or owner.group):
            if not _make_room(assignment, old, new):
                yield f"{old} may be {new}, but both have work or an override in {assignment}, so stay apart."
                continue
            change(assignment, actor, new, "id", old, new).save()
            own = {"assignment": assignment, "student": old}
            # A per-student seed follows the id, so the next run checks that the results still hold.
            models.Attempt.objects.filter(**own).update(student=new, pending=True)
            for table in (models.Entry, models.StoredMark, models.Change):
                table.objects.filter(**own).update(student=new)
            models.StoredStudent.objects.filter(id=old, entry=None).delete()
            yield f"{old} is now {new} in {assignment}, as the roster has it."


def _make_room(assignment: str, old: str, new: str) -> bool:
    """Fold the entry of `new`, who may have been given an extension, into that of `old`, who has the work."""
    marks = models.StoredMark.objects.filter(assignment=assignment, part=TOTAL)
    if models.Attempt.objects.filter(assignment=assignment, student=new).exists() or (
        marks.filter(student=old).exists() and marks.filter(student=new).exists()
    ):
        return False
    entries = models.Entry.objects.filter(assignment=assignment)
    if entry := entries.filter(student=new).first():
        given = {key: value for key in ("extension", "dropped") if (value := getattr(entry, key))}
        entries.filter(student=old).update(**given)
        entry.delete()
    return True


def _logins(entry: models.Entry) -> tuple[str, ...]:
    """Moodle and Canvas give a name and a number, so an id made from theirs is nobody's login."""
    return () if entry.lms_ids.keys() & {"moodle", "canvas"} else (entry.student_id,)
