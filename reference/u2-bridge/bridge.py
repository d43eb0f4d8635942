"""What u2.py and the two commands share. Grading uses our copy, so do not change it."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from typing import Any, NamedTuple

Walkers = Mapping[str, int]  # each walker's name, and the minutes that they take to cross
Position = tuple[frozenset[str], str]  # who is on the left, and the flashlight's side
Moves = Mapping[Position, Mapping[Position, int]]  # where one crossing leads, and in how many minutes
Estimates = Mapping[Position, float]

WALKERS: Walkers = {"Bono": 1, "Edge": 2, "Adam": 5, "Larry": 10}
DEADLINE = 17
LEFT, RIGHT = "left", "right"
MOST_WALKERS = 8  # for the commands: each walker doubles the number of positions


class Result(NamedTuple):
    """What every search returns."""

    goal: Any  # the goal state that it found, or None
    created: int
    expanded: int


def position(state: Any) -> Position:
    """Where everyone and the flashlight are."""
    return frozenset(state.left), state.flashlight


def path(state: Any) -> list[Any]:
    """The states from the start to this one."""
    states = []
    while state is not None:
        states.append(state)
        state = state.parent
    return states[::-1]


def in_words(place: Position) -> str:
    left, flashlight = place
    return f"{', '.join(sorted(left)) or 'nobody'} on the left, flashlight on the {flashlight}"


def _walkers(text: str) -> Walkers:
    walkers: dict[str, int] = {}
    for item in filter(str.strip, text.split(",")):
        name, _, minutes = map(str.strip, item.partition("="))
        if not (name and minutes.isdecimal() and int(minutes)):
            raise ArgumentTypeError(f"{item!r} is not a name and whole minutes from 1 up, such as Ann=3")
        if name in walkers:
            raise ArgumentTypeError(f"there are two walkers called {name!r}")
        walkers[name] = int(minutes)
    if not 2 <= len(walkers) <= MOST_WALKERS:
        raise ArgumentTypeError(f"give 2 to {MOST_WALKERS} walkers, not {len(walkers)}")
    return walkers


def command_line(description: str | None) -> ArgumentParser:
    """A parser that takes --walkers."""
    parser = ArgumentParser(description=description)
    parser.add_argument(
        "--walkers", type=_walkers, default=WALKERS, metavar="Ann=1,Bo=4,...", help="default: the band"
    )
    return parser
