"""Helpers that the tests run beside your u2.py. They ask questions and watch searches; the tests judge.

A state is reported as a view: (who is on the left, the flashlight's side, the time). A hidden test may pass
`tables` of the right moves and the right h, which stand in for wrong ones. Tables and traces travel packed,
as that is several times faster.
"""

import gc
import json
import pickle
from bisect import insort
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from inspect import signature
from math import inf
from random import Random
from typing import Any

from bridge import Estimates, Moves, Walkers, path, position

Puzzle = tuple[Walkers, int]  # with the deadline
View = tuple[frozenset[str], str, int]


class Runaway(BaseException):
    """Stops a search that has expanded too many states."""


def view(state: Any) -> View:
    return *position(state), state.time


def _put_right(state: Any, puzzle: Puzzle, seen: View, parent: Any) -> Any:
    names = ("walkers", "deadline", "left", "flashlight", "time", "parent")
    for name, value in zip(names, (*puzzle, *seen, parent), strict=True):
        kept: Any = getattr(state, name, ...)
        if name == "left" and kept not in (None, ...):
            kept = frozenset(kept)
        if kept is not value and (name == "parent" or kept != value):
            object.__setattr__(state, name, value)
    return state


def state_at(u2: Any, puzzle: Puzzle, seen: View, parent: Any = None) -> Any:
    """A state that is right even if the constructor is not."""
    return _put_right(u2.U2State(*puzzle, *seen, parent), puzzle, seen, parent)


def _start(u2: Any, puzzle: Puzzle) -> Any:
    return state_at(u2, puzzle, (frozenset(puzzle[0]), "left", 0))


def follows(state: Any, parent: Any, puzzle: Puzzle) -> bool:
    """Whether a state has this parent, and this puzzle's walkers and deadline."""
    return state.parent is parent and (state.walkers, state.deadline) == puzzle


@contextmanager
def _replaced(owner: Any, **members: Any) -> Iterator[None]:
    before = {name: getattr(owner, name, None) for name in members}
    try:
        for name, member in members.items():
            setattr(owner, name, member)
        yield
    finally:
        for name, member in before.items():
            setattr(owner, name, member)


@contextmanager
def _mended(u2: Any, puzzle: Puzzle, tables: bytes | None) -> Iterator[None]:
    """Let the tables overrule successors(), isGoal() and h."""
    own, deadline = u2.U2State.successors, puzzle[1]
    right_ones: tuple[Moves, Estimates] = pickle.loads(tables) if tables else ({}, {})
    moves, h = right_ones

    @cache
    def prunes() -> bool:
        """Does successors() leave out late states? The searches may count on either answer."""
        with suppress(Exception):
            return not list(own(state_at(u2, puzzle, (frozenset(puzzle[0]), "left", deadline + 1))))
        return True

    def successors(state: Any) -> list[Any]:
        right = {(*after, state.time + minutes) for after, minutes in moves[position(state)].items()}
        in_time = {seen for seen in right if seen[2] <= deadline}
        before, parent = view(state), state.parent
        with suppress(Exception):
            found = list(own(state))
            views = set(map(view, found))
            is_whole = in_time <= views <= right and len(views) == len(found) and view(state) == before
            if is_whole and all(follows(child, state, puzzle) for child in found):
                return found
        _put_right(state, puzzle, before, parent)
        wanted = sorted(in_time if prunes() else right, key=lambda seen: sorted(seen[0]))
        return [state_at(u2, puzzle, seen, state) for seen in wanted]

    def is_goal(state: Any) -> bool:
        return not state.left and state.time <= deadline

    methods = {"successors": successors, "isGoal": is_goal} if moves else {}
    functions = {"h": lambda state: h[position(state)]} if h else {}
    with _replaced(u2.U2State, **methods), _replaced(u2, **functions):
        yield


def has_own_representation(u2: Any) -> bool:
    """Whether the states are not the skeleton's. The original handout leaves their form to the student."""
    kind = getattr(u2, "U2State", None)
    if kind is None:
        return any(isinstance(thing, type) and hasattr(thing, "successors") for thing in vars(u2).values())
    try:
        arguments = signature(kind).bind(*range(6)).arguments
    except TypeError:
        return hasattr(kind, "successors")
    with suppress(Exception):
        if "walkers" in arguments or hasattr(kind(), "walkers"):
            return False
    return True


def successors(u2: Any, puzzle: Puzzle, views: list[View]) -> list[list[View]]:
    return [[view(child) for child in state_at(u2, puzzle, seen).successors()] for seen in views]


def estimates(
    u2: Any, name: str, puzzle: Puzzle, views: list[View], tables: bytes | None = None
) -> list[Any]:
    """What a heuristic says of each state."""
    with _mended(u2, puzzle, tables):
        return [getattr(u2, name)(state_at(u2, puzzle, seen)) for seen in views]


def queues(
    u2: Any, name: str, puzzle: Puzzle, routes: list[list[View]], limit: int | None, tables: bytes | None
) -> list[list[int | None]]:
    """Hand an ordering function the last state of each route. The queue after each call, as route numbers."""

    def follow(route: list[View]) -> Any:
        state = _start(u2, puzzle)
        for seen in route:
            children = (child for child in state.successors() if view(child) == seen)
            state = next(children, None) or state_at(u2, puzzle, seen, state)
        return state

    def number(entry: Any) -> int | None:
        fields = (getattr(entry, field, None) for field in dir(entry))
        parts = entry if isinstance(entry, tuple | list) else fields
        return numbers.get(id(entry), next((numbers[id(p)] for p in parts if id(p) in numbers), None))

    with _mended(u2, puzzle, tables):
        states = list(map(follow, routes))
        numbers = {id(state): index for index, state in enumerate(states)}
        queue: list[Any] = []
        after = []
        for state in states:
            getattr(u2, name)(state, queue, limit)
            after.append(list(map(number, queue)))
    return after


def _as_result(u2: Any, result: Any) -> tuple[Any, Any, Any]:
    """A goal that comes without its counts costs only the tests of the counts."""
    if result is None or isinstance(result, u2.U2State):
        return result, None, None
    if not (isinstance(result, tuple) and len(result) == 3):
        raise TypeError(f"a search must return Result(goal, created, expanded), not {result!r}")
    return result


def _outcome(u2: Any, run: Callable[[], Any]) -> dict[str, Any]:
    try:
        result = run()
    except Runaway:
        return {"stopped": True}
    goal, created, expanded = _as_result(u2, result)
    return {"plan": list(map(view, path(goal))) if goal else None, "created": created, "expanded": expanded}


class _Watcher:
    """Stands between a search and successors(), and notes each expansion as a step."""

    def __init__(self, u2: Any, shuffle: int | None, drift: int, most: int) -> None:
        self.u2 = u2
        self.own_successors, self.own_search = u2.U2State.successors, u2.search
        self.random, self.shuffles = Random(shuffle or 0), shuffle is not None
        self.drift, self.room = drift, most
        self.steps: list[tuple[Any, ...]] = []
        self.reports: list[tuple[Any, Any]] = []  # the counts that each inner call of search() returned
        self.alive: list[Any] = []  # so that no id is used twice
        self.origins: dict[int, tuple[int, int]] = {}  # a state's depth, and the step that created it
        self.ranks: dict[int, float] = {}
        self.expanded: dict[int, int] = {}

    def successors(self, state: Any) -> list[Any]:
        self.room -= 1
        if self.room < 0:
            raise Runaway
        children = list(self.own_successors(state))
        if self.shuffles:
            children.sort(key=lambda child: sorted(child.left))
            self.random.shuffle(children)
        depth, origin = self.origins.get(id(state), (0, -1))
        if id(state) not in self.expanded:
            self.expanded[id(state)] = len(self.steps)
            self.steps.append((*view(state), depth, origin, self.ranks.get(id(state)), len(children)))
        self.origins.update(dict.fromkeys(map(id, children), (depth + 1, self.expanded[id(state)])))
        self.alive += [state, *children]
        return children[:]

    def search(self, *args: Any, **kwargs: Any) -> Any:
        self.expanded = {}
        result = self.own_search(*args, **kwargs)
        self.reports.append(_as_result(self.u2, result)[1:])
        return result

    def by_rank(self, newState: Any, stateQueue: list[Any], limit: int | None = None) -> None:
        """The tests' own ordering function. Ranks are random, plus `drift` for each state so far."""
        self.ranks[id(newState)] = self.drift * len(self.ranks) + self.random.random()
        insort(stateQueue, newState, key=lambda state: self.ranks.get(id(state), -inf))


def watch(
    u2: Any,
    algorithm: str,
    puzzle: Puzzle,
    *,
    most: int,
    limit: int | None = None,
    shuffle: int | None = None,
    drift: int = 0,
    tables: bytes | None = None,
) -> dict[str, Any]:
    """`algorithm` is an ordering function's name, IDS, SMAStar (`limit` is its memory), default or ours."""

    def run() -> Any:
        start = _start(u2, puzzle)
        if algorithm == "IDS":
            with _replaced(u2, search=watcher.search):
                return u2.IDS(start)
        if algorithm == "SMAStar":
            return u2.SMAStar(start, limit)
        if algorithm == "default":
            return u2.search(start)
        ordering = watcher.by_rank if algorithm == "ours" else getattr(u2, algorithm)
        return u2.search(start, ordering) if limit is None else u2.search(start, ordering, limit)

    with _mended(u2, puzzle, tables):
        watcher = _Watcher(u2, shuffle, drift, most)
        with _replaced(u2.U2State, successors=lambda state: watcher.successors(state)):
            outcome = _outcome(u2, run)
    if outcome.get("stopped"):
        del watcher.steps[200:]
    return outcome | {"steps": json.dumps(watcher.steps, default=list), "reports": watcher.reports}


def confine(u2: Any, puzzle: Puzzle, memory: int, most: int, tables: bytes | None = None) -> dict[str, Any]:
    """Run SMA*, holding on to no state. Also reports calls, successors returned and most states alive."""
    seen = {"calls": 0, "returned": 0, "held": 0}

    def alive() -> int:
        return sum(issubclass(type(thing), u2.U2State) for thing in gc.get_objects())

    def successors(state: Any) -> list[Any]:
        seen["calls"] += 1
        if seen["calls"] > most:
            raise Runaway
        is_sampled = seen["calls"] % (1 + seen["calls"] // 50) == 0  # less often as the run goes on
        if is_sampled and alive() > seen["held"]:
            gc.collect()  # forgotten nodes may refer to each other
            seen["held"] = max(seen["held"], alive())
        children = list(own(state))
        seen["returned"] += len(children)
        return children

    with _mended(u2, puzzle, tables):
        own = u2.U2State.successors
        gc.freeze()  # what exists already is not counted
        try:
            with _replaced(u2.U2State, successors=successors):
                return _outcome(u2, lambda: u2.SMAStar(_start(u2, puzzle), memory)) | seen
        finally:
            gc.unfreeze()
