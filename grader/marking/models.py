"""What marking adds to the gradebook. The marks themselves are always the gradebook's."""

from decimal import Decimal

from django.db import models
from django.utils import timezone

from grader.gradebook.models import Attempt, StoredAssignment, StoredMark, StoredStudent


class StoredRubric(models.Model):
    """The deductions and credits of one part."""

    id: int
    assignment = models.ForeignKey(StoredAssignment, models.PROTECT, db_index=False)
    part = models.TextField()  # as in StoredMark
    starts_full = models.BooleanField()  # or else from 0. The code starts from the tests' mark

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "part"], name="one_rubric"),)


class RubricLine(models.Model):
    """A deduction or a credit."""

    id: int
    rubric = models.ForeignKey(StoredRubric, models.CASCADE, related_name="lines")
    key = models.TextField()  # that ticks it; a capital needs Shift
    words = models.TextField()
    value = models.TextField()  # a decimal, below 0 for a deduction

    def __str__(self) -> str:
        """Such as "No base case (-1)"."""
        sign = "+" if Decimal(self.value) > 0 else ""
        return f"{self.words} ({sign}{self.value})"


class Ticks(models.Model):
    """How a mark was made from a rubric, so that it can be made again when the rubric changes."""

    mark_id: int
    mark = models.OneToOneField(StoredMark, models.CASCADE, primary_key=True)
    lines = models.JSONField()  # ids of RubricLine
    base = models.TextField()  # a decimal to start from, if the marker typed the mark
    extra = models.TextField()  # a decimal to add, if they typed one with a sign
    comment = models.TextField()  # their own words


class LineComment(models.Model):
    id: int
    attempt = models.ForeignKey(Attempt, models.CASCADE)
    question = models.TextField()  # that was being marked
    path = models.TextField()
    cell = models.IntegerField()  # 0 outside a notebook
    line = models.IntegerField()
    quoted = models.TextField()  # the line, for pages that do not show the file
    text = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)


class QuestionMarker(models.Model):
    """One of the people among whom a question is shared out."""

    assignment = models.ForeignKey(StoredAssignment, models.PROTECT)
    question = models.TextField()
    marker = models.TextField()  # a user name


class PileRow(models.Model):
    """One student's work on one question. It is derived, so that no page need read every grade."""

    id: int
    student_id: str
    assignment = models.ForeignKey(StoredAssignment, models.CASCADE, db_index=False)
    student = models.ForeignKey(StoredStudent, models.CASCADE)
    question = models.TextField()
    handle = models.TextField()
    place = models.TextField()  # the pile is in order of this
    attempt = models.BigIntegerField()  # the one that counts
    is_listed = models.BooleanField()  # of a group, only one member is
    is_open = models.BooleanField()  # it needs a marker
    is_absent = models.BooleanField()  # its written answer has an automatic 0
    marked_by = models.TextField()
    marks = models.FloatField(null=True)  # that people gave, for their means
    stamp = models.TextField()  # changes with the work and its results

    compared = models.TextField(default="")  # the stamp for which the next two were found
    answer_key = models.TextField(default="")  # the same for identical answers
    failure_key = models.TextField(default="")  # the same for code that fails alike

    marker = models.TextField(default="")  # whose share it is in

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["assignment", "question", "student"], name="one_pile_row"),
        )
        indexes = (
            models.Index(fields=["handle"], name="pile_by_handle"),
            models.Index(fields=["assignment", "question", "is_listed", "place"], name="pile_in_order"),
            models.Index(
                fields=["assignment", "question", "place"], condition=models.Q(is_open=True), name="pile_open"
            ),
            models.Index(fields=["answer_key"], name="pile_by_answer"),
            models.Index(fields=["failure_key"], name="pile_by_failure"),
        )


class PileState(models.Model):
    """How much of the gradebook an assignment's PileRows have taken in."""

    assignment = models.OneToOneField(StoredAssignment, models.CASCADE, primary_key=True)
    source = models.TextField(default="")
    last_change = models.BigIntegerField(default=0)
    last_attempt = models.BigIntegerField(default=0)
    last_graded = models.DateTimeField(null=True)


class OpenPage(models.Model):
    """The work that a marker opened last."""

    marker = models.TextField(primary_key=True)
    row = models.ForeignKey(PileRow, models.CASCADE)
    at = models.DateTimeField()


class StoredDocument(models.Model):
    """A converted file. It can always be made again."""

    key = models.TextField(primary_key=True)
    data = models.BinaryField()  # MessagePack: Document
