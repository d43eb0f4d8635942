"""The form on the marking page: reading it, and saving it without overwriting anyone else's marks."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from django.http import QueryDict

from grader.course.question import Question
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor
from grader.gradebook.grades import Grade, Mark
from grader.gradebook.marks import Conflict, check_comment, plain, tidy
from grader.marking.line_comments import comments_on, save_comment
from grader.marking.models import LineComment
from grader.marking.pile import part_of
from grader.marking.rubric_changes import add_line
from grader.marking.rubrics import (
    Choice,
    Rubric,
    choice_behind,
    has_sign,
    read_signed,
    rubric_of,
    rubrics_of,
    save_choice,
)
from grader.marking.together import Marking
from grader.marking.work import MarkedWork
from grader.text import clip

_NEW_COMMENT = re.compile(r"line-([0-9]{1,6})-([0-9]{1,6})-([0-9]{1,6})")  # file, cell and line


@dataclass
class PartForm:
    """One part's fields, as they are stored or as the marker sent them."""

    rubric: Rubric
    mark: Mark | None
    version: int  # of the mark that the marker saw
    typed: str
    ticked: list[int]
    comment: str
    is_sent: bool = False
    errors: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, rubric: Rubric, mark: Mark | None, sent: QueryDict) -> "PartForm":
        """A part that was added to the course while the page was open is shown, and not read."""
        part = rubric.part
        if not _is_number(version := sent.get(f"{part}-version", "")):
            choice = choice_behind(mark)
            version_now = mark.version if mark else 0
            return cls(rubric, mark, version_now, rubric.typed(choice), list(choice.ticked), choice.comment)
        ticked = [int(line) for line in sent.getlist(f"{part}-ticked") if _is_number(line)]
        typed, comment = sent.get(f"{part}-marks", ""), sent.get(f"{part}-comment", "")
        return cls(rubric, mark, int(version), typed, ticked, comment, is_sent=True)

    @property
    def choice(self) -> Choice:
        return self.rubric.choose(self.ticked, self.typed, self.comment)

    @property
    def is_blank(self) -> bool:
        """Whether it neither gives anything nor withdraws anything that the marker saw."""
        return not (self.ticked or self.typed.strip() or self.comment.strip() or self.version)


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 18


class MarkForm:
    def __init__(self, record: AssignmentRecord, question: Question, grade: Grade, sent: QueryDict) -> None:
        self.record, self.question, self.grade, self.sent = record, question, grade, sent
        self.work = sent.get("work", grade.work)  # that the marker saw
        graded = part_of(grade, question)
        self.parts = [
            PartForm.read(each, each.mark_in(graded), sent) for each in rubrics_of(record, question)
        ]

    @property
    def filled(self) -> list[PartForm]:
        return [part for part in self.parts if part.is_sent and not part.is_blank]

    @property
    def has_errors(self) -> bool:
        return any(part.errors for part in self.parts)

    def add_lines(self, actor: Actor) -> bool:
        """Add and tick each line of a rubric that the marker has written. Returns whether there were any."""
        written = [part for part in self.parts if self.sent.get(f"{part.rubric.part}-new-words", "").strip()]
        for part in written:
            name = part.rubric.part
            words = self.sent.get(f"{name}-new-words", "")
            try:
                value = read_line_value(self.sent.get(f"{name}-new-value", ""))
                line = add_line(self.record, self.question, name, words, value, actor)
            except FairmarkError as error:
                part.errors.append(str(error))
                continue
            part.rubric = rubric_of(self.record, self.question, name)
            part.ticked.append(line.id)
            if value and not has_sign(part.typed):  # as on ticking any line: the rubric now gives the mark
                part.typed = ""
        return bool(written)

    def save_marks(self, actor: Actor) -> list[Marking]:
        """Save each part that nobody else has changed meanwhile, or none if one of them is wrong."""
        for part in self.filled:
            try:
                check_comment(part.rubric.comment(part.choice))
            except FairmarkError as error:
                part.errors.append(str(error))
        if self.has_errors:
            return []
        saved = []
        for part in self.filled:
            row = part.mark.row if part.mark else 0
            try:
                part.version = save_choice(
                    self.record,
                    self.grade.student,
                    part.rubric,
                    part.choice,
                    work=self.work,
                    version=part.version,
                    replaces=row,
                    actor=actor,
                )
                saved.append(Marking(part.rubric, part.choice, part.mark))
            except Conflict as conflict:
                part.version = conflict.newer.version
                part.errors.append(f"Not saved: {conflict} Save again to replace that with what is here.")
        return saved

    def save_line_comments(self, work: MarkedWork, actor: Actor) -> int:
        """`work` is what the marker saw. Returns how many comments were added, changed or removed."""
        stored = {f"comment-{comment.id}": comment for comment in comments_on(work.grade.attempt)}
        count = 0
        for name in self.sent:
            text = self.sent.get(name, "")
            if name in stored and tidy(text) != tidy(self.sent.get(f"{name}-was", "")):
                save_comment(stored[name], text, actor)
                count += 1
            elif text.strip() and (place := _NEW_COMMENT.fullmatch(name)):
                comment = self._new_comment(work, *map(int, place.groups()))
                said = [(other.path, other.cell, other.line, other.text) for other in stored.values()]
                if (comment.path, comment.cell, comment.line, tidy(text)) not in said:  # a form sent twice
                    save_comment(comment, text, actor)
                count += 1
        return count

    def _new_comment(self, work: MarkedWork, file: int, cell: int, line: int) -> LineComment:
        paths = list(work.files)
        if file < len(paths) and (document := work.document(paths[file])):
            for block in document.blocks:
                if block.cell == cell and 0 < line <= len(block.lines):
                    quoted = clip(block.text.split("\n")[line - 1].strip(), 300)
                    return LineComment(
                        attempt_id=work.grade.attempt,
                        question=self.question.id,
                        path=paths[file],
                        cell=cell,
                        line=line,
                        quoted=quoted,
                        text="",
                    )
        raise FairmarkError("A comment is on a line that this work does not have. Nothing was saved.")


def read_line_value(text: str) -> Decimal:
    """Without its sign, "2" could be meant either way."""
    value = read_signed(text)
    if value and not has_sign(text):
        raise FairmarkError(f"Write -{plain(value)} for a deduction, or +{plain(value)} for a credit.")
    return value
