"""Evidence for "my code solved K of the 56": the provided search on each example, easiest first."""

from functools import cache
from math import log

import oracle
import pytest
import test_public
from probe_trees import blanks_in
from square_files import read_squares

solver = test_public.solver
EXAMPLES = 56


def _log_product(domains):
    return sum(log(len(domain) or 1) for domain in domains.values())


def difficulty(question, square):
    """Roughly, the logarithm of the number of leaves in the question's tree."""
    blanks = blanks_in(square)
    if question in ("q1", "q2"):
        return len(blanks) * log(len(square))
    values = set(range(1, len(square) + 1))
    columns = list(zip(*square, strict=True))
    domains = {(r, c): values.difference(square[r], columns[c]) for r, c in blanks}
    leaves = _log_product(domains)
    if question == "q4":  # forced values are cheap to follow, so what they leave open counts twice
        forced = [cell for cell in blanks if len(domains[cell]) == 1]
        for r, c in forced:
            for other in blanks:
                if (other[0] == r) != (other[1] == c) and domains[r, c] < domains[other]:
                    domains[other] -= domains[r, c]
                    if len(domains[other]) == 1:
                        forced.append(other)
        leaves += _log_product(domains)
    return leaves


@cache
def easiest_first(question, path):
    """Each example, with its number in the file."""
    return sorted(enumerate(read_squares(path), 1), key=lambda example: difficulty(question, example[1]))


def _columns(items):
    """The items, if they are plain; otherwise each field that they have in common."""
    if all(isinstance(item, list) for item in items):
        items = [dict(enumerate(item)) for item in items]
    records = [item for item in items if isinstance(item, dict)]
    if not records:
        return [items]
    return [[item.get(key) if isinstance(item, dict) else item for item in items] for key in records[0]]


def _sequences(contents):
    """Each run of values that a state holds: in a list, in a dict, or in the rows of a grid."""
    if isinstance(contents, dict):
        items = [contents[key] for key in sorted(contents, key=lambda key: key if type(key) is tuple else ())]
    else:
        items = contents
    if isinstance(items, list) and items:
        yield from _columns(items)
        if all(isinstance(row, list) for row in items):
            yield from _columns([item for row in items for item in row])
        for item in items[:20]:
            yield from _sequences(item)


def squares_in(contents, puzzle):
    """The full grids that can be read from a state with names of its own."""
    n, blanks = len(puzzle), blanks_in(puzzle)
    for values in _sequences(contents):
        cells = blanks if len(values) == len(blanks) else [(r, c) for r in range(n) for c in range(n)]
        for order in (cells, sorted(cells, key=lambda cell: cell[::-1])) if len(values) == len(cells) else ():
            square = [list(row) for row in puzzle]
            for (r, c), value in zip(order, values, strict=True):
                if str(value).removesuffix(".0").isdecimal():
                    square[r][c] = int(float(value))
            if not blanks_in(square):
                yield square


@pytest.mark.parametrize("rank", range(EXAMPLES))
@pytest.mark.parametrize(
    "question", [pytest.param(q, marks=pytest.mark.question(q)) for q in ("q1", "q2", "q3", "q4")]
)
def test_solves(student, solver, data_dir, question, rank):
    """Solves an example of LatinSquares.txt."""
    examples = easiest_first(question, data_dir / "LatinSquares.txt")
    if rank >= len(examples):  # the course's fault, which an OSError says
        raise OSError(f"LatinSquares.txt holds {len(examples)} examples, and not {EXAMPLES}")
    number, puzzle = examples[rank]
    student.remark(f"Example {number}: order {len(puzzle)}, with {len(blanks_in(puzzle))} blanks.")
    with solver(student, question) as module:
        found = student.probes.solve(module, puzzle)
        assert found["success"], f"the search ends with no goal, after {found['nodes']} nodes"
        answers = [found["square"]] if "square" in found else list(squares_in(found["contents"], puzzle))
        if not answers:
            student.review("The search reports a goal, but no full grid can be read from that state.")
        assert any(oracle.is_completion(puzzle, answer) for answer in answers), "the goal is no completion"
        student.remark(f"Solved after {found['nodes']} nodes.")
