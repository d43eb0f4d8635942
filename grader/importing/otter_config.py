"""Otter's `# ASSIGNMENT CONFIG`."""

import re
from pathlib import Path
from typing import Any

import yaml

from grader.course.sources import Source
from grader.errors import FairmarkError
from grader.importing.beside import add_named_files, listed_files
from grader.importing.draft import Draft
from grader.importing.notebook_tests import NotebookTests
from grader.importing.packages import requirements_in
from grader.text import decode

_NOT_CARRIED = {
    "plugins": "Otter's plugins",
    "solutions_pdf": "the PDF of the solutions",
    "template_pdf": "the PDF template",
    "python_version": "the version of Python (see `image`)",
}
_CHANGES_SCORES = ("points_possible", "score_threshold", "plugins")


def read_config(text: str, where: str, first_line: int = 1) -> dict[str, Any]:
    try:
        config = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + first_line
        raise FairmarkError(
            f"{where}, line {line}: this is not YAML ({getattr(error, 'problem', error)})."
        ) from None
    if not isinstance(config, dict | None):
        raise FairmarkError(f"{where}, line {first_line}: write each setting as `name: value`.")
    return config or {}


class AssignmentConfig:
    def __init__(self, folder: Path) -> None:
        self.folder, self.where = folder, ""
        self.values: dict[str, Any] = {}

    def read(self, cell: Source) -> None:
        own, self.where = read_config(cell.text, cell.where), cell.where
        self.values |= own
        for name, data in listed_files(self.folder, self._names("config_file"), cell.where).items():
            self.values |= read_config(decode(data), name) | own  # the cell's own keys win

    def section(self, key: str) -> dict[str, Any]:
        value = self.values.get(key)
        return value if isinstance(value, dict) else {}

    def _names(self, key: str) -> list[str]:
        value = self.values.get(key) or []
        return [str(each) for each in value] if isinstance(value, list) else [str(value)]

    def with_students_seed(self, lines: list[str]) -> list[str]:
        """The reference gets the students' seed too. A test that needs the autograder's then fails it."""
        seed = self.section("seed")
        if not seed.get("variable"):
            return lines
        assignment = re.compile(rf"^(\s*+{re.escape(str(seed['variable']))} *+=)(?!=).*")
        return [assignment.sub(lambda old: f"{old[1]} {seed.get('student_value')}", line) for line in lines]

    def seeding(self, cells: list[str]) -> str:
        """The code that Otter's autograder runs before each cell."""
        seed, generate = self.section("seed"), self.section("generate")
        variable = seed.get("variable") or generate.get("seed_variable")
        value = seed.get("autograder_value", generate.get("seed"))
        if not isinstance(value, int):
            return ""
        if variable:
            return f"{variable} = {value}"
        numpy = f"; __import__('numpy').random.seed({value})" if "numpy" in "".join(cells) else ""
        return f"__import__('random').seed({value}){numpy}"

    def add_files(self, draft: Draft, cells: list[Source], tests: NotebookTests) -> None:
        draft.provided |= listed_files(self.folder, self._names("files"), self.where)
        unreleased = listed_files(self.folder, self._names("autograder_files"), self.where)
        draft.unreleased |= {path: data for path, data in unreleased.items() if path not in draft.provided}
        add_named_files(draft, self.folder, cells, tests, {*unreleased, *self._names("student_files")})

    def requirements(self) -> list[str]:
        in_environment = requirements_in(self.folder, self._names("environment"))
        if isinstance(self.values.get("requirements"), list):
            return self._names("requirements") + in_environment
        return requirements_in(self.folder, self._names("requirements")) + in_environment

    def not_carried(self) -> list[str]:
        lost = [what for key, what in _NOT_CARRIED.items() if self.values.get(key)]
        generate = self.section("generate")
        lost += [f"`generate: {key}`, which changes scores" for key in _CHANGES_SCORES if generate.get(key)]
        return [f"{self.where}: {what}." for what in lost]
