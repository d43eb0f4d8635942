"""Students' work as the site shows it: to a marker, who may not know whose it is, and to its author.

Files are converted in the background. A page waits a moment for those that it needs, and no longer.
"""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from django.urls import reverse
from msgspec.structs import asdict, replace

from grader.course.question import Question
from grader.documents.concealing import Concealer, spellings
from grader.documents.converter import Converter
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.grades import Grade, QuestionGrade
from grader.gradebook.models import StoredStudent
from grader.judge.results import TestInfo, TestResult
from grader.marking import pile
from grader.marking.background import Background
from grader.marking.conversions import Conversions
from grader.marking.likeness import compare_class, uncompared
from grader.marking.line_comments import comments_on
from grader.marking.pile import handle
from grader.marking.work import MarkedWork
from grader.reports.pages import loader_notes
from grader.reports.shown_files import FileShower, ShownFile

WAIT_SECONDS = 2.5
MAX_LISTED = 100  # files
_awaited, _ahead = Background(threads=3), Background(threads=1)


def hidden_names(grade: Grade, anonymous: bool) -> list[str]:
    """The spellings of its authors' names, if markers must not see them."""
    if not anonymous:
        return []
    people = [(grade.name, grade.email, grade.student)]
    people += StoredStudent.objects.filter(id__in=grade.partners).values_list("name", "email", "id")
    return sorted({spelling for person in people for spelling in spellings(*person)})


def label(record: AssignmentRecord, grade: Grade, anonymous: bool) -> str:
    """Namesakes are told apart by their ids, which markers do not otherwise need."""
    if anonymous:
        return f"{'Group' if grade.partners else 'Student'} {handle(record, grade.student)[:6]}"
    namesakes = StoredStudent.objects.filter(name=grade.name).exclude(id=grade.student)
    name = f"{grade.name} ({grade.student})" if namesakes.exists() else grade.name
    partners = StoredStudent.objects.filter(id__in=grade.partners).order_by("id")
    return ", ".join([name, *partners.values_list("name", flat=True)])


def file_name(record: AssignmentRecord, path: str, anonymous: bool) -> str:
    """People put their own names in their files' names in too many ways to find them all."""
    name, spec = PurePosixPath(path).name, record.spec
    asked_for = [*spec.files, *(answer for question in spec.questions for answer in question.answers)]
    if not anonymous or name in (PurePosixPath(each).name for each in asked_for):
        return name
    suffix = re.search(r"\.[a-z]{1,5}$", name[-6:])
    return f"file-{handle(record, path)[:4]}{suffix[0] if suffix else ''}"


def catch_up(record: AssignmentRecord, anonymous: bool, wait: bool = False) -> None:
    """Start converting and comparing whatever work is new, ahead of the markers."""

    def errand(converter: Converter) -> None:
        pile.refresh(record, anonymous)
        compare_class(record, partial(hidden_names, anonymous=anonymous), converter)

    finished = _ahead.start((record.name, anonymous), errand)
    if wait and uncompared(record).exists():
        finished.wait(WAIT_SECONDS)


def _await(work: MarkedWork, paths: Sequence[str]) -> None:
    if missing := work.unconverted(paths):
        errand = partial(Conversions(work.files, work.hidden).convert, missing)
        _awaited.start((work.grade.attempt, bool(work.hidden), *missing), errand).wait(WAIT_SECONDS)


def _link(record: AssignmentRecord, work: MarkedWork, path: str) -> str:
    return reverse("marked-file", args=[record.name, handle(record, work.grade.student), work.files[path]])


def own_code(record: AssignmentRecord, grade: Grade, with_comments: bool) -> list[ShownFile]:
    """For the student. Of the course, it gives away only which lines were in the skeleton."""
    work = MarkedWork(record.assignment, grade)
    shower = FileShower(work, lambda path: "", comments_on(grade.attempt) if with_comments else ())
    paths = list(dict.fromkeys(work.code() + [comment.path for comment in shower.comments]))
    _await(work, paths)
    return [shower.show(path) for path in paths]


def written_answers(record: AssignmentRecord, grade: Grade) -> dict[str, list[ShownFile]]:
    """For the instructor's page on one student."""
    work = MarkedWork(record.assignment, grade)
    _await(work, work.all_answers())
    return FileShower(work, partial(_link, record, work), comments_on(grade.attempt)).written_answers()


class MarkerView:
    """One student's work on one question."""

    def __init__(self, record: AssignmentRecord, grade: Grade, question: Question, anonymous: bool) -> None:
        self.grade, self.question = grade, question
        self.work = MarkedWork(record.assignment, grade, hidden_names(grade, anonymous))
        self.name = partial(file_name, record, anonymous=anonymous)
        self.link = partial(_link, record, self.work)
        self.paths = list(self.work.files)[:MAX_LISTED]
        self._concealer = Concealer(self.work.hidden)
        self._aliases = [(path, self.name(path)) for path in self.paths] if anonymous else []

    def panes(self, asked: str = "") -> dict[str, list[ShownFile]]:
        """The files under each tab, with the one to start at first. `asked` is the number of a file."""
        wanted = {
            "File": [path for number, path in enumerate(self.paths) if str(number) == asked],
            "Answer": self.work.answers(self.question),
            "Code": self.work.code(self.question),
        }
        _await(self.work, [path for paths in wanted.values() for path in paths])
        shower = FileShower(self.work, self.link, comments_on(self.grade.attempt), self.name)
        panes, seen = {}, set()
        for tab, paths in wanted.items():
            if files := [shower.show(path, self.question) for path in paths if path not in seen]:
                panes[tab] = files
            seen.update(paths)
        if "Code" in panes and not panes["Code"][0].opening:
            panes["Code"].sort(key=lambda file: file.opening is None)
        return panes

    def conceal(self, text: str) -> str:
        for path, alias in self._aliases:
            text = text.replace(path, alias).replace(PurePosixPath(path).name, alias)
        return self._concealer.conceal(text)

    def tests(self, part: QuestionGrade) -> list[tuple[TestInfo, TestResult]]:
        return [(test, self._concealed(result)) for test, result in part.tests]

    def _concealed(self, result: TestResult) -> TestResult:
        texts = {key: text for key, text in asdict(result).items() if type(text) is str and key != "id"}
        return replace(
            result,
            calls=tuple(map(self.conceal, result.calls)),
            remarks=tuple(map(self.conceal, result.remarks)),
            **{key: self.conceal(text) for key, text in texts.items()},
        )

    def notes(self) -> list[str]:
        """A refused file is not among the work's, so its name cannot be found and hidden."""
        refused = self.grade.refused
        if refused and self.work.hidden:
            refused = ("Some files could not be taken. An instructor can see which.",)
        loaded = (note.text for note in loader_notes(self.grade))
        return list(map(self.conceal, (*refused, *self.grade.notes, *loaded)))
