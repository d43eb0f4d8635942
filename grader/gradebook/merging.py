"""Make two records of one student into one, or give a student another id."""

from datetime import datetime

import msgspec
from django.db.models import F
from django.dispatch import Signal

from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError
from grader.gradebook import models
from grader.gradebook.audit_log import Actor, change, need_reason
from grader.gradebook.database import writing
from grader.gradebook.marks import mark_on_total
from grader.gradebook.snapshots import student_seed
from grader.intake.names import safe_id

# Sent with the ids `old` and `new`, in the merge's transaction, just before the old record is deleted.
# An app with rows about students moves them then, or raises FairmarkError to stop the merge.
student_merged = Signal()
ID_CHANGE = "id"  # in the log


def merge_students(old: str, new: str, actor: Actor) -> list[str]:
    """Give all that is `old`'s to `new`, who need not exist yet. Return a sentence for each thing to know."""
    need_reason(actor)
    with writing():
        students = models.StoredStudent.objects
        if not (source := students.filter(id=old).first()):
            raise FairmarkError(f"The gradebook has no student {old!r}.")
        if old == new:
            raise FairmarkError(f"Both are {old} already.")
        target = students.filter(id=new).first() or _new_student(new, source)
        target.email, target.ids = target.email or source.email, source.ids | target.ids
        if source.listed and not target.listed:
            target.name = source.name
        target.enrolled, target.listed = target.enrolled or source.enrolled, target.listed or source.listed
        target.save()

        notes = []
        for name in models.StoredAssignment.objects.order_by("name").values_list("name", flat=True):
            attempts = models.Attempt.objects.filter(assignment=name)
            if attempts.filter(student=old).exists() and attempts.filter(student=new).exists():
                notes.append(f"Both had work in {name}. `fairmark policy {name} {new}` shows which counts.")
            move_work(name, old, new, actor)
        student_merged.send(sender=None, old=old, new=new)
        source.delete()
    return notes


def former_ids() -> dict[str, str]:
    """Each id that was given up and is nobody's now, with the id that its student has."""
    changes = models.Change.objects.filter(what=ID_CHANGE).order_by("id")
    given_up = changes.exclude(before__in=models.StoredStudent.objects.values("id"))
    return dict(given_up.values_list("before", "student"))


def move_work(assignment: str, old: str, new: str, actor: Actor) -> None:
    """Move all of one assignment from one existing student to another. Call it while writing."""
    own = {"assignment": assignment, "student": old}
    if has_two_totals(assignment, old, new):
        raise FairmarkError(
            f"{old} and {new} each have an override or adjustment in {assignment}. Withdraw one."
        )
    _keep_seeds(assignment, old)
    _merge_entries(assignment, old, new)
    models.Attempt.objects.filter(**own).update(student=new)
    _merge_marks(assignment, old, new)
    shares = models.Share.objects.filter(attempt__assignment=assignment)
    shares.filter(student=old, attempt__in=shares.filter(student=new).values("attempt")).delete()
    shares.filter(student=old).update(student=new)
    models.Change.objects.filter(**own).update(student=new)
    change(assignment, actor, new, ID_CHANGE, old, new).save()


def has_two_totals(assignment: str, old: str, new: str) -> bool:
    return bool(mark_on_total(assignment, old) and mark_on_total(assignment, new))


def _new_student(new: str, source: models.StoredStudent) -> models.StoredStudent:
    if new != safe_id(new):
        raise FairmarkError(f"{new!r} cannot be an id, as ids name folders. Try {safe_id(new)!r}.")
    if twin := models.StoredStudent.objects.filter(id__iexact=new).exclude(id=source.id).first():
        raise FairmarkError(
            f"{new!r} differs from {twin.id!r} only in case. To merge them, write {twin.id!r}."
        )
    ids = {kind: new if text == source.id else text for kind, text in source.ids.items()}
    return models.StoredStudent(new, source.name, source.email, ids=ids)


def _keep_seeds(assignment: str, student: str) -> None:
    """A seed for each student is made from the id, and a new id must not change anyone's results."""
    class_seed = models.StoredAssignment.objects.get(name=assignment).seed
    attempts = models.Attempt.objects.filter(assignment=assignment, student=student, seed=None)
    for row in models.StoredSnapshot.objects.filter(id__in=attempts.values("snapshot")):
        if msgspec.json.decode(row.spec, type=AssignmentSpec).per_student_seeds:
            attempts.filter(snapshot=row).update(seed=student_seed(class_seed, student))


def _merge_entries(assignment: str, old: str, new: str) -> None:
    entries = models.Entry.objects.filter(assignment=assignment)
    source, target = entries.filter(student=old).first(), entries.filter(student=new).first()
    if not target and models.Attempt.objects.filter(assignment=assignment, student=new).exists():
        target = models.Entry(assignment_id=assignment, student_id=new)  # an upload makes no entry
    if not (source and target):
        entries.filter(student=old).update(student=new)
        return
    target.lms_ids = source.lms_ids | target.lms_ids
    if extensions := [entry.extension for entry in (source, target) if entry.extension]:
        schedule = models.StoredAssignment.objects.get(name=assignment).schedule()
        target.extension = max(extensions, key=lambda text: schedule.deadline(datetime.fromisoformat(text)))
    target.held = target.held or source.held
    for field in ("group", "placed_in_id", "chosen_id"):
        setattr(target, field, getattr(target, field) or getattr(source, field))
    target.save()  # `dropped` stays as it is: the old record may have been dropped for being a duplicate
    source.delete()


def _merge_marks(assignment: str, old: str, new: str) -> None:
    """Number each part's versions again, in the order that they were entered."""
    standing = mark_on_total(assignment, old) or mark_on_total(assignment, new)
    marks = models.StoredMark.objects.filter(assignment=assignment, student__in=(old, new))
    rows = list(marks.order_by("id"))
    marks.update(version=-F("id"))
    versions: dict[str, int] = {}
    last_total = None
    for row in rows:
        versions[row.part] = versions.get(row.part, 0) + 1
        row.student_id, row.version = new, versions[row.part]
        row.save()
        if row.part == models.TOTAL:
            last_total = row
    if standing and last_total != standing:  # the other record's withdrawal came later, and must not end it
        standing.pk, standing.student_id, standing.version = None, new, versions[models.TOTAL] + 1
        standing.save()
