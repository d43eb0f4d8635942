"""One submission, set out in its sandbox under one reading."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar, NamedTuple

import msgspec

from grader.course.assignment import PROBES, Assignment
from grader.course.test_files import is_test_file
from grader.files import Files
from grader.intake.file_names import file_name, is_python, module_name
from grader.intake.matching import Layout, arrange
from grader.intake.sources import Cell, read_cells, source_text
from grader.intake.submission import Work
from grader.judge.programs import Programs
from grader.judge.results import Note, Outcome, safe_text
from grader.judge.stops import Stop, stop_for, stop_for_fault, stop_for_nonsense
from grader.python.guest import wire
from grader.python.guest.relay import GAVE_UP
from grader.python.runtime import importable
from grader.python.session import NO_HISTORY, Session, Setup
from grader.sandbox.errors import SandboxError

MAX_NOTES = 20

_provided_text = cache(source_text)
_importable = cache(importable)


@dataclass(frozen=True)
class Reading:
    """A way to run the top level. All those after KEEPING_FUNCTIONS keep functions too."""

    words: str
    history: bytes = field(default=NO_HISTORY, compare=False)  # so that no overrun is waited for twice

    FIRST: ClassVar["Reading"]
    AS_WRITTEN: ClassVar["Reading"]
    KEEPING_FUNCTIONS: ClassVar["Reading"]
    DEFINITIONS: ClassVar["Reading"]
    IN_RUN_ORDER: ClassVar["Reading"]
    WITH_TEXT_CELLS: ClassVar["Reading"]


Reading.FIRST = Reading("as written, unless a demo is slow")
Reading.AS_WRITTEN = Reading("as written")
Reading.KEEPING_FUNCTIONS = Reading("without the assignments that hide a function")
Reading.DEFINITIONS = Reading("without the demos at the top level")
Reading.IN_RUN_ORDER = Reading("with the cells in the order that they were last run")
Reading.WITH_TEXT_CELLS = Reading("with the code that lies in raw or Markdown cells")


class Skipped(NamedTuple):
    """Something that the loader left out."""

    module: str
    text: str  # our own words, naming the file and the line
    detail: str  # the error's words; for a syntax error, with the line and a caret
    names: list[str]  # those that it kept from being defined, directly or not
    cause: str  # "syntax", "limit" or "other"


class LoadReport(NamedTuple):
    skipped: tuple[Skipped, ...] = ()
    has_demos: bool = False
    has_hidden_names: bool = False
    has_threads: bool = False
    has_commands: bool = False  # for a shell, which were not run


class Loaded(NamedTuple):
    functions: dict[str, list[str]]  # the plain ones of each module, whose handles need no request
    stateless: set[str]  # as "module:function": see guest/stateless.py
    report: LoadReport


class LoadFacts(NamedTuple):
    """What judge/readings.py needs to know of a load."""

    gave_up: bool = False
    alternatives: tuple[Reading, ...] = ()  # the readings under which this work may do better
    report: LoadReport = LoadReport()
    history: bytes = NO_HISTORY


def _code_in_text(cell: Cell) -> str:
    """A raw or Markdown cell less its fences, if it seems to hold code."""
    if not re.search(r"(?m)^[ \t]*(?:(?:def|class) \w|\w+ ?= ?\S)", cell.text):
        return ""
    return re.sub(r"(?m)^[ \t]*(?:```|~~~).*", "", cell.text)


def _cells(cells: list[Cell], reading: Reading) -> list[tuple[str, str, bool]]:
    """The label and code of each cell to run, and whether its faults go without a note."""
    if reading == Reading.IN_RUN_ORDER:
        cells = sorted(cells, key=lambda cell: cell.run_order)
    found = []
    for cell in cells:
        if cell.is_code:
            found.append((cell.label, cell.text, cell.is_test))
        elif reading == Reading.WITH_TEXT_CELLS and (code := _code_in_text(cell)):
            found.append((cell.label, code, True))
    return found


def _rearrangements(layout: Layout, solution: Files) -> list[Reading]:
    """The readings of a notebook that would run other definitions, or run them in another order."""
    modules = [module for module in layout.modules.values() if module.is_notebook]
    if not modules:
        return []
    prose = set()  # the handout's own, which is no answer
    for path, data in solution.items():
        with suppress(ValueError):
            prose |= {_code_in_text(cell) for cell in read_cells(path, data) if not cell.is_code}

    def definitions(reading: Reading) -> list[str]:
        texts = (text for each in modules for _, text, _ in _cells(each.cells, reading) if text not in prose)
        return [text for text in texts if any(sign in text for sign in ("=", "def ", "class ", "import "))]

    readings = (Reading.IN_RUN_ORDER, Reading.WITH_TEXT_CELLS)
    return [reading for reading in readings if definitions(reading) != definitions(Reading.AS_WRITTEN)]


def _checks(layout: Layout) -> dict[str, tuple[bool, tuple[str, ...]]]:
    cells = (cell for module in layout.modules.values() for cell in module.cells)
    return {cell.label: (cell.is_test, cell.checks) for cell in cells if cell.checks}


def _test_code(assignment: Assignment) -> bytes:
    files = assignment.public | assignment.hidden | assignment.sandbox_files
    return b"\n".join(data for path, data in files.items() if path.endswith(".py"))


def _entries(wanted: dict[str, str], test_code: bytes) -> list[str]:
    """The modules to load before the tests. A script is left until a test imports it after all."""
    if b"student.run(" not in test_code and not any(map(is_test_file, wanted.values())):
        return list(wanted)
    lines = (line for line in test_code.split(b"\n") if b"import" in line or b"load(" in line)
    words = {word.decode() for line in lines for word in re.findall(rb"\w+", line)}
    return [name for name in wanted if name.rpartition(".")[2] in words]


class LoadedWork:
    """One submission, as the tests will see it."""

    def __init__(
        self,
        assignment: Assignment,
        work: Work,
        start: Callable[[Setup], Session],
        local: bool,
        reading: Reading = Reading.FIRST,
    ) -> None:
        spec = self.spec = assignment.spec
        self.solution = {path: data for path, data in assignment.solution.items() if path in spec.files}
        layout = self.layout = arrange(assignment, work)
        ours, test_code = assignment.sandbox_files, _test_code(assignment)
        self.wanted = {module_name(path): path for path in spec.files if is_python(path)}
        self.provided = {
            module_name(path): (path, _provided_text(data))
            for path, data in ours.items()
            if path.endswith(".py")
        }
        present = {name: module for name, module in layout.modules.items() if name in self.wanted}
        self.setup = Setup(
            files=ours | {path: data for path, data in layout.files.items() if path not in ours},
            folder=layout.folder,
            outer_files=layout.outer_files | ours if layout.folder else {},
            sources={
                name: (module.place, _cells(module.cells, reading), module.is_notebook)
                for name, module in layout.modules.items()
                if name not in self.provided
            },
            provided=self.provided,
            aliases={file_name(module.path).stem.lower(): name for name, module in present.items()},
            entries=[name for name in _entries(self.wanted, test_code) if name in present],
            shortcuts=[module_name(PROBES)] if PROBES in ours else [],
            preload=list(spec.preload),
            libraries=[name for name in ("numpy", "pandas") if f"import {name}".encode() in test_code],
            stubs=list(spec.stubs),
            installed=_importable(spec.packages) if local else None,
            load_seconds=spec.limits.load_seconds,
            memory_mb=spec.limits.memory_mb,
            checks=_checks(layout) if b"_rewind_to" in test_code else None,
            history=reading.history,
            is_impatient=reading == Reading.FIRST,
            keeps_functions=reading not in (Reading.FIRST, Reading.AS_WRITTEN),
            skips_demos=reading == Reading.DEFINITIONS,
        )
        self.sandbox = start(self.setup)
        self.programs = Programs(spec, layout, self.setup, start)
        self.loaded: Loaded | None = None
        self.gave_up = False

    def close(self) -> None:
        self.sandbox.close()
        self.programs.close()

    def load(self) -> Loaded:
        """Raises Stop."""
        if not self.loaded:
            if self.spec.build:
                self.setup.files = self.programs.files_for_imports()
            try:
                reply = self.sandbox.load()
                if reply.status != "ok":
                    self.gave_up = reply.payload == GAVE_UP.encode()
                    raise Stop(Outcome.NEEDS_REVIEW, stop_for(reply).message)
                self.loaded = msgspec.convert(wire.decode(reply.payload), Loaded)
            except SandboxError as error:
                raise stop_for_fault(error) from None
            except (wire.WireError, msgspec.ValidationError):
                raise stop_for_nonsense() from None
        return self.loaded

    def facts(self) -> LoadFacts:
        if not self.loaded:
            return LoadFacts(self.gave_up)
        report, alternatives = self.loaded.report, []
        if report.has_hidden_names:
            alternatives.append(Reading.KEEPING_FUNCTIONS)
        if report.has_demos:
            alternatives.append(Reading.DEFINITIONS)
        alternatives += _rearrangements(self.layout, self.solution)
        return LoadFacts(False, tuple(alternatives), report, self.setup.history)

    def notes_for(self, used: Iterable[str]) -> list[Note]:
        """What a test that used these of the wanted modules should be told."""
        others = self.wanted.keys() - set(used)
        skipped = self.loaded.report.skipped if self.loaded else ()
        found = [(text, "") for text in self.layout.notes]
        found += [(each.text, each.detail) for each in skipped if each.module not in others]
        if self.loaded and self.programs.built and self.programs.built.failure:
            found.append(("The build failed.", self.programs.built.failure[1]))
        if len(found) > MAX_NOTES:
            found[MAX_NOTES:] = [(f"There are {len(found) - MAX_NOTES} more notes like these.", "")]
        return [Note(safe_text(text, 500), safe_text(detail, 500)) for text, detail in found]
