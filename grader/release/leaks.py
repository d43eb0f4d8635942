"""Look for solutions and hidden material in what is about to be released.

Text is compared as tokens, so spacing, line breaks, quotes and commenting out hide nothing. A short line
such as `for row in grid:` turns up anywhere, and counts only together with its neighbours.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import compress, count
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.client.manifest import fingerprint
from grader.course.assignment import Assignment, Course
from grader.course.markers import looks_like_marker
from grader.course.skeleton import file_regions, file_skeleton, sources
from grader.errors import FairmarkError
from grader.files import Files, read_folder
from grader.release.contents import text_of, unpacked
from grader.text import decode

TELLING = 10  # tokens of a solution, not counting brackets and separators, that do not turn up by chance
SHORTEST = 5  # for a whole region
TELLING_PROSE = 20  # a model answer may well quote the question
WINDOW = 50_000  # tokens
_PROSE = (".txt", ".md")
_CODE = (".py", ".ipynb")
_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^~@]+|[.,:()\[\]{}]")
_SEPARATORS = frozenset(".,:()[]{}")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_PROMPT = re.compile(r"^\s*(?:>>>|\.\.\.|[>+])\s")
_IMPORT = re.compile(r"\s*(?:from\s+\S+\s+)?import\s")
_STAFF_NAME = re.compile(
    r"(?i)(^|/)(tests_hidden/|\.git/|(samples|mutants)\.yaml$)|(test_hidden|hidden_tests?)(\.py$|/)|\.pyc$"
)


class Secret(NamedTuple):
    tokens: list[str]
    origin: str


def _tokens(text: str) -> list[str]:
    return [token for line in text.split("\n") for token in _TOKEN.findall(_COMMENT.sub("", line))]


def _weight(tokens: list[str]) -> int:
    return sum(token not in _SEPARATORS for token in tokens)


def _passages(text: str, where: str, first: int, telling: int, shortest: int) -> Iterator[Secret]:
    """From each line of a solution, as few lines as are telling; or all of a short one."""
    numbered = enumerate(text.split("\n"), first)
    lines = [(n, tokens) for n, line in numbered if not _IMPORT.match(line) and (tokens := _tokens(line))]
    for start, (number, _) in enumerate(lines):
        passage: list[str] = []
        for _, tokens in lines[start : start + 2 * telling]:
            passage += tokens
            if _weight(passage) >= telling:
                break
        if _weight(passage) >= (telling if start else shortest):
            yield Secret(passage, f"solution text from {where}, line {number}")


def _functions(where: str, data: bytes, kind: str) -> Iterator[Secret]:
    """Whole functions only: hidden tests rightly share many lines with public ones."""
    for source in sources(where, data) if where.endswith(_CODE) else ():
        with suppress(SyntaxError, ValueError):
            lines = source.text.split("\n")
            for node in ast.walk(ast.parse(source.text)):
                if isinstance(node, ast.FunctionDef):
                    tokens = _tokens("\n".join(lines[node.lineno - 1 : node.end_lineno]))
                    if _weight(tokens) >= TELLING:
                        yield Secret(tokens, f"{kind} from {source.where}, line {node.lineno}")


def _secrets(assignment: Assignment) -> Iterator[Secret]:
    folder = f"reference/{assignment.name}/"
    for path, data in assignment.solution.items():
        regions = file_regions(path, data, folder) if path.endswith(_CODE) else []
        for region in regions:
            cell = "" if region.cell is None else f", cell {region.cell + 1}"
            yield from _passages(region.text, folder + path + cell, region.lines.start, TELLING, SHORTEST)
        if path.endswith(_PROSE):
            yield from _passages(decode(data), folder + path, 1, TELLING_PROSE, TELLING_PROSE)
        elif not regions:
            yield from _functions(folder + path, data, "solution text")
    for path, data in assignment.hidden.items():
        yield from _functions(f"tests_hidden/{assignment.name}/{path}", data, "hidden material")


def _staff_files(course: Course, assignment: Assignment) -> Files:
    """What must not go out whole. A sample may rightly hold an untouched skeleton, or a provided file."""
    released = {PurePosixPath(path).name.lower() for path in (*assignment.provided, *assignment.public)}
    skeletons = set()
    for path in assignment.spec.files:
        with suppress(FairmarkError):  # for that assignment's own release to report
            skeletons.add(fingerprint(file_skeleton(path, assignment.solution[path])))
    files = {f"reference/{assignment.name}/{path}": data for path, data in assignment.solution.items()}
    for path, data in read_folder(course.root / "tests_hidden" / assignment.name).items():
        is_a_copy = PurePosixPath(path).name.lower() in released or fingerprint(data) in skeletons
        if not (path.startswith("samples/") and is_a_copy):
            files[f"tests_hidden/{assignment.name}/{path}"] = data
    return files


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

    def scan(self, files: Mapping[str, bytes]) -> Iterator[str]:
        """A sentence for each leak."""
        for name, data in unpacked(files):
            if origin := self.whole.get(fingerprint(data)):
                yield f"{name} is a copy of {origin}."
            elif _STAFF_NAME.search(name):
                yield f"{name} is, by its name, for staff only."
            else:
                yield from self._scan_text(name, text_of(name, data).splitlines())

    def _scan_text(self, name: str, lines: list[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            if (name.endswith(".py") or ("BEGIN" in line and "SOLUTION" in line)) and looks_like_marker(line):
                yield f"{name}, line {number}: a solution marker. Only those under `files:` are cut out."
        plain = [_PROMPT.sub("", line) for line in lines]
        found = dict(self._matches(plain))
        if any("#" in line for line in plain):  # a copy may have comments, or be one
            found.update(self._matches(_COMMENT.sub("", line.lstrip(" \t#")) for line in plain))
            found.update(self._matches(_COMMENT.sub("", line) for line in plain))
        last = -10
        for number in sorted(found):
            if number > last + 3:  # one sentence for each copied block
                yield f"{name}, line {number}: {found[number]}: {lines[number - 1].strip()[:80]}"
            last = number

    def _matches(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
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

    def _within(self, tokens: list[str], numbers: list[int]) -> Iterator[tuple[int, str]]:
        for start in compress(count(), map(self.openings.__contains__, tokens)):
            for secret in self.secrets.get(tuple(tokens[start : start + SHORTEST]), ()):
                if tokens[start : start + len(secret.tokens)] == secret.tokens:
                    yield numbers[start], secret.origin
