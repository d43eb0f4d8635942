"""Which students' code looks alike. It informs a person and changes no mark.

copydetect strips comments and layout, gives every name and string one spelling, and hashes each run of
RUN characters. Its own detector compares every pair, which is too slow for a class, so `alike` ranks them.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams

from grader.course.assignment import Assignment
from grader.course.skeleton import skeleton, sources
from grader.errors import FairmarkError
from grader.files import Files
from grader.gradebook.standing import Standing
from grader.reports.alike import LEAST, Array, ranked

RUN = 25  # copydetect's default: about two lines
MAX_CHARACTERS = 200_000  # of one student's code


class Source(NamedTuple):
    path: str
    text: str
    hashes: Array  # of its runs
    lines: Array  # on which the middle of each run lies, from 0


class Side(NamedTuple):
    """One student of a pair."""

    student: str
    name: str
    percent: int  # of their own code that the other has too
    files: list[tuple[str, list[tuple[str, bool]]]]  # those with a match: each line, and whether it matches


class Comparison(NamedTuple):
    pairs: list[tuple[Side, Side]]  # the most alike first
    compared: int
    left_out: list[str]  # a sentence for each student or file


@lru_cache(256)
def _runs(text: str) -> tuple[Array, Array]:
    """Every run's hash and line. Winnowing would make the result depend on Python's hash seed."""
    code, offsets = filter_code(text, "", "python")
    hashes = hashed_kgrams(code, RUN).astype(np.int64)
    middles = np.arange(len(hashes)) + RUN // 2
    removed = np.maximum.accumulate(offsets[:, 1])  # copydetect's count slips back at a class's name
    blank = len(text) - len(text.lstrip("\n"))  # the lexer drops these uncounted
    places = blank + middles + removed[np.searchsorted(offsets[:, 0], middles).clip(max=len(offsets) - 1)]
    ends = np.cumsum([len(line) + 1 for line in text.split("\n")])
    return hashes, np.searchsorted(ends, places, side="right")


def _code(path: str, data: bytes) -> str:
    """A file's text, or a notebook's code cells."""
    kind = ".ipynb" if ".ipynb" in PurePosixPath(path.lower()).suffixes else ".py"
    return "\n\n".join(source.text for source in sources(kind, data) if source.code).rstrip()


def _programs(files: Files) -> list[str]:
    """All of them, even those that grading did not use; the shallowest first."""
    paths = sorted(files, key=lambda path: (path.count("/"), path))
    return [path for path in paths if {".py", ".ipynb"} & {*PurePosixPath(path.lower()).suffixes}]


def _distinct(arrays: Iterable[Array]) -> Array:
    """Each hash once, in the order of the code."""
    hashes = np.concatenate([np.empty(0, np.int64), *arrays])
    return hashes[np.sort(np.unique(hashes, return_index=True)[1])]


class _Reader:
    """Reads students' own code: what is left once all that the course handed out is discounted."""

    def __init__(self, assignment: Assignment) -> None:
        given = skeleton(assignment) | assignment.provided | assignment.public
        self.given_files = set(given.values())
        self.given = _distinct(_runs(_code(path, given[path]))[0] for path in _programs(given))
        self.left_out: dict[str, None] = {}

    def leave_out(self, standing: Standing, why: str) -> None:
        self.left_out[f"{standing.student}: {why}"] = None

    def sources(self, standing: Standing) -> Iterator[Source]:
        work, room = standing.read(), MAX_CHARACTERS
        for path in _programs(work.files):
            if work.files[path] in self.given_files:
                continue
            try:
                text = _code(path, work.files[path])
            except FairmarkError:
                self.leave_out(standing, f"{path} is not a notebook that can be read.")
                continue
            if len(text) > room:
                self.leave_out(standing, f"{path} is past the limit of {MAX_CHARACTERS:,} characters.")
                continue
            room -= len(text)
            hashes, lines = _runs(text)
            if len(hashes):  # keep the runs that lie mostly outside what was handed out
                window = np.ones(RUN)
                covered = np.convolve(np.isin(hashes, self.given), window) > 0
                own = np.convolve(covered, window, "valid") <= RUN // 2
                yield Source(path, text, hashes[own], lines[own])

    def side(self, standing: Standing, own: Array, other: Array) -> Side:
        files = []
        for source in self.sources(standing):
            if alike := set(source.lines[np.isin(source.hashes, other)].tolist()):
                lines = [(line, n in alike) for n, line in enumerate(source.text.split("\n"))]
                files.append((source.path, lines))
        percent = 100 * int(np.isin(own, other).sum()) // len(own)
        return Side(standing.student, standing.name, percent, files)


def compare(assignment: Assignment, standings: Iterable[Standing], top: int = 50) -> Comparison:
    """The `top` pairs that share the most rare code. Members of one group are not paired."""
    reader, authors, runs = _Reader(assignment), [], []
    for standing in standings:
        if not standing.handed_in:
            continue
        own = _distinct(source.hashes for source in reader.sources(standing))
        if len(own) < LEAST:
            reader.leave_out(standing, "too little code of their own to compare.")
            continue
        authors.append(standing)
        runs.append(own)
    pairs = [
        (reader.side(authors[a], runs[a], runs[b]), reader.side(authors[b], runs[b], runs[a]))
        for a, b in ranked(runs, [author.group for author in authors])[:top]
    ]
    return Comparison(pairs, len(authors), list(reader.left_out))
