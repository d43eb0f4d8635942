"""Look for solutions and hidden material in what is about to be released.

Text is compared as tokens, so spacing, line breaks, quotes and commenting out hide nothing. A short line
such as `for row in grid:` turns up anywhere, and counts only together with its neighbours.
"""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import compress, count
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.client.manifest import fingerprint
from grader.course.assignment import Assignment, Course
from grader.course.foreign_markers import ADVICE, foreign_marker, foreign_metadata
from grader.course.markers import NOT_SECRET, last_lines_of_strings, looks_like_marker, replacement
from grader.course.python_code import Function
from grader.course.skeleton import file_regions, file_skeleton
from grader.course.sources import sources
from grader.errors import FairmarkError
from grader.files import Files, read_folder
from grader.release.contents import text_of, unpacked
from grader.release.pictures import shown_pictures
from grader.text import decode

TELLING = 10  # tokens of a solution, not counting brackets and separators, that do not turn up by chance
SHORTEST = 5  # for a whole region
TELLING_PROSE = 20  # a model answer may well quote the question
WINDOW = 50_000  # tokens
_PROSE = (".txt", ".md")
_PYTHON = (".py", ".ipynb")
_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^~@]+|[.,:()\[\]{}]")
_SEPARATORS = frozenset(".,:()[]{}")
_HASH_COMMENT = re.compile(r"(?:^|\s)#.*")
_SLASH_COMMENT = re.compile(r"(?:^|\s)//.*|/\*(?:(?!\*/).)*(?:\*/)?")
_PROMPT = re.compile(r"^\s*(?:>>>|\.\.\.|[>+])\s")
_IMPORT = re.compile(r"\s*(?:from\s+\S+\s+)?import\s")
_STAFF_NAME = re.compile(
    r"(?i)(^|/)(tests_hidden/|\.git/|(samples|mutants)\.yaml$)|(test_hidden|hidden_tests?)(\.py$|/)|\.pyc$"
)


class Secret(NamedTuple):
    tokens: list[str]
    solution: str  # the reference's file that it is from, or "" for hidden material
    where: str  # the file or cell, as its author knows it
    line: int

    def __str__(self) -> str:
        kind = "solution text" if self.solution else "hidden material"
        return f"{kind} from {self.where}, line {self.line}"


class Leak(NamedTuple):
    file: str
    sentence: str
    secret: Secret | None = None  # if the file holds a copy of one

    @property
    def quotes_a_solution(self) -> bool:
        return bool(self.secret and self.secret.solution)


def _tokens(text: str, comment: re.Pattern[str] = _HASH_COMMENT) -> list[str]:
    return [token for line in text.split("\n") for token in _TOKEN.findall(comment.sub("", line))]


def _weight(tokens: list[str]) -> int:
    return sum(token not in _SEPARATORS for token in tokens)


def _passages(text: str, path: str, where: str, first: int, telling: int, shortest: int) -> Iterator[Secret]:
    """From each line of a solution, as few lines as are telling; or all of a short one."""
    comment = _HASH_COMMENT if path.endswith((*_PYTHON, *_PROSE, ".sh", ".r", ".R")) else _SLASH_COMMENT
    given = [_tokens(shown, comment) for shown in map(replacement, text.split("\n")) if shown]
    lines = []  # each one's number, tokens and weight. A line that students may see weighs nothing.
    written = text.split("\n")
    ends = last_lines_of_strings(text) if path.endswith(_PYTHON) else {}
    for number, line in enumerate(written, 1):
        if not _IMPORT.match(line) and replacement(line) is None and (tokens := _tokens(line, comment)):
            last_line = written[ends.get(number, number) - 1]  # a comment can only follow a long string
            is_shown = NOT_SECRET in line or NOT_SECRET in last_line or tokens in given
            lines.append((number + first - 1, tokens, 0 if is_shown else _weight(tokens)))
    for start, (number, _, own_weight) in enumerate(lines):
        passage: list[str] = []
        weight = 0
        for _, tokens, line_weight in lines[start : start + 2 * telling]:
            passage += tokens
            weight += line_weight
            if weight >= telling:
                break
        if own_weight and weight >= (telling if start else shortest):
            yield Secret(passage, path, where, number)


def _functions(where: str, data: bytes, solution: str = "") -> Iterator[Secret]:
    """Whole functions only: hidden tests rightly share many lines with public ones."""
    for source in sources(where, data) if where.endswith(_PYTHON) else ():
        with suppress(SyntaxError, ValueError):
            lines = source.lines
            for node in ast.walk(ast.parse(source.text)):
                if isinstance(node, Function) and NOT_SECRET not in lines[node.lineno - 1]:
                    tokens = _tokens("\n".join(lines[node.lineno - 1 : node.end_lineno]))
                    if _weight(tokens) >= TELLING:
                        yield Secret(tokens, solution, source.where, node.lineno)


def _secrets(assignment: Assignment) -> Iterator[Secret]:
    folder = f"reference/{assignment.name}/"
    for path, data in assignment.solution.items():
        is_marked = path.endswith(_PYTHON) or path in assignment.spec.files
        regions = file_regions(folder + path, data) if is_marked else []
        for source, lines, text in regions:
            yield from _passages(text, path, source.where, lines.start, TELLING, SHORTEST)
        if regions:
            continue
        if path.endswith(_PROSE):
            yield from _passages(decode(data), path, folder + path, 1, TELLING_PROSE, TELLING_PROSE)
        yield from _functions(folder + path, data, path)
    for question in assignment.spec.questions:
        where = f"{folder}assignment.yaml, the model answer to {question.id}"
        for answer in (question.model_answer, *(item.model_answer for item in question.written)):
            yield from _passages(answer, ".md", where, 1, TELLING_PROSE, TELLING_PROSE)
    for path, data in assignment.hidden.items():
        yield from _functions(f"tests_hidden/{assignment.name}/{path}", data)


def _staff_files(course: Course, assignment: Assignment) -> Files:
    """What must not go out whole. A sample may rightly hold an untouched skeleton, or a provided file."""
    released = {PurePosixPath(path).name.lower() for path in (*assignment.provided, *assignment.public)}
    skeletons = set()
    for path in assignment.spec.files:
        with suppress(FairmarkError):  # for that assignment's own release to report
            skeletons.add(fingerprint(file_skeleton(path, assignment.solution[path])))
    shown = shown_pictures(assignment)
    files = {
        f"reference/{assignment.name}/{path}": data
        for path, data in assignment.solution.items()
        if path not in shown and fingerprint(data) not in skeletons
    }
    for path, data in read_folder(course.root / "tests_hidden" / assignment.name).items():
        is_a_copy = PurePosixPath(path).name.lower() in released or fingerprint(data) in skeletons
        if not (path.startswith("samples/") and is_a_copy):
            files[f"tests_hidden/{assignment.name}/{path}"] = data
    return files


def _markers(name: str, lines: list[str]) -> Iterator[str]:
    is_code = name.endswith(_PYTHON)
    for number, line in enumerate(lines, 1):
        if found := foreign_marker(line, is_code):
            yield f"{name}, line {number}: `{found}` {ADVICE}"
        elif (name.endswith(".py") or ("BEGIN" in line and "SOLUTION" in line)) and looks_like_marker(line):
            yield f"{name}, line {number}: a solution marker. Only those under `files:` are cut out."
        elif is_code and line.startswith("from grader.judge.student_tests "):
            yield f"{name}, line {number}: wrong samples are secret. Move this file to tests_hidden/."


def _marked_cells(name: str, data: bytes) -> Iterator[str]:
    """A notebook that is released as it is keeps its metadata."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # then it is no notebook
        notebook = json.loads(decode(data)) if name.endswith(".ipynb") else {}
        for number, cell in enumerate(notebook["cells"], 1):
            if found := foreign_metadata(cell.get("metadata")):
                yield f"{name}, cell {number}: `{found}`, in its metadata, {ADVICE}"
        if '"hidden": true' in json.dumps(notebook["metadata"]["otter"]):
            yield f"{name} holds Otter's hidden tests in its metadata. Remove the key `otter`."


class Scanner:
    """Knows the secrets of every assignment in a course."""

    def __init__(self, course: Course) -> None:
        self.secrets: dict[tuple[str, ...], list[Secret]] = defaultdict(list)
        self.whole: dict[str, str] = {}
        for assignment in map(course.assignment, course.names):
            for secret in _secrets(assignment):
                self.secrets[tuple(secret.tokens[:SHORTEST])].append(secret)
            kept = _staff_files(course, assignment)
            self.whole |= {fingerprint(data): path for path, data in kept.items() if len(data.strip()) > 20}
        self.openings = {key[0] for key in self.secrets}
        self.longest = max((len(s.tokens) for group in self.secrets.values() for s in group), default=1)

    def scan(self, files: Mapping[str, bytes]) -> Iterator[Leak]:
        for name, data in unpacked(files):
            if origin := self.whole.get(fingerprint(data)):
                yield Leak(name, f"{name} is a copy of {origin}.")
            elif _STAFF_NAME.search(name):
                yield Leak(name, f"{name} is, by its name, for staff only.")
            else:
                lines = text_of(name, data).splitlines()
                for sentence in (*_markers(name, lines), *_marked_cells(name, data)):
                    yield Leak(name, sentence)
                yield from self._copies(name, lines)

    def _copies(self, name: str, lines: list[str]) -> Iterator[Leak]:
        plain = [_PROMPT.sub("", line) for line in lines]
        found = dict(self._matches(plain))
        for sign, comment in (("#", _HASH_COMMENT), ("/", _SLASH_COMMENT)):
            if any(map(comment.search, plain)):  # a copy may have comments, or be one
                found.update(self._matches(comment.sub("", line.lstrip(f" \t*{sign}")) for line in plain))
                found.update(self._matches(comment.sub("", line) for line in plain))
        last = -10
        for number in sorted(found):
            if number > last + 3:  # one sentence for each copied block
                secret, quote = found[number], lines[number - 1].strip()[:80]
                yield Leak(name, f"{name}, line {number}: {secret}: {quote}", secret)
            last = number

    def _matches(self, lines: Iterable[str]) -> Iterator[tuple[int, Secret]]:
        """Through a window, so that a large data file is never held as tokens."""
        tokens: list[str] = []
        numbers: list[int] = []
        for number, line in enumerate(lines, 1):
            tokens += (own := _TOKEN.findall(line))
            numbers += [number] * len(own)
            if len(tokens) > WINDOW + self.longest:
                yield from self._within(tokens, numbers)
                del tokens[: -self.longest], numbers[: -self.longest]
        yield from self._within(tokens, numbers)

    def _within(self, tokens: list[str], numbers: list[int]) -> Iterator[tuple[int, Secret]]:
        for start in compress(count(), map(self.openings.__contains__, tokens)):
            for secret in self.secrets.get(tuple(tokens[start : start + SHORTEST]), ()):
                if tokens[start : start + len(secret.tokens)] == secret.tokens:
                    yield numbers[start], secret
