"""The truth about a bridge puzzle, worked out on bit sets and with no code of the reference's."""

import pickle
from math import inf

NAMES = ["Ada", "Bea", "Cal", "Dev", "Eli", "Flo", "Gus", "Hal", "Ivy", "Jo"]


class Bridge:
    """One set of walkers. A position is (the names on the left, the flashlight's side)."""

    def __init__(self, walkers):
        self.walkers = dict(walkers)
        names, everyone = list(self.walkers), 2 ** len(self.walkers) - 1
        groups = [frozenset(n for i, n in enumerate(names) if bits >> i & 1) for bits in range(everyone + 1)]
        slowest = [max(map(self.walkers.get, group), default=0) for group in groups]
        parties = [bits for bits in range(everyone + 1) if bits.bit_count() in (1, 2)]
        self.start, self.goal = (groups[everyone], "left"), (groups[0], "right")
        self.moves, self.h = {}, {}
        for left in range(everyone, -1, -1):
            for side, other, able in (("left", "right", left), ("right", "left", everyone - left)):
                if able:
                    here = groups[left], side
                    self.moves[here] = {
                        (groups[left ^ p], other): slowest[p] for p in parties if p & able == p
                    }
                    self.h[here] = slowest[left]
        self.to_go = self._times_from(self.goal)  # every crossing can be undone at the same cost
        self.optimum = self.to_go[self.start]

    def _times_from(self, source):
        settled, reached = {}, {source: 0}
        while reached:
            here = min(reached, key=reached.get)
            settled[here] = reached.pop(here)
            for there, minutes in self.moves[here].items():
                if there not in settled:
                    reached[there] = min(reached.get(there, inf), settled[here] + minutes)
        return settled

    def puzzle(self, spare=0):
        """The walkers, with a deadline this many minutes after the optimum."""
        return self.walkers, self.optimum + spare

    def tables(self, moves=True, h=True):
        """What the probes put in place of a student's successors() and h."""
        return pickle.dumps((self.moves if moves else {}, self.h if h else {}))

    def after(self, view):
        """The successors of a (left, side, time)."""
        return [(*there, view[2] + minutes) for there, minutes in self.moves[view[:2]].items()]

    def routes(self, rng, depths):
        """A walk of each depth, less the start. They end at different positions, and never touch the goal."""
        ends = {}
        for depth in depths:
            while True:
                route = [(*self.start, 0)]
                for _ in range(depth):
                    route.append(rng.choice([view for view in self.after(route[-1]) if view[0]]))
                if ends.setdefault(route[-1][:2], route) is route:
                    break
        return [route[1:] for route in ends.values()]


def random_bridge(rng, size=4):
    """Walkers for whom it pays to send the two slowest together, so that the obvious plan is too slow."""
    first, second = rng.randint(1, 2), rng.randint(2, 3)
    times = [first, second, *(rng.randint(2 * second, 9) for _ in range(size - 2))]
    return Bridge(zip(rng.sample(NAMES, size), rng.sample(times, size), strict=True))


BAND = Bridge({"Bono": 1, "Edge": 2, "Adam": 5, "Larry": 10})
PAIR = Bridge({"Ada": 3, "Bea": 3})
TRIO = Bridge({"Ada": 4, "Bea": 2, "Cal": 5})
SLOW = Bridge({"Ada": 12, "Bea": 17, "Cal": 8})  # two crossings take more than 17 minutes
ESCORTED = Bridge({"Ada": 6, "Bea": 1, "Cal": 4, "Dev": 5})  # here the obvious plan is the best
FIVE = Bridge({"Ada": 2, "Bea": 1, "Cal": 3, "Dev": 1, "Eli": 1})  # quick, so that there are few times
SIX = Bridge({"Ada": 7, "Bea": 2, "Cal": 2, "Dev": 12, "Eli": 3, "Flo": 7})
