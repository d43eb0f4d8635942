"""Provided: `python solve.py NAME` prints what your model makes of one of the handout's puzzles."""

import argparse
from itertools import islice
from typing import Any

import models
import probes
import puzzles

MOST_SOLUTIONS = 100
MOST_GUESSES = 20_000
PUZZLES: dict[str, tuple[Any, ...]] = {
    "colouring": puzzles.MAP,
    "cryptarithm": puzzles.MONEY,
    "schedule": puzzles.WEEK,
    "queens_pairwise": (8,),
    "queens_all_different": (8,),
    "photo": puzzles.PHOTO,
    "flute": puzzles.FLUTE,
    "flute_variant": puzzles.FLUTE_VARIANT,
    "zebra": puzzles.ZEBRA,
    "crossword": puzzles.CROSSWORD,
    "label_edges": puzzles.CUBE,
    "label_junctions": puzzles.CUBE,
}


def show_guesses() -> None:
    order = list(models.guessing_order())
    for title, variables in ("your order", order), ("the reverse", order[::-1]):
        count = probes.guesses(models.cryptarithm(*puzzles.MONEY), variables, MOST_GUESSES)
        print(f"{title}: {count if count <= MOST_GUESSES else f'over {MOST_GUESSES}'} guesses")


def show_solutions(name: str) -> None:
    problem = probes.checked(getattr(models, name.removesuffix("_variant"))(*PUZZLES[name]))
    found = list(islice(problem.getSolutionIter(), MOST_SOLUTIONS + 1))
    for solution in found[:MOST_SOLUTIONS]:
        print(", ".join(sorted(f"{variable} = {value}" for variable, value in solution.items())))
    print("solutions:", len(found) if len(found) <= MOST_SOLUTIONS else f"over {MOST_SOLUTIONS}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=[*PUZZLES, "guesses"])
    name = parser.parse_args().name
    try:
        show_guesses() if name == "guesses" else show_solutions(name)
    except NotImplementedError:
        parser.exit(1, "That part of models.py is not written yet.\n")


if __name__ == "__main__":
    main()
