"""Marking one question across the class: the order, reusable comments, and saving without overwriting."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms
from django.db.models import Count, Exists, OuterRef

from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook import models
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import writing
from grader.gradebook.grades import Grade, Mark, QuestionGrade
from grader.gradebook.marks import MAX_COMMENT, Conflict, check_mark, read_marks, save_mark
from grader.judge.scoring import Status
from grader.web.marker_view import handle

MAX_REUSED = 8


class Item(NamedTuple):
    """Something to give a mark for."""

    part: str
    title: str
    most: Decimal
    mark: Mark | None
    is_optional: bool = False  # the tests have given a mark already


def pile(record: AssignmentRecord, anonymous: bool) -> dict[str, str]:
    """Who handed something in, by handle, in the order of marking."""
    dropped = models.Entry.objects.filter(assignment=record.name, dropped=True).values("student")
    handed_in = models.Attempt.objects.filter(assignment=record.name).exclude(student__in=dropped)
    pairs = [
        (handle(record, student), student)
        for student in sorted(set(handed_in.values_list("student", flat=True)))
    ]
    return dict(sorted(pairs) if anonymous else pairs)


def part_of(grade: Grade, question: Question) -> QuestionGrade:
    return next(part for part in grade.questions if part.question.id == question.id)


def needs_marker(part: QuestionGrade) -> bool:
    return part.status is Status.NEEDS_REVIEW or any(written.marks is None for written in part.written)


def items(part: QuestionGrade, may_overrule_tests: bool) -> Iterator[Item]:
    question = part.question
    for written in part.written:
        yield Item(f"{question.id}.{written.item.id}", written.item.title, written.item.marks, written.mark)
    is_open = part.auto_status is Status.NEEDS_REVIEW or bool(part.entered and part.entered.marks is not None)
    if question.marks and (is_open or may_overrule_tests):
        yield Item(
            question.id, "The code, in place of the tests' mark", question.marks, part.entered, not is_open
        )


def reusable(record: AssignmentRecord, part: str) -> list[tuple[str, str]]:
    """The comments that stand on most students' work, with their marks."""
    given = models.Mark.objects.filter(assignment=record.name, part=part)
    newer = given.filter(student=OuterRef("student"), version__gt=OuterRef("version"))
    counted = (
        given.exclude(comment="")
        .filter(~Exists(newer))
        .values_list("comment", "marks")
        .annotate(n=Count("id"))
    )
    return [(comment, marks) for comment, marks, _ in counted.order_by("-n", "comment")[:MAX_REUSED]]


class ItemForm(forms.Form):
    """`version` is that of the mark that the marker saw."""

    marks = forms.CharField(required=False, max_length=40)
    comment = forms.CharField(required=False, max_length=MAX_COMMENT)
    version = forms.IntegerField(min_value=0)

    def __init__(self, record: AssignmentRecord, item: Item, data: Any = None) -> None:
        mark = item.mark or Mark(None, version=0)
        shown = "" if mark.marks is None else Decimal(mark.marks.numerator) / mark.marks.denominator
        initial = {"marks": shown, "comment": mark.comment, "version": mark.version}
        super().__init__(data, prefix=item.part, initial=initial)
        self.record, self.item = record, item

    def clean_marks(self) -> Decimal | None:
        try:
            marks = read_marks(self.cleaned_data["marks"])
            check_mark(self.record, self.item.part, marks, "")
        except FairmarkError as error:
            raise forms.ValidationError(str(error)) from None
        return marks

    @property
    def is_blank(self) -> bool:
        """Whether this valid form neither gives anything nor withdraws anything."""
        old, new = self.item.mark or Mark(None), self.cleaned_data
        return old.marks is None and new["marks"] is None and not (old.comment or new["comment"])


def save(sheets: list[ItemForm], student: str, work: str, author: Actor) -> bool:
    """Save each item that nobody else has changed meanwhile. The rest get an error that shows both marks."""
    if not all(sheet.is_valid() for sheet in sheets):
        return False
    with writing():
        for sheet in sheets:
            marks, comment, version = (sheet.cleaned_data[key] for key in ("marks", "comment", "version"))
            if marks is None and not comment and not version:
                continue
            try:
                part = sheet.item.part
                version = save_mark(
                    sheet.record, student, part, marks, comment, work=work, version=version, actor=author
                )
            except Conflict as conflict:
                version = conflict.newer.version
                sheet.add_error(None, f"Not saved: {conflict} Save again to replace that with what is here.")
            sheet.data = {**dict(sheet.data.items()), sheet.add_prefix("version"): version}
    return not any(sheet.errors for sheet in sheets)
