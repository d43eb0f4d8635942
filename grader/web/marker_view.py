"""One student's work on one question, as a marker may see it."""

import hashlib
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from django.conf import settings
from django.urls import reverse
from msgspec.structs import replace

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.grades import Grade, QuestionGrade
from grader.gradebook.models import Student
from grader.intake.matching import arrange
from grader.judge.results import TestInfo, TestResult
from grader.reports.answers import read_answer
from grader.reports.pages import Shown, loader_notes
from grader.text import clip, printable
from grader.web.concealing import concealer

MAX_CODE = 100_000  # characters of a file or cell; the whole of it can be downloaded
MAX_SHOWN = 10  # files of answers, and of code


def handle(record: AssignmentRecord, student: str) -> str:
    """What stands for a student in a marker's URLs. It differs by assignment, and gives nothing away."""
    text = f"{record.name}\0{student}".encode()
    return hashlib.blake2b(text, key=str(settings.SECRET_KEY).encode()[:64], digest_size=6).hexdigest()


def label(record: AssignmentRecord, grade: Grade, anonymous: bool) -> str:
    """Namesakes are told apart by their ids, which markers do not otherwise need."""
    if anonymous:
        return f"Student {handle(record, grade.student)[:6]}"
    namesakes = Student.objects.filter(name=grade.name).exclude(id=grade.student)
    return f"{grade.name} ({grade.student})" if namesakes.exists() else grade.name


def file_name(record: AssignmentRecord, path: str, anonymous: bool) -> str:
    """People put their own names in their files' names in too many ways to find them all."""
    name = PurePosixPath(path).name
    if not anonymous or name in record.spec.files:
        return name
    suffix = re.search(r"\.[a-z]{1,5}$", name)
    return f"file-{handle(record, path)[:4]}{suffix[0] if suffix else ''}"


class Script:
    def __init__(self, record: AssignmentRecord, grade: Grade, anonymous: bool = False) -> None:
        self.record, self.grade, self.anonymous = record, grade, anonymous
        self.work = grade.read()
        self.conceal: Callable[[str], str] = (
            concealer(grade.name, grade.email, grade.student) if anonymous else str
        )

    def name(self, path: str) -> str:
        return file_name(self.record, path, self.anonymous)

    def link(self, path: str) -> str:
        digest = hashlib.sha256(self.work.files[path]).hexdigest()
        return reverse(
            "marked-file", args=[self.record.name, handle(self.record, self.grade.student), digest]
        )

    def answers(self, part: QuestionGrade) -> list[Shown]:
        read = ((path, read_answer(path, self.work.files[path])) for path in part.answers[:MAX_SHOWN])
        return [Shown(self.name(p), a._replace(text=self.conceal(a.text)), self.link(p)) for p, a in read]

    def code(self, part: QuestionGrade) -> list[tuple[str, list[str]]]:
        """Each file's name and cells: first one named after the question, and last the student's helpers."""
        wanted = [PurePosixPath(name).stem for name in self.record.spec.files]
        sources = arrange(self.record.assignment, self.work).sources
        question = part.question.id.lower().replace("-", "_")
        modules = sorted(sources, key=lambda module: (module not in wanted, question not in module.lower()))
        return [
            (self.name(path), [self.conceal(printable(clip(text, MAX_CODE))) for _, text in cells])
            for path, cells in map(sources.__getitem__, modules[: len(wanted) + MAX_SHOWN])
        ]

    def tests(self, part: QuestionGrade) -> list[tuple[TestInfo, TestResult]]:
        texts = ("message", "traceback", "output")
        return [
            (test, replace(result, **{key: self.conceal(getattr(result, key)) for key in texts}))
            for test, result in part.tests
        ]

    def notes(self) -> list[str]:
        loaded = (note.text for note in loader_notes(self.grade))
        return list(map(self.conceal, (*self.grade.refused, *self.grade.notes, *loaded)))
