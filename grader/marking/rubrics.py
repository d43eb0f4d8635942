"""A part's deductions and credits, and the mark and comment that some ticks on them make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from django.db.models import Max

from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor
from grader.gradebook.database import writing
from grader.gradebook.grades import Mark, QuestionGrade
from grader.gradebook.marks import plain, read_adjustment, read_marks, save_mark, tidy
from grader.gradebook.models import StoredMark
from grader.marking.models import RubricLine, StoredRubric, Ticks

MINUS, EN_DASH = "\N{MINUS SIGN}", "\N{EN DASH}"


def signed(value: Decimal) -> str:
    """Such as "+2" or "-0.5"."""
    return f"+{plain(value)}" if value > 0 else plain(value)


def has_sign(text: str) -> bool:
    return text.strip().startswith(("+", "-", MINUS, EN_DASH))


def read_signed(text: str) -> Decimal:
    """A number that may have a sign. A blank is 0."""
    read = read_adjustment if has_sign(text) else read_marks
    return read(text.replace(EN_DASH, "-")) or Decimal(0)


@dataclass(frozen=True)
class Choice:
    """What a marker chose for one part."""

    ticked: tuple[int, ...] = ()  # ids of RubricLine
    base: Decimal | None = None  # to start from, in place of the rubric's own start
    extra: Decimal | None = None
    comment: str = ""


@dataclass(frozen=True)
class Rubric:
    part: str  # "q1" is q1's code, and "q1.cost" a written part
    title: str
    most: Decimal
    lines: Sequence[RubricLine] = ()
    starts_full: bool = True

    @property
    def is_code(self) -> bool:
        return "." not in self.part

    @property
    def start(self) -> Decimal:
        return self.most if self.starts_full else Decimal(0)

    def mark_in(self, graded: QuestionGrade) -> Mark | None:
        if self.is_code:
            return graded.entered
        return next(each.mark for each in graded.written if each.item.id == self.part.partition(".")[2])

    def ticked(self, choice: Choice) -> list[RubricLine]:
        return [line for line in self.lines if line.id in choice.ticked]

    def _sum(self, choice: Choice) -> Decimal:
        return sum((Decimal(line.value) for line in self.ticked(choice)), choice.extra or Decimal(0))

    def choose(self, ticked: Sequence[int], typed: str, comment: str) -> Choice:
        """A typed number is the mark. With a sign, it is added to what the ticks give."""
        known = tuple(line.id for line in self.lines if line.id in ticked)
        choice, number = Choice(known, comment=tidy(comment)), read_signed(typed)
        if not typed.strip():
            return choice
        if abs(number) > self.most:
            raise FairmarkError(f"This is marked from 0 to {self.most}, so it cannot be {typed.strip()}.")
        if not has_sign(typed):
            return replace(choice, base=number - self._sum(choice))
        if self.lines or self.is_code:
            return replace(choice, extra=number)
        return replace(choice, base=number if typed.strip().startswith("+") else self.most + number)

    def typed(self, choice: Choice) -> str:
        """What to type to make this choice again."""
        if choice.base is not None:
            return plain(self.marks(choice))
        if choice.extra is None:
            return ""
        return signed(choice.extra) if choice.extra else "+0"

    def is_adjustment(self, choice: Choice) -> bool:
        """If so, its marks are added to the tests', and follow them through a regrade."""
        return self.is_code and choice.base is None and bool(self._sum(choice))

    def marks(self, choice: Choice) -> Decimal | None:
        change = self._sum(choice)
        if self.is_adjustment(choice):
            return max(-self.most, min(change, self.most))
        if choice.base is not None:
            start = choice.base
        elif self.is_code or not (self.ticked(choice) or choice.extra is not None):
            return None
        else:
            start = self.start
        return max(Decimal(0), min(start + change, self.most))

    def comment(self, choice: Choice) -> str:
        """What the student reads: each ticked line with its value, and then the marker's own words."""
        said = [str(line) if Decimal(line.value) else line.words for line in self.ticked(choice)]
        return "\n".join([*said, choice.comment]).strip()


def rubrics_of(record: AssignmentRecord, question: Question) -> list[Rubric]:
    """The written parts' in order, and then the code's."""
    parts = [(f"{question.id}.{item.id}", item.title, item.marks) for item in question.written]
    if question.marks:
        parts.append((question.id, "The code", question.marks))
    rows = StoredRubric.objects.filter(assignment=record.name, part__in=[part for part, _, _ in parts])
    starts_full = dict(rows.values_list("part", "starts_full"))
    lines = list(RubricLine.objects.filter(rubric__in=rows).select_related("rubric").order_by("id"))
    rubrics = []
    for part, title, most in parts:
        own = [line for line in lines if line.rubric.part == part]
        rubrics.append(Rubric(part, title, most, own, starts_full.get(part, True)))
    return rubrics


def rubric_of(record: AssignmentRecord, question: Question, part: str) -> Rubric:
    return next(rubric for rubric in rubrics_of(record, question) if rubric.part == part)


def choice_in(ticks: Ticks) -> Choice:
    base, extra = (Decimal(text) if text else None for text in (ticks.base, ticks.extra))
    return Choice(tuple(ticks.lines), base, extra, ticks.comment)


def choice_behind(mark: Mark | None) -> Choice:
    """A mark that came from a sheet, or was simply typed, has no ticks."""
    if mark is None:
        return Choice()
    if ticks := Ticks.objects.filter(mark=mark.row).first():
        return choice_in(ticks)
    number = None if mark.marks is None else Decimal(mark.marks.numerator) / mark.marks.denominator
    if mark.is_adjustment:
        return Choice(extra=number, comment=mark.comment)
    return Choice(base=number, comment=mark.comment)


def save_choice(
    record: AssignmentRecord,
    student: str,
    rubric: Rubric,
    choice: Choice,
    *,
    work: str,
    version: int | None,
    replaces: int,
    actor: Actor,
) -> int:
    """As `save_mark`. `replaces` is the row of the mark that stands now, or 0."""
    with writing():
        last_row = StoredMark.objects.aggregate(last=Max("id"))["last"] or 0
        new_version = save_mark(
            record,
            student,
            rubric.part,
            rubric.marks(choice),
            rubric.comment(choice),
            work=work,
            version=version,
            actor=actor,
            is_adjustment=rubric.is_adjustment(choice),
        )
        added = list(StoredMark.objects.filter(id__gt=last_row).values_list("id", flat=True))
        ticked = [line.id for line in rubric.ticked(choice)]
        # With no row added, the mark and comment are as they were, but may have been reached another way.
        if replaces and not added:
            added = [replaces]
        for row in added:
            Ticks(row, ticked, plain(choice.base), plain(choice.extra), choice.comment).save()
    return new_version
