"""Which students' code looks alike. It informs a person and changes no mark.

With comments, strings' contents and layout gone, copydetect gives every name one spelling, and hashes each
run of RUN characters. Its own detector compares every pair, which is too slow for a class: see `alike`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams

from grader.course.assignment import Assignment
from grader.course.skeleton import skeleton
from grader.course.sources import sources
from grader.errors import FairmarkError
from grader.files import Files
from grader.gradebook.grades import Grade
from grader.reports.alike import LEAST, Array, ranked

RUN = 25  # copydetect's default: about two lines
MAX_CHARACTERS = 200_000  # of one student's code
MAX_FILES = 100
_WORD = re.compile(r"\.?\w{1,80}|\S")  # Pygments reads each, and is slow on a very long one
_PROSE = re.compile(
    r"""\#[^\n]* | (?:\b[bfruBFRU]{1,2})? (?:
        (?P<long>\"{3}|'{3}) (?:\\.|.)*? (?:(?P=long)|\Z) |
        (?P<short>["']) (?:\\.|[^\n])*? (?:(?P=short)|$)
    )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class HashedFile(NamedTuple):
    path: str
    text: str
    hashes: Array  # of its runs
    lines: Array  # on which the middle of each run lies, from 0


class Side(NamedTuple):
    """One student of a pair."""

    student: str
    name: str
    percent: int  # of their own code that the other has too


class Listing(NamedTuple):
    path: str
    lines: list[tuple[str, bool]]  # each with whether it matches


class Pair(NamedTuple):
    sides: tuple[Side, Side]
    files: list[tuple[Listing, Listing]]  # the most alike first


class Comparison(NamedTuple):
    pairs: list[Pair]  # the most alike first
    compared: int
    left_out: list[str]  # a sentence for each student or file


@lru_cache(100_000)
def _spelling(word: str) -> str:
    """A class uses few words many times, so this is ten times as fast as filtering each file whole."""
    return str(filter_code(word, "", "python")[0])


def _blank(found: re.Match[str]) -> str:
    return ('"' if found["short"] else "") + "\n" * found[0].count("\n")


def _runs(text: str) -> tuple[Array, Array]:
    """Every run's hash and line. Winnowing would make the result depend on Python's hash seed."""
    lines = ["".join(map(_spelling, _WORD.findall(line))) for line in _PROSE.sub(_blank, text).split("\n")]
    hashes = hashed_kgrams("".join(lines), RUN).astype(np.int64)
    middles = np.arange(len(hashes)) + RUN // 2
    return hashes, np.searchsorted(np.cumsum(list(map(len, lines))), middles, side="right")


def _code(path: str, data: bytes) -> str:
    """A file's text, or a notebook's code cells."""
    kind = ".ipynb" if ".ipynb" in PurePosixPath(path.lower()).suffixes else ".py"
    return "\n\n".join(source.text for source in sources(kind, data) if source.is_code).rstrip()


def _programs(files: Files) -> list[str]:
    """All of them, even those that grading did not use; the shallowest first."""
    paths = sorted(files, key=lambda path: (path.count("/"), path))
    return [path for path in paths if {".py", ".ipynb"} & {*PurePosixPath(path.lower()).suffixes}]


def _distinct(arrays: Iterable[Array]) -> Array:
    """Each hash once, in the order of the code."""
    hashes = np.concatenate([np.empty(0, np.int64), *arrays])
    return hashes[np.sort(np.unique(hashes, return_index=True)[1])]


class _OwnCode:
    """Reads students' own code: what is left once all that the course handed out is discounted."""

    def __init__(self, assignment: Assignment) -> None:
        started = skeleton(assignment)
        given = started | assignment.provided | assignment.public
        self.given_files = set(given.values())
        self.given = np.sort(_distinct(_runs(_code(path, given[path]))[0] for path in _programs(given)))
        self.given_lines = {
            line.strip() for path in _programs(started) for line in _code(path, started[path]).split("\n")
        }
        self.left_out: dict[str, None] = {}

    def leave_out(self, grade: Grade, why: str) -> None:
        self.left_out[f"{grade.student}: {why}"] = None

    def sources(self, grade: Grade) -> Iterator[HashedFile]:
        work, room = grade.read(), MAX_CHARACTERS
        paths = _programs(work.files)
        if paths[MAX_FILES:]:
            self.leave_out(grade, f"only the first {MAX_FILES} of {len(paths):,} files were read.")
        for path in paths[:MAX_FILES]:
            if work.files[path] in self.given_files:
                continue
            try:
                text = _code(path, work.files[path])
            except FairmarkError:
                self.leave_out(grade, f"{path} is not a notebook that can be read.")
                continue
            if len(text) > room:
                self.leave_out(grade, f"{path} is past the limit of {MAX_CHARACTERS:,} characters.")
                continue
            room -= len(text)
            hashes, lines = _runs(text)
            if len(hashes):  # keep the runs that lie mostly outside what was handed out
                window = np.ones(RUN)
                given = np.searchsorted(self.given, hashes) < np.searchsorted(self.given, hashes, "right")
                covered = np.convolve(given, window) > 0
                own = np.convolve(covered, window, "valid") <= RUN // 2
                # A signature between two stubs is shorter than a run.
                own &= np.array([line.strip() not in self.given_lines for line in text.split("\n")])[lines]
                yield HashedFile(path, text, hashes[own], lines[own])


def _side(grade: Grade, own: Array, other: Array) -> Side:
    return Side(grade.student, grade.name, 100 * int(np.isin(own, other).sum()) // len(own))


def _listing(source: HashedFile, other: HashedFile) -> Listing:
    alike = set(source.lines[np.isin(source.hashes, other.hashes)].tolist())
    return Listing(source.path, [(line, n in alike) for n, line in enumerate(source.text.split("\n"))])


def _side_by_side(ours: list[HashedFile], theirs: list[HashedFile]) -> Iterator[tuple[Listing, Listing]]:
    """Each file beside the other student's that is most like it, whatever they are called."""
    left, right = ([set(source.hashes.tolist()) for source in files] for files in (ours, theirs))
    overlaps = sorted((-len(a & b), i, j) for (i, a), (j, b) in product(enumerate(left), enumerate(right)))
    shown, seen = set[int](), set[int]()
    for _, i, j in overlaps:
        files, new = {i, len(ours) + j}, (left[i] & right[j]) - seen
        if new and (not files & shown or len(new) >= LEAST):  # a file comes again only with more to show
            shown |= files
            seen |= new
            yield _listing(ours[i], theirs[j]), _listing(theirs[j], ours[i])


def compare(assignment: Assignment, grades: Iterable[Grade], top: int = 50) -> Comparison:
    """The `top` pairs that share the most rare code. Members of one group are not paired."""
    reader, authors, runs = _OwnCode(assignment), [], []
    seen = set()
    for grade in grades:
        if not grade.handed_in or (grade.partners and grade.attempt in seen):  # a group's work counts once
            continue
        seen.add(grade.attempt)
        own = _distinct(source.hashes for source in reader.sources(grade))
        if len(own) < LEAST:
            reader.leave_out(grade, "too little code of their own to compare.")
            continue
        authors.append(grade)
        runs.append(own)
    pairs = [
        Pair(
            (_side(authors[a], runs[a], runs[b]), _side(authors[b], runs[b], runs[a])),
            list(_side_by_side([*reader.sources(authors[a])], [*reader.sources(authors[b])])),
        )
        for a, b in ranked(runs, [author.group for author in authors])[:top]
    ]
    return Comparison(pairs, len(authors), list(reader.left_out))
