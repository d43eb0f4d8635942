"""An assignment on its way in, and the files that it becomes."""

import ast
import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec
import yaml

from grader.course.python_code import Function
from grader.course.question import Question
from grader.course.test_files import is_test_file
from grader.errors import FairmarkError
from grader.files import Files
from grader.importing.notebook_tests import NotebookTests, Remedy
from grader.importing.regions import with_not_secret

MAX_POINTS = 1_000_000


@dataclass
class Draft:
    title: str
    kind: str  # what it was read as, such as "an Otter notebook"
    solution: Files = field(default_factory=dict)  # with Fairmark's markers
    provided: Files = field(default_factory=dict)
    public: Files = field(default_factory=dict)
    hidden: Files = field(default_factory=dict)
    unreleased: Files = field(default_factory=dict)  # data that only hidden tests read
    notebooks: list[NotebookTests] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    handout: str = ""
    requirements: list[str] = field(default_factory=list)  # the packages that the source names
    notes: list[str] = field(default_factory=list)  # choices that were made, for the instructor to check
    lost: list[str] = field(default_factory=list)  # what could not be carried over
    # The reference as a student of the other tool would hand it in, if that differs in a way that matters.
    as_handed_in: Files = field(default_factory=dict)
    has_own_handout: bool = False  # whether the source says exactly what students get
    counts_marks: bool = False  # whether each question is worth its tests' weights, once they are known
    # The rest is found by running the reference.
    packages: list[str] = field(default_factory=list)
    remedies: dict[str, frozenset[Remedy]] = field(default_factory=dict)  # by test id, less its parameters
    limits: dict[str, int] = field(default_factory=dict)
    skeleton_earns: dict[str, Decimal] = field(default_factory=dict)

    @property
    def in_sandbox(self) -> list[str]:
        return [test for test, remedies in self.remedies.items() if Remedy.IN_SANDBOX in remedies]


def snippet(name: str) -> str:
    """Code that an imported assignment gets a copy of, so that it needs no other tool."""
    return (Path(__file__).parent / "templates" / f"{name}.txt").read_text(encoding="utf-8")


def as_id(name: object) -> str:
    return re.sub(r"[^\w-]", "_", str(name))


def points(value: object, where: str) -> Fraction:
    """A number of points, as the source gives it."""
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        try:
            if 0 <= float(value) <= MAX_POINTS:
                return Fraction(str(float(value)))
        except (ValueError, OverflowError):
            pass
    raise FairmarkError(f"{where}: points must be a number from 0 to {MAX_POINTS:,}, and not {value!r:.40}.")


def as_marks(amount: Fraction) -> Decimal:
    return Decimal(round(amount * 10**6)) / 10**6


class _Dumper(yaml.SafeDumper):
    """Writes YAML as a person would: text in blocks, and a short list on one line."""

    def text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def number(self, number: Decimal) -> yaml.Node:
        return self.represent_data(int(number) if number == int(number) else float(number))

    def items(self, items: Any) -> yaml.Node:
        is_short = all(isinstance(item, str) for item in items) and len(str(items)) < 80
        return self.represent_sequence("tag:yaml.org,2002:seq", items, is_short)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(Decimal, _Dumper.number)
_Dumper.add_representer(list, _Dumper.items)
_Dumper.add_representer(tuple, _Dumper.items)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value}


def _question(question: Question) -> dict[str, Any]:
    written = [
        {"id": "", "title": "", "marks": 0} | _given(msgspec.structs.asdict(w)) for w in question.written
    ]
    return _given(msgspec.structs.asdict(question) | {"written": written})


def _settings(draft: Draft) -> bytes:
    settings = {
        "title": draft.title,
        "files": list(draft.solution),
        "provided": [path for path in sorted(draft.provided) if not path.startswith("data/")],
        "packages": draft.packages,
        "limits": draft.limits,
        "in_sandbox": draft.in_sandbox,
        "skeleton_earns": draft.skeleton_earns,
        "questions": [_question(question) for question in draft.questions],
    }
    text = yaml.dump(_given(settings), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
    return text.encode(errors="replace")


def _functions(path: str, data: bytes) -> list[Function]:
    nodes = ast.walk(ast.parse(data)) if is_test_file(path) or path.endswith("conftest.py") else ()
    return [node for node in nodes if isinstance(node, Function)]


def _with_shared_functions_marked(hidden: Files, public: Files) -> Files:
    """A function that a public test file has too, such as a `setUp`, is no secret."""
    shared = {ast.dump(function) for path, data in public.items() for function in _functions(path, data)}
    marked = dict(hidden)
    for path, data in hidden.items():
        for function in _functions(path, data):
            if ast.dump(function) in shared:
                marked[path] = with_not_secret(marked[path].decode(), function.lineno).encode()
    return marked


def files_of(draft: Draft, name: str) -> Files:
    """By their paths in the course."""
    public, hidden = dict(draft.public), draft.hidden | draft.unreleased
    for notebook in draft.notebooks:
        public |= notebook.file(False, draft.remedies)
        hidden |= notebook.file(True, draft.remedies)
    if any(notebook.needs_fixtures for notebook in draft.notebooks):
        public["conftest.py"] = snippet("notebook_fixtures").encode()
    hidden = _with_shared_functions_marked(hidden, public)
    if draft.unreleased:
        fixture = snippet("unreleased_files").replace("[]", repr(sorted(draft.unreleased)), 1).encode()
        hidden["conftest.py"] = b"\n\n".join(filter(None, [hidden.get("conftest.py"), fixture]))
    reference = draft.solution | public | {"assignment.yaml": _settings(draft)}
    if draft.handout:
        reference["handout.md"] = draft.handout.encode(errors="replace")
    files = {f"reference/{name}/{path}": data for path, data in reference.items()}
    for path, data in draft.provided.items():
        folder = f"data/{name}" if path.startswith("data/") else f"reference/{name}"
        files[f"{folder}/{path.removeprefix('data/')}"] = data
    return files | {f"tests_hidden/{name}/{path}": data for path, data in hidden.items()}
