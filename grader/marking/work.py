"""One attempt's files as markers see them: which belong to a question, and where to open them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.documents.converter import Converter
from grader.documents.document import LINKED_PICTURE, MAX_WEIGHT, Document
from grader.documents.plain_text import PROGRAMS, suffix_of
from grader.gradebook.grades import Grade
from grader.gradebook.models import Attempt
from grader.intake.file_names import file_name, find_answers
from grader.intake.written_answers import possible_answers
from grader.marking.conversions import Conversions
from grader.marking.locating import Place, find_definition, find_headings, given_lines, tested_names

MAX_FILES = 12  # of answers, and of code, for one question
_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}


class Landmarks(NamedTuple):
    given: frozenset[str]  # the skeleton's lines
    names: dict[str, list[str]]  # by question: what its tests call


_landmarks: dict[str, tuple[str, Landmarks]] = {}  # by assignment, with the digest that they were found for


class MarkedWork:
    """`hidden` holds the spellings of its authors' names, if marking is anonymous."""

    def __init__(self, assignment: Assignment, grade: Grade, hidden: Sequence[str] = ()) -> None:
        self.assignment, self.grade, self.hidden = assignment, grade, hidden
        stored = Attempt.objects.filter(id=grade.attempt).values_list("files", flat=True)
        self.files: dict[str, str] = dict(sorted(stored.get().items())) if grade.attempt else {}
        self._conversions = Conversions(self.files, hidden)
        self._documents: dict[str, Document | None] = {}

    @cached_property
    def landmarks(self) -> Landmarks:
        assignment = self.assignment
        found_for, found = _landmarks.get(assignment.name, ("", None))
        if found is None or found_for != assignment.digest:
            tests = [test for part in self.grade.questions for test, _ in part.tests]
            given = given_lines(assignment)
            found = Landmarks(given, tested_names(assignment, tests, given))
            _landmarks[assignment.name] = (assignment.digest, found)
        return found

    def answers(self, question: Question) -> list[str]:
        """The files that are named as its written answer or, if there are none, that could hold it."""
        if not (question.written or question.answers):
            return []
        named = find_answers(question.answers, self.files)
        return (named or possible_answers(self.assignment, self.files))[:MAX_FILES]

    def all_answers(self) -> list[str]:
        return [path for question in self.assignment.spec.questions for path in self.answers(question)]

    def code(self, question: Question | None = None) -> list[str]:
        """The student's programs and notebooks, with the question's own file first and helpers last."""
        assignment = self.assignment
        wanted = {PurePosixPath(name.lower()).name for name in assignment.spec.files}
        given = {PurePosixPath(name.lower()).name for name in (*assignment.provided, *assignment.public)}
        tested = [name.lower() for name in self.landmarks.names.get(question.id, ())] if question else []

        def rank(path: str) -> tuple[bool, int, bool, int]:
            file = PurePosixPath(path.lower())
            order = tested.index(file.stem) if file.stem in tested else len(tested)
            is_named_after = question is not None and file_name(path).holds(file_name(question.id))
            return not is_named_after, order, file.name not in wanted, path.count("/")

        paths = []
        for path in self.files:
            name = PurePosixPath(path.lower()).name
            if name in wanted or (name not in given and suffix_of(path) in {".ipynb", *PROGRAMS}):
                paths.append(path)
        return sorted(paths, key=rank)[: len(wanted) + MAX_FILES]

    def convert(self, paths: Sequence[str], converter: Converter) -> None:
        self._conversions.convert(self.unconverted(paths), converter)

    def unconverted(self, paths: Sequence[str]) -> list[str]:
        """Of these files, and of any pictures that they may show."""
        shown = list(paths)
        if any(suffix_of(path) in (".md", ".markdown", ".ipynb", ".html") for path in paths):
            shown += [path for path in self.files if suffix_of(path) in _PICTURES][:MAX_FILES]
        return self._conversions.missing(shown)

    def document(self, path: str) -> Document | None:
        """None until it has been converted."""
        if path not in self._documents:
            found = self._conversions.document(path)
            self._documents[path] = self._with_linked_pictures(found) if found and found.linked else found
        return self._documents[path]

    def _with_linked_pictures(self, document: Document) -> Document:
        by_name = {PurePosixPath(path).name: path for path in self.files if suffix_of(path) in _PICTURES}
        blocks, room = list(document.blocks), MAX_WEIGHT - document.weight
        for number, name in enumerate(document.linked[: 2 * MAX_FILES]):
            picture = self._conversions.document(by_name[name]) if name in by_name else None
            if picture and picture.blocks and picture.weight < room:
                room -= picture.weight
                gap, tag = LINKED_PICTURE.format(number), picture.blocks[0].html
                blocks = [replace(block, html=block.html.replace(gap, tag)) for block in blocks]
        return replace(document, blocks=tuple(blocks))

    def opening(self, document: Document, question: Question, at_code: bool = False) -> Place | None:
        """Where a marker of this question wants to start: at its function, or its heading if it has prose."""
        heading = find_headings(document, self.assignment.spec.questions).get(question.id)
        definition = find_definition(document, self.landmarks.names.get(question.id, ()))
        is_notebook = any(block.cell for block in document.blocks)
        if is_notebook and question.written and not at_code:
            return heading or definition
        return definition or heading
