"""The `student` fixture, through which a test reaches a submission."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any, NoReturn

from grader.course.assignment import PROBES
from grader.errors import suggest
from grader.judge.connection import Link, Stop
from grader.judge.handles import Handle
from grader.judge.loaded_work import LoadedWork
from grader.judge.results import Figure, Note, Outcome, TestInfo
from grader.text import clip, printable

MAX_GRID = 40


class Student:
    """The `student` fixture. docs/authors.md describes it."""

    def __init__(self, answer: LoadedWork, test: TestInfo, cpu_seconds: float) -> None:
        self.answer, self.test = answer, test
        self.link = Link(answer.sandbox)
        self.used: list[str] = []
        self.figures: list[Figure] = []
        self.remarks: list[str] = []
        answer.sandbox.begin(cpu_seconds)

    def __repr__(self) -> str:
        return "student"

    def load(self, name: str) -> Any:
        answer, layout = self.answer, self.answer.layout
        name = name.removesuffix(".py").removesuffix(".ipynb")
        if wanted := answer.wanted.get(name):
            self.used.append(name)
            is_bonus = any(q.bonus and q.id == self.test.question for q in answer.spec.questions)
            if wanted in layout.doubts and not (is_bonus and wanted in layout.missing):
                self.review(layout.doubts[wanted])
            if wanted in layout.missing:
                self.link.stop(Stop(Outcome.FAILED, layout.missing[wanted]))
        elif name not in answer.provided:
            fix = suggest(name, [*answer.wanted, *answer.provided])
            self.link.stop(Stop(Outcome.NOT_GRADED, f"The test loads {name!r}, which is not a module. {fix}"))
        try:
            modules = answer.load().modules
        except Stop as stop:
            self.link.stop(stop)
        if name not in modules:
            return self.link.ask("import", name)
        description, functions = modules[name]
        return self.link.module(description, functions, is_provided=not wanted)

    @cached_property
    def probes(self) -> Any:
        return self.load(PROBES)

    @property
    def output(self) -> str:
        return self.link.printed()

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(self.answer.notes_for(self.used))

    def review(self, reason: str) -> NoReturn:
        self.link.stop(Stop(Outcome.NEEDS_REVIEW, reason))

    def show(
        self, rows: Iterable[Iterable[object]], caption: str = "", marked: Iterable[tuple[int, int]] = ()
    ) -> None:
        cells = tuple(tuple(_cell(c) for c in islice(r, MAX_GRID)) for r in islice(rows, MAX_GRID))
        places = tuple((int(row), int(column)) for row, column in islice(marked, MAX_GRID**2))
        self.figures = [*self.figures[-3:], Figure(tidy(caption, 200), cells, places)]

    def remark(self, text: str) -> None:
        self.remarks = [*self.remarks[-19:], tidy(text, 2000)]


def tidy(text: str, limit: int) -> str:
    return printable(clip(text, limit))


def _cell(value: object) -> str:
    """Drawing must not run the student's `__str__`, or a fault there would fail the test."""
    return tidy((repr(value) if isinstance(value, Handle) else str(value))[:12], 12)
