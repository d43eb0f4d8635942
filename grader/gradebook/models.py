"""The tables. They hold what happened; totals, lateness and groups are derived when they are asked for.

A `Stored` model has a namesake elsewhere that is a plain value. Its table keeps the name that it first had.
"""

import msgspec
from django.db import models
from django.utils import timezone

from grader.course.policy import Policy
from grader.course.schedule import Schedule

TOTAL = ""  # the part of a mark that overrides or adjusts one student's total


class StoredStudent(models.Model):
    id = models.TextField(primary_key=True)  # course-wide
    name = models.TextField()
    email = models.TextField(default="")
    enrolled = models.BooleanField(default=False)  # on the current roster
    listed = models.BooleanField(default=False)  # on any roster so far, which settles the id for good
    ids = models.JSONField(default=dict)  # what else the roster knows them by, and their group and section

    class Meta:
        db_table = "gradebook_student"


class StoredAssignment(models.Model):
    snapshot_id: int | None
    name = models.TextField(primary_key=True)
    seed = models.BigIntegerField()  # secret, and made once
    terms = models.JSONField()  # what marks were last derived from, so that a change to it is logged
    unassigned = models.JSONField(default=list)  # the entries of the last download that went to nobody
    policy = models.JSONField(default=dict)  # as last read, for when its file cannot be
    snapshot = models.ForeignKey("StoredSnapshot", models.PROTECT, null=True, related_name="+")  # last used

    class Meta:
        db_table = "gradebook_assignment"

    def schedule(self) -> Schedule:
        """By its files as they were last read."""
        return Schedule(self.name, msgspec.convert(self.policy, Policy), self.terms["timezone"])


class StoredSnapshot(models.Model):
    """An assignment's settings and tests as they were when some work was graded, and what ran them."""

    id: int
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT)
    source = models.TextField()  # a digest of the assignment's files and the grader's own
    spec = models.TextField()  # JSON: AssignmentSpec
    plan = models.TextField()  # JSON: list[TestInfo]
    runtime = models.TextField()  # JSON: Runtime
    files = models.JSONField(null=True)  # a digest of each file that the tests could read, by path
    from_first_release = models.BooleanField(default=False)  # when an absent answer awaited a marker

    class Meta:
        db_table = "gradebook_edition"


class StoredGroup(models.Model):
    """A group for one assignment, which stands in place of the roster's."""

    id: int
    name = models.TextField(default="")
    chosen_by_students = models.BooleanField(default=False)


class Entry(models.Model):
    """What is particular to one student in one assignment."""

    student_id: str
    placed_in_id: int | None
    chosen_id: int | None
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(StoredStudent, models.PROTECT)
    lms_ids = models.JSONField(default=dict)
    group = models.TextField(default="")  # the one that a download named
    placed_in = models.ForeignKey(StoredGroup, models.PROTECT, null=True)
    extension = models.TextField(default="")  # ISO 8601; with no offset, in the course's zone
    chosen = models.ForeignKey("Attempt", models.PROTECT, null=True)  # by staff, as the one that counts
    dropped = models.BooleanField(default=False)  # left out of reports and exports
    held = models.BooleanField(default=False)  # their marks and feedback do not go out with the class's

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "student"], name="one_entry"),)


class GroupInvitation(models.Model):
    """One student's wish to work with another, who has yet to agree."""

    assignment = models.ForeignKey(StoredAssignment, models.PROTECT)
    sender = models.ForeignKey(StoredStudent, models.CASCADE, related_name="+")
    receiver = models.ForeignKey(StoredStudent, models.CASCADE, related_name="+")


class Blob(models.Model):
    """A file's bytes, kept once."""

    digest = models.TextField(primary_key=True)  # SHA-256
    data = models.BinaryField()


class Attempt(models.Model):
    id: int
    assignment_id: str
    student_id: str
    snapshot_id: int | None
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(StoredStudent, models.PROTECT)  # who handed it in
    work = models.TextField()  # a digest of `files` and `refused`
    files = models.JSONField()  # path to Blob.digest
    refused = models.JSONField()
    notes = models.JSONField()
    submitted = models.TextField(default="")  # as Entry.extension; empty when unknown
    reported_late = models.BooleanField(default=False)  # by an LMS that gave no time
    # The time that a class's download gave it, maybe none, whatever staff say later. Null if it came alone.
    downloaded = models.TextField(null=True)
    received = models.DateTimeField(default=timezone.now)
    uploaded = models.BooleanField(default=False)  # through the service, and so run in Docker only
    seed = models.BigIntegerField(null=True)  # if it has one of its own

    # The last grading, which changes in one transaction with the attempt's results.
    snapshot = models.ForeignKey(StoredSnapshot, models.PROTECT, null=True)
    outcomes = models.TextField(default="")  # a letter for each test of the snapshot's plan
    fault = models.TextField(default="")  # what kept every test from running
    pending = models.BooleanField(default=True)  # it needs grading
    graded = models.DateTimeField(null=True)

    class Meta:
        indexes = (
            models.Index(fields=["assignment", "student"], name="attempt_by_student"),
            models.Index(fields=["work"], name="attempt_by_work"),
            models.Index(fields=["assignment"], condition=models.Q(pending=True), name="attempt_pending"),
        )


class Share(models.Model):
    """An attempt that still counts for a student whose group has parted."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, db_index=False)
    student = models.ForeignKey(StoredStudent, models.PROTECT)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["attempt", "student"], name="one_share"),)


class StoredResult(models.Model):
    """What one test said of an attempt. Its outcome is in `Attempt.outcomes`."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, db_index=False)
    test = models.TextField()
    key = models.TextField()  # it may be reused under this key only; empty if it is not_graded
    data = models.TextField()  # JSON: the rest of TestResult

    class Meta:
        db_table = "gradebook_result"
        constraints = (models.UniqueConstraint(fields=["attempt", "test"], name="one_result"),)


class Measurement(models.Model):
    """One run of a question's experiment."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, db_index=False)
    question = models.TextField()
    source = models.TextField()  # a digest of all in the course that can change it
    runtime = models.TextField()
    cases = models.TextField()  # JSON: list[TestResult]
    pending = models.BooleanField()  # some case has no verdict

    class Meta:
        constraints = (models.UniqueConstraint(fields=["attempt", "question"], name="one_measurement"),)


class StoredMark(models.Model):
    """What a person entered. Rows are only ever added: a change is the next version."""

    student_id: str
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(StoredStudent, models.PROTECT)
    part = models.TextField()  # "q1" for a question's code, "q1.cost" for a rubric item, "" for the total
    version = models.IntegerField()
    work = models.TextField()  # the Attempt.work that was marked
    marks = models.TextField()  # a decimal, or empty for none
    is_adjustment = models.BooleanField(default=False)  # `marks` is added, and may be below 0
    comment = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "gradebook_mark"
        constraints = (
            models.UniqueConstraint(fields=["assignment", "student", "part", "version"], name="one_version"),
        )


class Change(models.Model):
    """The log: everything that moved a mark, or could have."""

    student_id: str | None
    attempt_id: int | None
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT)
    student = models.ForeignKey(StoredStudent, models.PROTECT, null=True)  # none for the whole class
    attempt = models.ForeignKey(Attempt, models.PROTECT, null=True)  # set when grading moved its marks
    what = models.TextField()
    before = models.TextField()
    after = models.TextField()
    by = models.TextField()
    why = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    @property
    def movement(self) -> str:
        return f"{self.before or '-'} -> {self.after or '-'}"
