"""The tables. They hold what happened; totals, lateness and weights are derived when they are asked for."""

from django.db import models
from django.utils import timezone


class Student(models.Model):
    id = models.TextField(primary_key=True)  # course-wide
    name = models.TextField()
    email = models.TextField(default="")
    enrolled = models.BooleanField(default=False)  # on the current roster
    listed = models.BooleanField(default=False)  # on any roster so far, which settles the id for good
    ids = models.JSONField(default=dict)  # what else the roster knows them by


class Assignment(models.Model):
    name = models.TextField(primary_key=True)
    seed = models.BigIntegerField()  # secret, and made once
    terms = models.JSONField()  # what marks were last derived from, so that a change to it is logged
    unassigned = models.JSONField(default=list)  # the entries of the last download that went to nobody


class Edition(models.Model):
    """An assignment's settings and tests as they were when some work was graded, and what ran them."""

    id: int
    assignment = models.ForeignKey(Assignment, models.PROTECT)
    source = models.TextField()  # a digest of the assignment's files and the grader's own
    spec = models.TextField()  # JSON: AssignmentSpec
    plan = models.TextField()  # JSON: list[TestInfo]
    runtime = models.TextField()  # JSON: Runtime


class Entry(models.Model):
    """What is particular to one student in one assignment."""

    student_id: str
    assignment = models.ForeignKey(Assignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(Student, models.PROTECT)
    lms_ids = models.JSONField(default=dict)
    group = models.TextField(default="")
    extension = models.TextField(default="")  # ISO 8601; with no offset, in the course's zone
    dropped = models.BooleanField(default=False)  # left out of reports and exports

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "student"], name="one_entry"),)


class Blob(models.Model):
    """A file's bytes, kept once."""

    digest = models.TextField(primary_key=True)  # SHA-256
    data = models.BinaryField()


class Attempt(models.Model):
    id: int
    assignment_id: str
    student_id: str
    assignment = models.ForeignKey(Assignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(Student, models.PROTECT)
    work = models.TextField()  # a digest of `files` and `refused`
    files = models.JSONField()  # path to Blob.digest
    refused = models.JSONField()
    notes = models.JSONField()
    submitted = models.TextField(default="")  # as Entry.extension; empty when unknown
    # The time that a class's download gave it, maybe none, whatever staff say later. Null if it came alone.
    downloaded = models.TextField(null=True)
    received = models.DateTimeField(default=timezone.now)
    uploaded = models.BooleanField(default=False)  # through the service, and so run in Docker only

    # The last grading, which changes in one transaction with the attempt's results.
    edition = models.ForeignKey(Edition, models.PROTECT, null=True)
    outcomes = models.TextField(default="")  # a letter for each test of the edition's plan
    fault = models.TextField(default="")  # what kept every test from running
    pending = models.BooleanField(default=True)  # some test has no verdict
    graded = models.DateTimeField(null=True)

    class Meta:
        indexes = (
            models.Index(fields=["assignment", "student"], name="attempt_by_student"),
            models.Index(fields=["work"], name="attempt_by_work"),
            models.Index(fields=["assignment"], condition=models.Q(pending=True), name="attempt_pending"),
        )


class Result(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, db_index=False)
    test = models.TextField()
    key = models.TextField()  # it may be reused under this key only; empty if it is not_graded
    data = models.TextField()  # JSON: TestResult

    class Meta:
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


class Mark(models.Model):
    """What a person entered. Rows are only ever added: a change is the next version."""

    student_id: str
    assignment = models.ForeignKey(Assignment, models.PROTECT, db_index=False)
    student = models.ForeignKey(Student, models.PROTECT)
    part = models.TextField()  # "q1" for a question's code, "q1.cost" for a rubric item, "" for the total
    version = models.IntegerField()
    work = models.TextField()  # the Attempt.work that was marked
    marks = models.TextField()  # a decimal, or empty for none
    comment = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["assignment", "student", "part", "version"], name="one_version"),
        )


class Change(models.Model):
    """The log: everything that moved a mark, or could have."""

    student_id: str | None
    attempt_id: int | None
    assignment = models.ForeignKey(Assignment, models.PROTECT)
    student = models.ForeignKey(Student, models.PROTECT, null=True)  # none for the whole class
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
