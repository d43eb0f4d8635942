"""Write the invented examples in data/latin-squares/. The same seed always gives the same files.

PYTHONPATH=reference/latin-squares python tests_hidden/latin-squares/generate_data.py data/latin-squares
"""

import sys
from pathlib import Path
from random import Random

from square_files import Square, format_squares

SEED = 317


def share(percent: int, *orders: int) -> list[tuple[int, int]]:
    return [(order, round(order * order * percent / 100)) for order in orders]


SIZES = {  # each example's order and number of blanks
    "LatinSquares.txt": [
        *[(3, 3), (3, 4), (3, 4), (3, 5), (4, 5), (4, 6), (4, 7), (4, 11)],
        *share(24, *range(5, 26)),
        *share(41, *range(4, 20)),
        *share(34, *range(18, 25)),
        *[(40, 200), (60, 120), (80, 560), (100, 900)],
    ],
    "harder_examples.txt": [(24, 204), (25, 216)],
    "examples_size3.txt": [(3, blanks) for blanks in (2, 4, 5, 6)],
    "examples_size5.txt": [(5, blanks) for blanks in (4, 6, 7, 9, 12, 15)],
    "examples_size9.txt": [(9, blanks) for blanks in (3, 5, 12, 20, 32)],
}


def shuffled(items: list[int], rng: Random) -> list[int]:
    """Only `random()` is promised to give the same numbers in every version of Python."""
    return sorted(items, key=lambda _: rng.random())


def next_row(free: list[list[int]]) -> list[int]:
    """A different free value for each column, by augmenting paths. Hall's theorem says that there is one."""
    column_of: dict[int, int] = {}

    def place(column: int, tried: set[int]) -> bool:
        for value in sorted(free[column], key=column_of.__contains__):
            if value not in tried:
                tried.add(value)
                if value not in column_of or place(column_of[value], tried):
                    column_of[value] = column
                    return True
        return False

    for column in range(len(free)):
        place(column, set())
    return sorted(column_of, key=column_of.__getitem__)


def puzzle(order: int, blanks: int, rng: Random) -> Square:
    """A random Latin square with some cells rubbed out, so that it has a completion."""
    free = [shuffled(list(range(1, order + 1)), rng) for _ in range(order)]
    rows = []
    for _ in range(order):
        rows.append(next_row(free))
        for values, used in zip(free, rows[-1], strict=True):
            values.remove(used)
    for index in shuffled(list(range(order * order)), rng)[:blanks]:
        rows[index // order][index % order] = 0
    return rows


def generate(name: str) -> str:
    rng = Random(f"{SEED} {name}")
    return format_squares([puzzle(order, blanks, rng) for order, blanks in SIZES[name]])


if __name__ == "__main__":
    for name in SIZES:
        Path(sys.argv[1], name).write_text(generate(name), newline="\n")
