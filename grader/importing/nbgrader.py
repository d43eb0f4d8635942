"""nbgrader's source notebooks: those in a course's source/ folder."""

import ast
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.course.question import Question
from grader.course.sources import Source
from grader.errors import FairmarkError
from grader.importing.autotests import has_autotests, with_assertions
from grader.importing.beside import add_named_files
from grader.importing.cell_code import trees_of, without_magics
from grader.importing.draft import Draft, as_id, as_marks, points
from grader.importing.names import binds, uses_in
from grader.importing.notebook_tests import CellTest
from grader.importing.notebooks import NotebookReader, heading, title_of, write_cells
from grader.importing.regions import SourceLine, as_one_region, given, marked, marked_code

_SOLUTION, _HIDDEN, _SCHEME = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
_EDGE = re.compile(f"(BEGIN|END) ({_SOLUTION}|{_HIDDEN}|{_SCHEME})")
_NOSE = re.compile(r"(?m)^from nose\.tools import (?:\([^()]*\)|.*)\n?")  # only the tests need it
_RETURNS_NOTHING = re.compile(r"(?i)print|display|assert\w*|eq_|ok_|show")
Parts = list[tuple[int, str, str]]  # each line's number, the kind of region that it is in, and its text


def _settings(cell: Source) -> dict[str, Any]:
    settings = cell.metadata.get("nbgrader")
    return settings if isinstance(settings, dict) else {}


def _is_test(cell: Source) -> bool:
    settings = _settings(cell)
    return (
        cell.is_code
        and bool(settings.get("grade"))
        and not (settings.get("solution") or settings.get("task"))
    )


def is_nbgrader(cells: list[Source]) -> bool:
    return any(_settings(cell).get(key) for cell in cells for key in ("grade", "solution", "task"))


def _parts(cell: Source) -> Parts:
    """A marker's own line is kept, blank, so that an empty region is still seen."""
    parts: Parts = []
    within, begin = "", 0
    for number, line in enumerate(cell.lines, 1):
        if not (edge := _EDGE.search(line)):
            parts.append((number, within, line))
        elif edge[1] == "BEGIN" and within:
            raise FairmarkError(
                f"{cell.where}, line {number}: `{edge[0]}` is inside the region from line {begin}."
            )
        elif edge[1] == "BEGIN":
            within, begin = edge[2], number
        elif edge[2] != within:
            raise FairmarkError(f"{cell.where}, line {number}: `{edge[0]}` closes nothing.")
        else:
            if number == begin + 1:
                parts.append((begin, within, ""))
            within = ""
    if within:
        raise FairmarkError(f"{cell.where}, line {begin}: this region is never closed. Add `END {within}`.")
    return parts


def _text(parts: Parts, *kinds: str) -> str:
    return "\n".join(line for _, kind, line in parts if kind in kinds)


def _may_give_a_score(tree: ast.Module) -> bool:
    """nbgrader takes a number at the end of a test cell as partial credit."""
    match tree.body[-1:]:
        case [ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name)))]:
            return not _RETURNS_NOTHING.fullmatch(name)
        case [ast.Expr(value)]:
            return not isinstance(value, ast.Compare) and not isinstance(getattr(value, "value", 0), str)
    return False


def _less_docstring(code: str) -> str:
    tree = ast.parse(code)
    if ast.get_docstring(tree) is None or (tree.body[1:] and tree.body[1].lineno == tree.body[0].end_lineno):
        return code
    return "\n".join(code.split("\n")[tree.body[0].end_lineno :])


class _NbgraderReader(NotebookReader):
    def __init__(self, path: Path, source: list[Source], draft: Draft) -> None:
        super().__init__(path, draft, shares_globals=True)
        self.source = source
        self.as_handed_in: list[Source] = []
        self.heading = ""
        self.ids: set[str] = set()
        self.earlier: dict[bool, list[str]] = {False: [], True: []}  # test cells: what shows, and all of each
        own = uses_in(trees_of(cell.text for cell in source if cell.is_code and not _is_test(cell)))
        self.borrowed = {use.name for use in own} - binds(own)  # names that only a test cell can have set

    def take(self, cell: Source) -> None:
        settings, parts = _settings(cell), _parts(cell)
        if cell.kind == "markdown" and not settings.get("solution"):
            headings = [line for line in _text(parts, "").split("\n") if line.startswith("#")]
            self.heading = heading(headings[-1]) if headings else self.heading
        is_blank = re.search("YOUR (CODE|ANSWER) HERE", cell.text) and not _EDGE.search(cell.text)
        if is_blank and "checksum" in settings:
            raise FairmarkError(
                f"{cell.where} has no solution: this is a released notebook. Give the one in source/."
            )
        if _is_test(cell):
            self._take_test(cell, parts)
            return
        if _text(parts, _HIDDEN):
            self.draft.lost.append(f"{cell.where}: hidden tests in a cell that is not an autograder test.")
        if settings.get("solution") and not any(kind == _SOLUTION for _, kind, _ in parts):
            parts = [(number, kind or _SOLUTION, line) for number, kind, line in parts]
        lines = [
            SourceLine(line, None) if kind else given(line, f"{cell.where}, line {number}", cell.is_code)
            for number, kind, line in parts
            if kind in ("", _SOLUTION)
        ]
        if cell.is_code:
            self.tests.cells.append(marked_code(lines, cell.where, self.draft.notes))
            text = _NOSE.sub("", self.tests.cells[-1])
        else:
            text = marked(lines, is_code=False)
        self.cells.append(replace(cell, text=text))
        self.as_handed_in.append(self.cells[-1])
        if settings.get("task"):
            self.cells.append(Source(cell.where, "markdown", as_one_region([], [], is_code=False)))
        if settings.get("task") or settings.get("grade"):
            answer = _text(parts, _SOLUTION).strip("\n")
            answer = f"```python\n{answer}\n```" if cell.is_code and answer else answer
            marks, scheme = points(settings.get("points"), cell.where), _text(parts, _SCHEME).strip()
            question = Question(self._id(cell), self.heading)
            self.add_question(self.with_written_part(question, marks, answer, scheme), [])

    def _id(self, cell: Source) -> str:
        name = as_id(_settings(cell).get("grade_id") or "")
        if not name or name.lower() in self.ids:
            raise FairmarkError(f"{cell.where}: a graded cell needs a `grade_id` that no other cell has.")
        self.ids.add(name.lower())
        is_in_another_notebook = self.has_question(name)
        return f"{self.tests.module}-{name}" if is_in_another_notebook else name

    def _take_test(self, cell: Source, parts: Parts) -> None:
        for number, kind, line in parts:
            if kind == _SOLUTION:
                raise FairmarkError(f"{cell.where}, line {number}: a test cell cannot hold a solution.")
            if not kind:
                given(line, f"{cell.where}, line {number}")
        whole = without_magics(_text(parts, "", _HIDDEN), cell.where)
        try:
            visible = without_magics(_text(parts, ""), cell.where)
        except FairmarkError:  # as when all of a loop's body is hidden
            visible = ""
        tree, weight = ast.parse(visible), points(_settings(cell).get("points"), cell.where)
        title = (ast.get_docstring(tree) or "").strip().partition("\n")[0]
        question = Question(self._id(cell), title.rstrip(".") or self.heading, as_marks(weight))
        has_hidden = ast.dump(ast.parse(whole)) != ast.dump(tree)
        check, tests = as_id(_settings(cell)["grade_id"]), []
        for is_hidden, code in ((False, _less_docstring(visible)), (True, _less_docstring(whole))):
            carries_points = is_hidden == has_hidden
            if carries_points or (not is_hidden and ast.parse(code).body):
                test = CellTest(
                    cell.where, question.id, title or question.id, code, Fraction(), is_hidden, check
                )
                test.earlier = [*self.earlier[is_hidden]]
                if carries_points:
                    test.weight, test.may_give_a_score = weight, _may_give_a_score(ast.parse(code))
                if test.may_give_a_score:
                    self.draft.notes.append(
                        f"{cell.where} may give partial credit. A person enters any that it gives."
                    )
                tests.append(test)
            self.earlier[is_hidden].append(code)
        self.as_handed_in.append(replace(cell, text=visible))
        self._keep_what_is_borrowed(cell, tree)
        self.add_question(question, tests)

    def _keep_what_is_borrowed(self, cell: Source, tree: ast.Module) -> None:
        """The test cell leaves the notebook, but other cells may use what it imports or defines."""
        if self.borrowed & binds(uses_in([tree])):
            kept = [each for each in tree.body if binds(uses_in([each])) and "nose" not in ast.unparse(each)]
            self.tests.cells.append(ast.unparse(ast.Module(kept, [])))
            self.cells.append(Source(cell.where, "code", self.tests.cells[-1]))

    def read(self) -> None:
        draft, source = self.draft, self.source
        if any(has_autotests(cell) for cell in source if _is_test(cell)):
            source = with_assertions(source, self.folder)
            draft.notes.append(
                "Each AUTOTEST became assertions on the type and text of the reference's value."
            )
        for cell in source:
            self.take(cell)
        self.add_reference()
        draft.as_handed_in[self.name] = write_cells(self.as_handed_in)
        add_named_files(draft, self.folder, self.cells, self.tests)


def read_nbgrader(notebooks: dict[Path, list[Source]], title: str) -> Draft:
    kind = "an nbgrader notebook" if len(notebooks) == 1 else f"{len(notebooks)} nbgrader notebooks"
    draft = Draft(title, kind, has_own_handout=True)
    for path, cells in notebooks.items():
        reader = _NbgraderReader(path, cells, draft)
        reader.read()
        if len(notebooks) == 1:
            draft.title = title_of(reader.cells) or title
    return draft
