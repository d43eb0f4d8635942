"""An Otter source notebook: the one that `otter assign` takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.course.question import Question
from grader.course.sources import Source
from grader.errors import FairmarkError
from grader.importing.draft import Draft, as_id, as_marks, points
from grader.importing.notebooks import NotebookReader, heading, title_of
from grader.importing.otter_config import AssignmentConfig, read_config
from grader.importing.otter_markers import split_lines
from grader.importing.otter_tests import read_tests
from grader.importing.regions import SourceLine, as_one_region, given, marked, marked_code

_EDGE = re.compile(r"\s*+#\s*+(?:(begin|end)\s++(question|prompt|solution|tests)|assignment\s++config)", re.I)
_IGNORED = re.compile(r"##? *+ignore", re.IGNORECASE)
_SOLUTION_LABEL = re.compile(r"\A\s*+(?:\*\*|<strong>)SOLUTION:?(?:\*\*|</strong>):?\s*+")
_OTTER_S_OWN = re.compile(
    r"(?:import otter|grader *= *otter\.Notebook\(.*\)|grader\.(?:check|export)\w*\(.*\));?\s*$"
)


@dataclass
class _QuestionCells:
    """A question, as its cells are read."""

    where: str
    config: dict[str, Any]
    title: str = ""
    has_prompt: bool = False
    solution: list[Source] = field(default_factory=list)
    answer: list[str] = field(default_factory=list)  # the lines that students do not get
    tests: list[Source] = field(default_factory=list)


def is_otter(cells: list[Source]) -> bool:
    edges = (_EDGE.match(cell.text) for cell in _unfenced(cells) if cell.kind == "raw")
    return any(edge and (edge[2] or "").lower() != "solution" for edge in edges)  # nbgrader has that one too


def _unfenced(cells: list[Source]) -> Iterator[Source]:
    """Where there are no raw cells, as in Colab, Otter takes blocks of Markdown in their place."""
    for cell in cells:
        first, *blocks = re.split(r"(?m)^[ \t]*+```otter[ \t]*+$", cell.text)
        if not blocks:
            yield cell
            continue
        parts = [replace(cell, kind="markdown", text=first)]
        for block in blocks:
            inside, *after = re.split(r"(?m)^[ \t]*+```[ \t]*+$", block, maxsplit=1)
            if not after:
                raise FairmarkError(f"{cell.where}: a ```otter block is never closed.")
            parts += [replace(cell, kind="raw", text=inside), replace(cell, kind="markdown", text=after[0])]
        yield from (replace(part, text=part.text.strip("\n")) for part in parts if part.text.strip())


class _OtterReader(NotebookReader):
    def __init__(self, path: Path, draft: Draft) -> None:
        super().__init__(path, draft, shares_globals=False)
        self.config = AssignmentConfig(self.folder)
        self.seeds: list[str] = []  # the lines that seed the solution, and that students do not get
        self.open: list[tuple[str, str]] = []  # each block's kind, and where it began
        self.block = _QuestionCells("", {})

    def take(self, cell: Source) -> None:
        within = self.open[-1][0] if self.open else ""
        edge = _EDGE.match(cell.text)
        if _IGNORED.match(cell.text):
            return
        if edge and cell.kind == "raw":
            self._take_edge(cell, (edge[1] or "").lower(), (edge[2] or "").lower(), within)
        elif within == "tests" and cell.text.strip():
            if not cell.is_code:
                raise FairmarkError(f"{cell.where}: only code cells can be among a question's tests.")
            self.block.tests.append(cell)
        elif within == "solution":
            self.block.solution.append(cell)
        elif within != "tests":
            is_solution = cell.text.lstrip().startswith(("**SOLUTION", "<strong>SOLUTION"))
            if within == "question" and cell.kind == "markdown" and not is_solution:
                self.block.title = self.block.title or heading(cell.text)
            self._keep(cell, is_solution)

    def _take_edge(self, cell: Source, edge: str, kind: str, within: str) -> None:
        if not edge:
            self.config.read(cell)
        elif edge == "begin":
            if within != ("" if kind == "question" else "question"):
                place = (
                    f"inside the {within} block from {self.open[-1][1]}" if within else "outside a question"
                )
                raise FairmarkError(f"{cell.where}: `# BEGIN {kind.upper()}` is {place}.")
            self.open.append((kind, cell.where))
            if kind == "question":
                self.block = _QuestionCells(cell.where, read_config(cell.text, cell.where))
            self.block.has_prompt |= kind == "prompt"
        elif kind != within:
            fix = f" Close the {within} block from {self.open[-1][1]} first." if within else ""
            raise FairmarkError(f"{cell.where}: `# END {kind.upper()}` closes nothing.{fix}")
        elif self.open.pop()[0] == "solution":
            self._end_solution()
        elif kind == "question":
            self._end_question()

    def _code_lines(self, cell: Source) -> list[SourceLine]:
        if "BEGIN PLUGIN" in cell.text:
            self.draft.lost.append(f"{cell.where}: a call to one of Otter's plugins.")
        self.seeds += [
            line.partition("#")[0].strip() for line in cell.lines if line.rstrip().endswith("# SEED")
        ]
        lines = self.config.with_students_seed(cell.lines)
        return [
            line for line in split_lines(lines, cell.where) if not _OTTER_S_OWN.match(line.solution or "")
        ]

    def _keep(self, cell: Source, is_solution: bool = False) -> None:
        if cell.is_code:
            lines = self._code_lines(cell)
            if is_solution:
                lines = [*(SourceLine(line.solution, None) for line in lines), SourceLine(None, "...")]
            text = marked_code(lines, cell.where, self.draft.notes)
            self.tests.cells.append(text)
        else:
            cell = replace(cell, text=_SOLUTION_LABEL.sub("", cell.text))
            lines = [
                SourceLine(line, None) if is_solution else given(line, f"{cell.where}, line {number}", False)
                for number, line in enumerate(cell.lines, 1)
                if not line.rstrip().endswith("# IGNORE")
            ]
            text = marked(lines, is_code=False)
            if is_solution and self.block.has_prompt:
                text = as_one_region(cell.lines, [""], is_code=False)
        if answer := [line.solution for line in lines if line.solution and line.solution != line.skeleton]:
            self.block.answer += ["```python", *answer, "```"] if cell.is_code else answer
        if text.strip() or not cell.text.strip():
            self.cells.append(replace(cell, text=text))

    def _end_solution(self) -> None:
        cells, self.block.solution = self.block.solution, []
        is_marked = any(cell.is_code and re.search("# ?(BEGIN )?SOLUTION", cell.text) for cell in cells)
        for cell in cells:
            if cell.is_code and not is_marked:
                self.draft.notes.append(
                    f"{cell.where} is a solution with no marker. Students get none of it."
                )
            is_shown = "otter_include" in str(cell.metadata.get("tags"))
            self._keep(cell, is_solution=not (is_marked if cell.is_code else is_shown))

    def _end_question(self) -> None:
        block, config = self.block, self.block.config
        if config.get("name") in (None, ""):
            raise FairmarkError(f"{block.where}: the question has no `name`.")
        name = as_id(config["name"])
        if self.has_question(name):
            raise FairmarkError(f"{block.where}: there is already a question called {name}.")
        by_output = bool(self.config.section("tests").get("ok_format", True))
        tests = read_tests(block.tests, name, config, block.where, by_output) if block.tests else []
        automatic = sum((test.weight for test in tests), Fraction())
        question = Question(name, block.title, as_marks(automatic))
        if config.get("manual"):
            marks = self._marks_by_hand(name, automatic)
            question = self.with_written_part(question, marks, "\n".join(block.answer))
        elif not tests:
            self.draft.lost.append(
                f"{block.where}: {name} has no tests and is not manual, so it has no marks."
            )
            return
        self.add_question(question, tests)

    def _marks_by_hand(self, name: str, automatic: Fraction) -> Fraction:
        block = self.block
        total = block.config.get("points")
        if total is None or isinstance(total, list | dict):
            marks = Fraction(1)
            self.draft.notes.append(f"{block.where}: {name} is marked by hand, and was given 1 mark for it.")
        else:
            marks = max(points(total, block.where) - automatic, Fraction())
        if automatic and not marks:
            self.draft.notes.append(f"{block.where}: {name} is manual, but its tests take all its points.")
        return marks

    def finish(self) -> None:
        draft, config = self.draft, self.config
        if self.open:
            kind, place = self.open[-1]
            raise FairmarkError(f"{place}: this {kind} block is never closed. Add `# END {kind.upper()}`.")
        self.tests.before_each_cell = config.seeding(self.tests.cells) or "; ".join(dict.fromkeys(self.seeds))
        draft.title = title_of(self.cells) or str(config.values.get("name") or draft.title)
        self.add_reference()
        config.add_files(draft, self.cells, self.tests)
        draft.requirements += config.requirements()
        draft.lost += config.not_carried()


def read_otter(path: Path, cells: list[Source]) -> Draft:
    reader = _OtterReader(path, Draft(path.stem, "an Otter notebook", has_own_handout=True))
    for cell in _unfenced(cells):
        reader.take(cell)
    reader.finish()
    if any("success_message" in cell.text for cell in cells):
        reader.draft.lost.append("The tests' success messages.")
    return reader.draft
