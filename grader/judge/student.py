"""The `student` fixture: all that a test can do with a submission beyond importing it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NoReturn

from grader.course.assignment import PROBES
from grader.errors import suggest
from grader.judge.connection import Connection
from grader.judge.loaded_work import LoadedWork
from grader.judge.programs import FinishedProgram, ProgramRuns
from grader.judge.results import Figure, Note, Outcome, TestInfo, safe_text
from grader.judge.stops import Stop
from grader.python.guest.mirrors import is_handle
from grader.python.guest.streams import MAX_OUTPUT

MAX_GRID = 40


class Student:
    """A test gets this by taking an argument called `student`.

    def test_area(student):
        assert student.load("geometry").area(2, 3) == 6
    """

    def __init__(self, connection: Connection, work: LoadedWork, test: TestInfo) -> None:
        self.connection, self.talk, self.work, self.test = connection, connection.talk, work, test
        self.assignment = connection.suite.assignment
        self.runs = ProgramRuns(work.programs, test.cpu_seconds)
        self.figures: list[Figure] = []
        self.remarks: list[str] = []

    def __repr__(self) -> str:
        return "student"

    def load(self, name: str) -> Any:
        """One of the student's modules, as `import` gives it; or the sandbox's copy of a provided one.

        assert student.load("sorting").merge_sort([2, 1]) == [1, 2]
        """
        name = name.removesuffix(".py").removesuffix(".ipynb").replace("/", ".")
        if name not in self.work.wanted and name not in self.work.provided:
            fix = suggest(name, [*self.work.wanted, *self.work.provided])
            self.connection.stop(
                Stop(Outcome.NOT_GRADED, f"The test loads {name!r}, which is not a module. {fix}")
            )
        is_bonus = any(each.bonus and each.id == self.test.question for each in self.work.spec.questions)
        self.connection.use(name, is_optional=is_bonus)
        return self.connection.module_for(name)

    @cached_property
    def probes(self) -> Any:
        """probes.py, whose helpers run in the sandbox. What they report is a claim: check it.

        assert student.probes.count_comparisons([3, 1, 2]) <= 3
        """
        return self.load(PROBES)

    def run(
        self,
        command: Sequence[object],
        input: str | bytes = "",
        files: Mapping[str, str | bytes] | None = None,
    ) -> FinishedProgram:
        """Run a command among the student's files, with this input and these extra files.

        done = student.run(["python", "add.py", "n.txt"], input="2\\n", files={"n.txt": "40"})
        assert done.stdout == "42\\n" and done.returncode == 0
        """
        try:
            return self.runs.run(command, input, files or {})
        except Stop as stop:
            self.connection.stop(stop)

    def read(self, path: str) -> str:
        """The text of a file that this test's programs wrote.

        student.run(["python", "report.py", "out.txt"])
        assert student.read("out.txt") == "total: 42\\n"
        """
        try:
            return self.runs.read(path)
        except Stop as stop:
            self.connection.stop(stop)

    @property
    def output(self) -> str:
        """What the code has printed in this test, up to 16 KB.

        assert "Hello" in student.output
        """
        text = self.talk.output[:MAX_OUTPUT].decode(errors="replace")
        if len(self.talk.output) > MAX_OUTPUT:
            text += f"\n[Output past {MAX_OUTPUT >> 10} KB was discarded.]"
        return text + self.runs.output

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was done to get the work to load, each with a `text` and a `detail`.

        if any("syntax error" in note.text for note in student.notes): ...
        """
        return tuple(self.work.notes_for(self.talk.used))

    def review(self, reason: str) -> NoReturn:
        """End the test, and have a person enter the question's mark.

        student.review("The answer is a drawing.")
        """
        self.connection.stop(Stop(Outcome.NEEDS_REVIEW, reason))

    def show(
        self, rows: Iterable[Iterable[object]], caption: str = "", marked: Iterable[tuple[int, int]] = ()
    ) -> None:
        """Draw a grid in the report if the test does not pass.

        student.show([[1, 1], [2, 3]], "A row repeats a number", marked=[(0, 1)])
        """
        cells = tuple(tuple(self._cell(c) for c in islice(r, MAX_GRID)) for r in islice(rows, MAX_GRID))
        places = tuple((int(row), int(column)) for row, column in islice(marked, MAX_GRID**2))
        self.figures = [*self.figures[-3:], Figure(safe_text(caption, 200), cells, places)]

    def _cell(self, value: object) -> str:
        """Drawing must not run the student's `__str__`, or a fault there would fail the test."""
        return safe_text((self.connection.describe(value) if is_handle(value) else str(value))[:12], 12)

    def remark(self, text: str) -> None:
        """Leave a line for the marker. The student never sees it.

        student.remark(f"It visits {count} nodes.")
        """
        self.remarks = [*self.remarks[-19:], safe_text(text, 2000)]
