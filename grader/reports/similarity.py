"""Which students' code looks alike. It informs a person and changes no mark.

copydetect strips comments and layout, gives every name and string one spelling, and hashes each run of
RUN characters. Its own detector compares files pair by pair, which is too slow for a class, so the pairs are
scored here with one matrix product. A run counts for less the more students have it, and not at all if the
course handed it out.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams
from numpy.typing import NDArray

from grader.course.assignment import Assignment
from grader.course.skeleton import skeleton, sources
from grader.errors import FairmarkError
from grader.files import Files
from grader.gradebook.standing import Standing
from grader.intake.matching import arrange

RUN = 25  # copydetect's default: about two lines
LEAST = 30  # a pair with fewer runs in common is not worth a look
MAX_CHARACTERS = 200_000  # of one student's code
BLOCK = 4_000_000  # cells of the matrix in memory at once
Array = NDArray[Any]


class Source(NamedTuple):
    path: str
    text: str
    hashes: Array  # of its runs
    lines: Array  # on which the middle of each run lies, from 0


@dataclass(frozen=True)
class Author:
    student: str
    name: str
    group: str
    sources: list[Source]
    hashes: Array  # sorted, each once


@dataclass(frozen=True)
class Side:
    author: Author
    common: Array

    @property
    def percent(self) -> int:
        """Of this student's own code."""
        return 100 * len(self.common) // len(self.author.hashes)

    def files(self) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
        """The files with a match: each line, and whether it matches."""
        for source in self.author.sources:
            if alike := set(source.lines[np.isin(source.hashes, self.common)].tolist()):
                yield source.path, [(line, n in alike) for n, line in enumerate(source.text.split("\n"))]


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
    return hashes, np.searchsorted(ends, places, side="right").astype(np.int32)


def _code(path: str, data: bytes) -> str:
    """A file's text, or a notebook's code cells."""
    kind = ".ipynb" if path.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json")) else ".py"
    return "\n\n".join(source.text for source in sources(kind, data) if source.code).rstrip()


def _own(path: str, text: str, given: Array) -> Source:
    """Without the runs that lie mostly in code that was handed out."""
    hashes, lines = _runs(text)
    if not len(hashes):
        return Source(path, text, hashes, lines)
    window = np.ones(RUN, int)
    covered = np.convolve(np.isin(hashes, given), window) > 0
    own = np.convolve(covered, window, "valid") <= RUN // 2
    return Source(path, text, hashes[own], lines[own])


def _distinct(arrays: Iterable[Array]) -> Array:
    return np.unique(np.concatenate([np.empty(0, np.int64), *arrays]))


def _programs(files: Files) -> list[str]:
    return [path for path in sorted(files) if path.lower().endswith((".py", ".ipynb"))]


def _author(assignment: Assignment, standing: Standing, given: Array, left_out: list[str]) -> Author:
    work, kept, room = standing.read(), [], MAX_CHARACTERS
    handed_out = {*assignment.provided.values(), *assignment.public.values()}
    for path in dict.fromkeys([*arrange(assignment, work).sources.values(), *_programs(work.files)]):
        if work.files[path] in handed_out:
            continue
        try:
            text = _code(path, work.files[path])
        except FairmarkError:
            left_out.append(f"{standing.student}: {path} is not a notebook that can be read.")
            continue
        if len(text) > room:
            left_out.append(f"{standing.student}: {path} is past the limit of {MAX_CHARACTERS:,} characters.")
            continue
        room -= len(text)
        kept.append(_own(path, text, given))
    return Author(standing.student, standing.name, standing.group, kept, _distinct(s.hashes for s in kept))


def _scores(authors: list[Author]) -> Array:
    """For each pair, the runs that they share, weighted by how rare each is in the class."""
    size = len(authors)
    runs, counts = np.unique(np.concatenate([author.hashes for author in authors]), return_counts=True)
    runs, weights = runs[counts > 1], np.sqrt(np.log((size + 1) / counts[counts > 1]))
    columns = [np.searchsorted(runs, a.hashes[np.isin(a.hashes, runs, True)]) for a in authors]
    scores, width = np.zeros((size, size)), max(1, BLOCK // size)
    for start in range(0, len(runs), width):
        block = np.zeros((size, min(width, len(runs) - start)))
        for row, held in zip(block, columns, strict=True):
            within = held[slice(*np.searchsorted(held, (start, start + width)))]
            row[within - start] = weights[within]
        scores += block @ block.T
    return np.triu(scores.round(6), 1)  # rounded, so that the order of a sum breaks no tie


def _ranked(authors: list[Author], top: int) -> Iterator[tuple[Side, Side]]:
    scores = _scores(authors).ravel()
    candidates = np.flatnonzero(scores)
    for place in candidates[np.argsort(-scores[candidates], kind="stable")]:
        first, second = (authors[index] for index in divmod(place, len(authors)))
        if first.group and first.group == second.group:
            continue
        common = np.intersect1d(first.hashes, second.hashes, assume_unique=True)
        if len(common) >= LEAST:
            yield Side(first, common), Side(second, common)
            if not (top := top - 1):
                return


def compare(assignment: Assignment, standings: Iterable[Standing], top: int = 50) -> Comparison:
    """The `top` pairs that share the most rare code. Members of one group are not paired."""
    handed_out = [skeleton(assignment), assignment.provided, assignment.public]
    given = _distinct(_runs(_code(path, files[path]))[0] for files in handed_out for path in _programs(files))
    authors, left_out = [], list[str]()
    for standing in standings:
        if standing.handed_in:
            author = _author(assignment, standing, given, left_out)
            if len(author.hashes) >= LEAST:
                authors.append(author)
            else:
                left_out.append(f"{standing.student}: too little code of their own to compare.")
    return Comparison(list(_ranked(authors, top)) if len(authors) > 1 else [], len(authors), left_out)
