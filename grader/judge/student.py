"""A submission in its sandbox, and the `student` fixture through which a test reaches it."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import islice
from pathlib import PurePosixPath as Path
from typing import Any, NamedTuple, NoReturn

import msgspec

from grader.course.assignment import PROBES, Assignment
from grader.errors import suggest
from grader.intake.matching import arrange
from grader.intake.submission import Work
from grader.judge.handles import Handle
from grader.judge.link import Description, Link, Sandbox, Stop, stop_for
from grader.judge.results import Figure, Note, Outcome, TestInfo
from grader.sandbox.guest import wire
from grader.sandbox.runtime import SandboxError, importable
from grader.sandbox.session import Setup
from grader.text import clip, decode, printable

MAX_NOTES = 20
MAX_GRID = 40
_decode_provided = cache(decode)
_importable = cache(importable)


class Loaded(NamedTuple):
    modules: dict[str, tuple[Description, dict[str, Description]]]
    notes: list[tuple[str, str, str]]  # module, text, detail
    skipped_for_time: list[str]


class Answer:
    """One submission, as the tests will see it."""

    def __init__(
        self, assignment: Assignment, work: Work, start: Callable[[Setup], Sandbox], local: bool
    ) -> None:
        spec = self.spec = assignment.spec
        layout = self.layout = arrange(assignment, work)
        self.wanted = {Path(name).stem: name for name in spec.files}
        self.provided = {
            path.removesuffix(".py").replace("/", ".").removesuffix(".__init__"): (
                path,
                _decode_provided(data),
            )
            for path, data in assignment.provided.items()
            if path.endswith(".py")
        }
        entries = [module for module in self.wanted if module in layout.sources]
        setup = Setup(
            files=assignment.provided
            | {p: d for p, d in layout.files.items() if p not in assignment.provided},
            sources={module: (Path(path).name, cells) for module, (path, cells) in layout.sources.items()},
            provided=self.provided,
            aliases={Path(layout.sources[module].path).stem.lower(): module for module in entries},
            entries=entries,
            shortcuts=[Path(PROBES).stem] if PROBES in assignment.provided else [],
            preload=list(spec.preload),
            stubs=list(spec.stubs),
            installed=_importable(spec.packages) if local else None,
            load_seconds=spec.limits.cpu_seconds,
            memory_mb=spec.limits.memory_mb,
        )
        self.sandbox = start(setup)
        self.loaded: Loaded | None = None

    def load(self) -> Loaded:
        """Raises Stop."""
        if not self.loaded:
            try:
                reply = self.sandbox.load()
                if reply.status != "ok":
                    raise stop_for(reply)
                self.loaded = msgspec.convert(wire.decode(reply.payload), Loaded)
            except SandboxError as error:
                raise Stop(Outcome.NOT_GRADED, str(error), error) from None
            except (wire.WireError, msgspec.ValidationError):
                raise Stop(Outcome.CRASHED, "The code wrote to the grader's channel.") from None
        return self.loaded


class Student:
    """The `student` fixture. docs/authors.md describes it."""

    def __init__(self, answer: Answer, test: TestInfo, cpu_seconds: float) -> None:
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
        loaded, others = self.answer.loaded, self.answer.wanted.keys() - self.used
        found = [(text, "") for text in self.answer.layout.notes]
        found += [
            (text, detail)
            for module, text, detail in (loaded.notes if loaded else ())
            if module not in others
        ]
        if len(found) > MAX_NOTES:
            found[MAX_NOTES:] = [(f"There are {len(found) - MAX_NOTES} more notes like these.", "")]
        return tuple(Note(tidy(text, 500), tidy(detail, 500)) for text, detail in found)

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
