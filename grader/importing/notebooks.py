"""What importing from Otter and from nbgrader have in common: a source notebook in, and a reference out."""

import keyword
import re
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from msgspec import structs

from grader.course.question import Question, RubricItem
from grader.course.sources import Notebook, Source, notebook_bytes, read_notebook
from grader.errors import FairmarkError
from grader.importing.draft import Draft, as_marks
from grader.importing.notebook_tests import CellTest, NotebookTests
from grader.python.runtime import installed_packages
from grader.release.check_cells import check_cell

MAX_BYTES = 100 << 20
_OUR_MODULES = ("test", "hidden", "conftest", "check", "probes")


def read_cells(path: Path) -> list[Source]:
    if path.stat().st_size > MAX_BYTES:
        raise FairmarkError(f"{path.name} is larger than {MAX_BYTES >> 20} MB. Clear its large outputs.")
    notebook = read_notebook(path.name, path.read_bytes())
    match notebook.metadata:
        case {"kernelspec": {"language": str(language)}} if "python" not in language.lower():
            raise FairmarkError(f"{path.name} is in {language}. Only Python notebooks can be imported.")
    return notebook.cells


def write_cells(cells: list[Source]) -> bytes:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    numbered = [replace(cell, id=f"cell-{number}") for number, cell in enumerate(cells, 1)]
    return notebook_bytes(Notebook(numbered, {"kernelspec": kernel}, nbformat_minor=5))


class NotebookReader:
    """Builds up the reference notebook, with its questions and its tests, in a draft."""

    def __init__(self, path: Path, draft: Draft, shares_globals: bool) -> None:
        self.folder, self.draft = path.parent, draft
        self.tests = NotebookTests(_module_for(path), [], shares_globals)
        self.name = f"{self.tests.module}.ipynb"
        self.cells: list[Source] = []  # the reference's

    def has_question(self, name: str) -> bool:
        return any(question.id.lower() == name.lower() for question in self.draft.questions)

    def with_written_part(
        self, question: Question, marks: Fraction, answer: str, notes: str = ""
    ) -> Question:
        item = RubricItem("answer", "The answer", as_marks(marks), answer, notes)
        return structs.replace(question, written=(item,), answers=(self.name,))

    def add_question(self, question: Question, tests: list[CellTest]) -> None:
        """One with tests gets a check cell, which also marks the place in the notebook where they run."""
        self.draft.questions.append(question)
        for test in tests:
            self.tests.add(test)
        if any(not test.is_hidden for test in tests):
            self.cells.append(check_cell(question, self.name))
        elif tests:
            text = f"The tests at this point are hidden, so check.py -q {question.id} has none."
            self.cells.append(Source("", "code", f"# Keep this cell here. {text}"))

    def add_reference(self) -> None:
        """With none of the other tool's metadata."""
        self.draft.solution[self.name] = write_cells([replace(cell, metadata={}) for cell in self.cells])
        self.draft.notebooks.append(self.tests)


def _module_for(path: Path) -> str:
    """A name by which tests can import the notebook, as near to its own as can be."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", path.stem).strip("_") or "notebook"
    if name[0].isdigit():
        return f"notebook_{name}"
    taken = {*sys.stdlib_module_names, *installed_packages(), *_OUR_MODULES}
    is_taken = name in taken or keyword.iskeyword(name) or (path.parent / f"{name}.py").exists()
    return f"{name}_notebook" if is_taken else name


def heading(text: str) -> str:
    """The first line of some Markdown that has words, as a short title."""
    for line in text.split("\n"):
        plain = " ".join(re.sub(r"<[^<>]*>|[#*`]", "", line[:300]).split())
        if re.search(r"[^\W_]", plain) and not plain.startswith("!["):
            return plain if len(plain) <= 70 else f"{plain[:67].rpartition(' ')[0]}..."
    return ""


def title_of(cells: list[Source]) -> str:
    """The notebook's main heading, if it has one."""
    prose = [cell for cell in cells[:5] if cell.kind == "markdown" and "BEGIN SOLUTION" not in cell.text]
    lines = (line for cell in prose for line in cell.lines)
    return next((heading(line) for line in lines if line.startswith("# ")), "")
