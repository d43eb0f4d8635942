"""A student's files, ready for the macros in documents.html. The site and the staff reports both use them."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.documents.converter import Converter
from grader.documents.document import Block, Document
from grader.documents.plain_text import PROGRAMS, PROSE, suffix_of
from grader.gradebook.grades import Grade
from grader.marking.locating import Place, own_lines
from grader.marking.models import LineComment
from grader.marking.work import MarkedWork

MAX_PAGE_WEIGHT = 12 << 20  # of all the documents on one page; see Block.weight
MAX_ATTACHED = 10 << 20  # bytes of the originals in one staff report
NO_ROOM = Document(problem="There is no room for it on this page.")


class CodeLine(NamedTuple):
    number: int
    html: Markup
    is_own: bool  # and not the skeleton's
    comments: Sequence[LineComment]


@dataclass(frozen=True)
class ShownFile:
    name: str
    number: int  # among the attempt's files
    document: Document | None  # None while it is being converted
    link: str = ""  # downloads it
    opening: Place | None = None
    given: frozenset[str] = frozenset()
    comments: Sequence[LineComment] = ()
    is_repeat: bool = False  # the page shows it further up

    @property
    def has_no_room(self) -> bool:
        return self.document is NO_ROOM

    def lines(self, block: Block) -> Iterator[CodeLine]:
        on_line: dict[int, list[LineComment]] = {}
        for comment in self.comments:
            if comment.cell == block.cell:
                on_line.setdefault(comment.line, []).append(comment)
        lines = zip(block.lines, own_lines(block, self.given), strict=False)
        for number, (html, is_own) in enumerate(lines, 1):
            yield CodeLine(number, Markup(html), is_own and bool(self.given), on_line.get(number, ()))


class FileShower:
    """Makes the ShownFiles of one page, and keeps that page from growing without bound."""

    def __init__(
        self,
        work: MarkedWork,
        link: Callable[[str], str],
        comments: Sequence[LineComment],
        name: Callable[[str], str] = lambda path: PurePosixPath(path).name,
    ) -> None:
        self.work, self.link, self.name = work, link, name
        self.comments = comments
        self._numbers = {path: number for number, path in enumerate(work.files)}
        self._room = MAX_PAGE_WEIGHT
        self._shown: set[str] = set()

    def show(self, path: str, question: Question | None = None) -> ShownFile:
        """Opened at this question, if one is given."""
        document = self.work.document(path) if self._room > 0 or path in self._shown else NO_ROOM
        file = ShownFile(self.name(path), self._numbers[path], document, is_repeat=path in self._shown)
        if not file.is_repeat:
            file = replace(file, link=self.link(path))
        if not (document and document.blocks):
            return file
        if not file.is_repeat:
            self._room -= document.weight
            self._shown.add(path)
        return replace(
            file,
            opening=self.work.opening(document, question) if question else None,
            given=self.work.landmarks.given if document.has_code else frozenset(),
            comments=[comment for comment in self.comments if comment.path == path],
        )

    def written_answers(self) -> dict[str, list[ShownFile]]:
        """By question."""
        questions = self.work.assignment.spec.questions
        return {each.id: [self.show(path, each) for path in self.work.answers(each)] for each in questions}


def answers_for_report(
    assignment: Assignment, grade: Grade, comments: Sequence[LineComment], converter: Converter
) -> dict[str, list[ShownFile]]:
    """A report is one file, so the originals of documents are attached to it."""
    if not (grade.attempt and any(each.written or each.answers for each in assignment.spec.questions)):
        return {}
    work = MarkedWork(assignment, grade)
    work.convert(work.all_answers(), converter)
    read, room = cache(grade.read), MAX_ATTACHED

    def attached(path: str) -> str:
        nonlocal room
        document = work.document(path)
        is_plain = suffix_of(path) in PROSE | PROGRAMS and document is not None and not document.problem
        if is_plain or len(data := read().files[path]) > room:
            return ""
        room -= len(data)
        return f"data:application/octet-stream;base64,{b64encode(data).decode()}"

    return FileShower(work, attached, comments).written_answers()
