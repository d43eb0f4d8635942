"""Compare a heuristic in your u2.py with the true time to go, at every position."""

import sys
from collections.abc import Callable
from itertools import compress, product
from math import inf
from numbers import Real
from typing import Any, NamedTuple

from bridge import LEFT, RIGHT, Estimates, Moves, Position, Walkers, command_line, in_words, position

NO_HURRY = 10**9  # a deadline that rules out no crossing


class Verdict(NamedTuple):
    """The evidence for each property, as one sentence for each case."""

    positions: int
    overestimates: list[str]
    inconsistencies: list[str]
    below_h: list[str]
    above_h: list[str]

    @property
    def admissible(self) -> bool:
        return not self.overestimates

    @property
    def dominates(self) -> bool:
        return bool(self.above_h) and not self.below_h

    def __str__(self) -> str:
        admissible = f"yes, at all {self.positions} positions."
        if over := self.overestimates:
            admissible = f"no. It is too high at {len(over)} of {self.positions} positions. {over[0]}"
        consistent = f"no. {self.inconsistencies[0]}" if self.inconsistencies else "yes."
        dominates = "no. It equals h everywhere."
        if self.below_h:
            dominates = f"no. {self.below_h[0]}"
        elif self.above_h:
            dominates = f"yes. It is greater at {len(self.above_h)} of {self.positions} positions."
        return f"Admissible: {admissible}\nConsistent: {consistent}\nDominates h: {dominates}"


def positions(walkers: Walkers) -> list[Position]:
    """Every position in which someone is with the flashlight, the start first."""
    lefts = [frozenset(compress(walkers, mask)) for mask in product((1, 0), repeat=len(walkers))]
    return [(left, LEFT) for left in lefts[:-1]] + [(left, RIGHT) for left in lefts[1:]]


def times_to_go(moves: Moves) -> dict[Position, float]:
    """The least time from each position to the goal. Bounds are tightened until none changes."""
    best = {place: inf if place[0] else 0 for place in moves}
    while True:
        tighter = {
            place: min([best[place], *(minutes + best[after] for after, minutes in moves[place].items())])
            for place in moves
        }
        if tighter == best:
            return best
        best = tighter


def judge(moves: Moves, estimates: Estimates, h: Estimates) -> Verdict:
    """The verdict on a heuristic's estimates."""
    true = times_to_go(moves)
    says = {place: f"With {in_words(place)}, it says {estimates[place]}" for place in moves}
    return Verdict(
        len(moves),
        [f"{says[p]}, but {true[p]} minutes are enough." for p in moves if not estimates[p] <= true[p]],
        [
            f"{says[p]}; {minutes} min later, with {in_words(after)}, it says only {estimates[after]}."
            for p in moves
            for after, minutes in moves[p].items()
            if estimates[p] > minutes + estimates[after]
        ],
        [f"{says[p]}, but h says {h[p]}." for p in moves if estimates[p] < h[p]],
        [f"{says[p]}, and h says {h[p]}." for p in moves if estimates[p] > h[p]],
    )


def check(u2: Any, heuristic: Callable[[Any], float], walkers: Walkers) -> Verdict:
    """The verdict on any function of a state, going by the module's own successors() and h."""
    states = {place: u2.U2State(walkers, NO_HURRY, *place) for place in positions(walkers)}
    moves = {place: {position(s): s.time for s in state.successors()} for place, state in states.items()}
    for place, leads_to in moves.items():
        if not leads_to.keys() <= moves.keys():
            sys.exit(f"Mend successors() first: with {in_words(place)}, it gives an impossible position.")
    for place, minutes in times_to_go(moves).items():
        if minutes == inf:
            sys.exit(f"Mend successors() first: with {in_words(place)}, it never leads to the goal.")
    estimates, h = ({place: f(state) for place, state in states.items()} for f in (heuristic, u2.h))
    for place in states:
        for value in (estimates[place], h[place]):
            if not isinstance(value, Real):
                sys.exit(f"A heuristic must return a number: with {in_words(place)}, one gave {value!r}.")
    return judge(moves, estimates, h)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("heuristic", nargs="?", default="h", help="a function in u2.py; default: h")
    options = parser.parse_args()

    import u2

    heuristic = getattr(u2, options.heuristic, None)
    if not callable(heuristic):
        parser.error(f"u2.py has no function called {options.heuristic!r}")
    try:
        verdict = check(u2, heuristic, options.walkers)
    except NotImplementedError:
        sys.exit(f"Write these first: {', '.join(dict.fromkeys(['U2State', 'h', options.heuristic]))}.")
    print(verdict)
    sys.exit(0 if verdict.admissible else 1)


if __name__ == "__main__":
    main()
