"""Changing a rubric. Every mark that was made from it is made again, and all of that is logged."""

from collections import Counter
from decimal import Decimal

from django.db.models import Exists, OuterRef, QuerySet

from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import writing
from grader.gradebook.entered_marks import EnteredMarks
from grader.gradebook.marks import plain, tidy
from grader.gradebook.models import StoredMark
from grader.marking.models import RubricLine, StoredRubric, Ticks
from grader.marking.pile import RUBRIC
from grader.marking.rubrics import Rubric, choice_in, rubric_of, rubrics_of, save_choice, signed

_LETTERS = "qwertyuioadhjklxbm"  # the marking page has other uses for the rest
KEYS = _LETTERS + _LETTERS.upper()
MAX_LINES = 100  # of one part
MAX_WORDS = 2_000  # characters


def add_line(
    record: AssignmentRecord, question: Question, part: str, words: str, value: Decimal, actor: Actor
) -> RubricLine:
    """A part's first line settles where it starts: a credit from 0, and anything else from full marks."""
    with writing():
        rubrics = {rubric.part: rubric for rubric in rubrics_of(record, question)}
        rubric = rubrics[part]
        words = _checked(rubric, words, value)
        for line in rubric.lines:
            if (line.words, Decimal(line.value)) == (words, value):
                return line
        if len(rubric.lines) >= MAX_LINES:
            raise FairmarkError(f"A rubric has at most {MAX_LINES} lines. Remove one that is not needed.")
        taken = {line.key for each in rubrics.values() for line in each.lines}
        key = next((key for key in KEYS if key not in taken), "")
        stored, _ = StoredRubric.objects.get_or_create(
            {"starts_full": value <= 0}, assignment_id=record.name, part=part
        )
        line = RubricLine.objects.create(rubric=stored, key=key, words=words, value=plain(value))
        _log(record, part, "", str(line), actor)
    return line


def edit_line(
    record: AssignmentRecord, question: Question, line: RubricLine, words: str, value: Decimal, actor: Actor
) -> int:
    """Returns how many marks had it."""
    with writing():
        part, before = line.rubric.part, str(line)
        line.words = _checked(rubric_of(record, question, part), words, value)
        line.value = plain(value)
        line.save()
        _log(record, part, before, str(line), actor)
        return _remake(record, question, part, line.id, actor)


def remove_line(record: AssignmentRecord, question: Question, line: RubricLine, actor: Actor) -> int:
    """Returns how many marks had it. One that had nothing else needs a marker again."""
    with writing():
        part, number = line.rubric.part, line.id
        _log(record, part, str(line), "", actor)
        line.delete()
        return _remake(record, question, part, number, actor)


def set_start(
    record: AssignmentRecord, question: Question, part: str, starts_full: bool, actor: Actor
) -> int:
    """Returns how many marks were made from the rubric."""
    full, zero = "from full marks", "from 0"
    before, after = (zero, full) if starts_full else (full, zero)
    with writing():
        StoredRubric.objects.update_or_create(
            {"starts_full": starts_full}, assignment_id=record.name, part=part
        )
        _log(record, part, before, after, actor)
        return _remake(record, question, part, None, actor)


def uses(record: AssignmentRecord, part: str) -> Counter[int]:
    """How many marks have each line, by its id."""
    return Counter(line for ticks in _latest(record, part) for line in ticks.lines)


def _checked(rubric: Rubric, words: str, value: Decimal) -> str:
    if not (words := " ".join(tidy(words).split())):
        raise FairmarkError("A line of a rubric needs words: the student reads them.")
    if len(words) > MAX_WORDS:
        raise FairmarkError(f"A line of a rubric holds at most {MAX_WORDS:,} characters.")
    if abs(value) > rubric.most:
        raise FairmarkError(f"This part is out of {rubric.most}, so a line cannot be worth {signed(value)}.")
    return words


def _log(record: AssignmentRecord, part: str, before: str, after: str, actor: Actor) -> None:
    change(record.name, actor, None, f"{RUBRIC} {part}", before, after).save()


def _latest(record: AssignmentRecord, part: str) -> QuerySet[Ticks]:
    """The ticks of the last mark on each piece of work, whether or not that work counts now."""
    newer = StoredMark.objects.filter(
        assignment=record.name,
        part=part,
        student=OuterRef("mark__student"),
        work=OuterRef("mark__work"),
        id__gt=OuterRef("mark"),
    )
    ticks = Ticks.objects.filter(~Exists(newer), mark__assignment=record.name, mark__part=part)
    return ticks.select_related("mark").order_by("mark")


def _remake(record: AssignmentRecord, question: Question, part: str, line: int | None, actor: Actor) -> int:
    rubric = rubric_of(record, question, part)
    concerned = [ticks for ticks in _latest(record, part) if line is None or line in ticks.lines]
    students = {ticks.mark.student_id for ticks in concerned}
    entered = EnteredMarks(ClassWork(record.schedule, students), numbers_only=True)
    count = 0
    for ticks in concerned:
        old = ticks.mark
        if any(row.work == old.work and row.id > old.pk for row in entered.of(old.student_id)[part]):
            continue  # a partner's later mark has replaced it
        # The mark stays its marker's, so that their mean and their count of work hold.
        as_marker = Actor(old.by, f"{actor.by} changed the rubric")
        choice = choice_in(ticks)
        save_choice(
            record,
            old.student_id,
            rubric,
            choice,
            work=old.work,
            version=None,
            replaces=old.pk,
            actor=as_marker,
        )
        count += 1
    return count
