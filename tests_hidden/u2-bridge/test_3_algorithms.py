"""Each ordering function on its own, and then by the order in which the student's search expands states."""

from itertools import pairwise
from random import Random

import pytest
import u2
from check_heuristic import NO_HURRY
from oracle import BAND, FIVE, PAIR, SIX, TRIO, random_bridge
from runs import ended, run, solved, variety
from test_public import (
    check_breadth_first,
    check_created,
    check_depth_first,
    check_expanded,
    check_has_counts,
    check_no_plan,
    check_order,
    needs_a_state,
    needs_successors,
    told,
)

DEPTHS = (3, 1, 4, 2, 5, 1, 3, 2, 4)
pytestmark = needs_a_state
needs_dls = pytest.mark.needs("test_dls_ends")
needs_search = pytest.mark.needs("test_search_basics")


def queues(student, name, bridge, routes, limit=None):
    """The queue after the end of each route is added, as the routes' numbers."""
    tables = bridge.tables(h=False)
    return student.probes.queues(u2, name, bridge.puzzle(500), routes, limit, tables)


def check_dls(student, rng, depths, limit):
    kept = [number for number, depth in enumerate(depths) if limit is None or depth <= limit]
    expected = [[number for number in reversed(kept) if number <= new] for new in range(len(depths))]
    after = queues(student, "DLS", BAND, BAND.routes(rng, depths), limit)
    assert after == expected, f"with a limit of {limit}, and states at the depths {depths}"


def is_shortest(seen):
    """A plan's fewest crossings take two over and one back, again and again, and then the last two over."""
    return len(seen.plan) - 1 == 2 * len(seen.puzzle[0]) - 3


def reaches(seen):
    """How deep each round of iterative deepening went."""
    starts = [number for number, step in enumerate(seen.steps) if step.origin < 0]
    return [max(step.depth for step in seen.steps[a:b]) for a, b in pairwise([*starts, None])]


def is_found_in_its_round(seen):
    """A first limit of 1, and a goal test at creation, each save one round."""
    return is_shortest(seen) and len(seen.plan) - 2 <= len(reaches(seen)) <= len(seen.plan)


@pytest.mark.question("bfs_dfs", weight=1.25)
@needs_successors
@pytest.mark.hint("A new state waits behind all the others. Change the list in place, and ignore the limit.")
@pytest.mark.limits(cpu_seconds=2)
def test_bfs_queue(student, rng):
    """BFS puts a new state in its place."""
    for limit in (None, 2):
        after = queues(student, "BFS", BAND, BAND.routes(rng, DEPTHS), limit)
        assert after == [list(range(new + 1)) for new in range(len(DEPTHS))]


@pytest.mark.question("bfs_dfs", weight=1.25)
@needs_successors
@pytest.mark.hint("A new state goes ahead of all the others. Change the list in place, and ignore the limit.")
@pytest.mark.limits(cpu_seconds=2)
def test_dfs_queue(student, rng):
    """DFS puts a new state in its place."""
    for limit in (None, 2):
        after = queues(student, "DFS", BAND, BAND.routes(rng, DEPTHS), limit)
        assert after == [list(range(new, -1, -1)) for new in range(len(DEPTHS))]


@pytest.mark.question("bfs_dfs", weight=1.25)
@needs_search
@pytest.mark.hint("Older states are expanded first. With no orderingFn, search uses BFS.")
def test_breadth_first(student, rng):
    """With BFS, and by default, the search is breadth-first and its plan has the fewest crossings."""
    for name, (bridge, spare, shuffle) in [("default", (TRIO, 9, 0))] + [("BFS", c) for c in variety(rng)]:
        seen = run(student, name, bridge, spare, shuffle=shuffle)
        check_breadth_first(seen)
        if not solved(student, seen, is_shortest):
            break


@pytest.mark.question("bfs_dfs", weight=1.25)
@needs_search
@pytest.mark.hint("The newest states are expanded first.")
def test_depth_first(student, rng):
    """With DFS, the search is depth-first and finds a plan."""
    for bridge, spare, shuffle in variety(rng):
        seen = run(student, "DFS", bridge, spare, shuffle=shuffle)
        check_depth_first(seen)
        if not solved(student, seen):
            break


@pytest.mark.question("ids", weight=0.75)
@needs_dls
@pytest.mark.hint("DLS adds a state as DFS does. Depth counts crossings, not minutes. None means no limit.")
@pytest.mark.limits(cpu_seconds=2)
def test_dls_queue(student, rng):
    """DLS puts a new state in its place, unless it is too deep."""
    for limit in (3, 0, None):
        check_dls(student, rng, (2, 5, 1, 4, 2, 6, 1), limit)


@pytest.mark.question("ids", weight=0.5)
@needs_dls
@pytest.mark.hint("The start has depth 0. Keep a state if depth == limit, and drop one that is deeper.")
@pytest.mark.limits(cpu_seconds=2)
def test_dls_at_the_limit(student, rng):
    """DLS draws the line in the right place."""
    for limit in (1, 4):
        check_dls(student, rng, (limit + 1, limit), limit)


@pytest.mark.question("ids", weight=0.25)
@needs_dls
@needs_search
@pytest.mark.hint("search must hand its limit on to the ordering function.")
def test_depth_limited(student):
    """With DLS, the search is depth-first, and finds a plan only if the limit allows."""
    # Plans have odd lengths, so an odd limit gives one answer whenever the goal test is made.
    for limit in (3, 5):
        seen = run(student, "DLS", BAND, limit=limit, shuffle=limit)
        check_depth_first(seen)
        assert max(step.depth for step in seen.steps) <= limit
        if limit < 5:
            check_no_plan(seen)
        else:
            solved(student, seen, is_shortest)


@pytest.mark.question("ids", weight=0.75)
@needs_dls
@needs_search
@pytest.mark.hint(
    "Call search with DLS and a limit that grows by one. Other puzzles need more than 5 crossings."
)
def test_deepening(student, rng):
    """IDS searches depth-first, one crossing deeper each round, until it has a shortest plan."""
    for bridge, spare, shuffle in variety(rng)[1:]:
        seen = run(student, "IDS", bridge, spare, shuffle=shuffle)
        check_depth_first(seen)
        depths = reaches(seen)
        assert all(depth <= number + 1 for number, depth in enumerate(depths)), f"the rounds reach {depths}"
        if not solved(student, seen, is_found_in_its_round):
            break


@pytest.mark.question("ids", weight=0.5)
@needs_dls
@needs_search
@pytest.mark.hint("Return the totals of all the rounds, the last one included.")
def test_deepening_counts(student):
    """IDS counts the work of every round."""
    for bridge, spare in ((TRIO, 30), (PAIR, -1)):
        seen = run(student, "IDS", bridge, spare, shuffle=0)
        assert seen.reports or spare < 0, "IDS must call search once for each round"
        check_has_counts(seen)
        totals = tuple(sum(report[i] or 0 for report in seen.reports) for i in (0, 1))
        # If search miscounts, its own question charges for that; and so does the next test, for a runaway.
        if (seen.created, seen.expanded) != totals and not seen.stopped:
            check_created(seen)
            check_expanded(seen)


@pytest.mark.question("ids", weight=0.25)
@needs_dls
@needs_search
@pytest.mark.hint(
    "Each crossing takes at least the fastest walker's time, so deeper rounds become pointless."
)
def test_deepening_ends(student):
    """IDS stops when the deadline cannot be met."""
    for bridge in (TRIO, PAIR):
        seen = run(student, "IDS", bridge, -1, shuffle=0)
        if not ended(student, seen):
            break
        check_no_plan(seen)


@pytest.mark.question("astar", weight=1.25)
@pytest.mark.hint("h is the slowest time on the left, from the state's own walkers, or 0 with nobody there.")
@pytest.mark.limits(cpu_seconds=2)
def test_h(student, rng):
    """h has the right value at every position."""
    for bridge in (BAND, SIX, random_bridge(rng)):
        views = [(*place, 3) for place in bridge.h]
        found = student.probes.estimates(u2, "h", (bridge.walkers, NO_HURRY), views)
        for view, value in zip(views, found, strict=True):
            assert value == bridge.h[view[:2]], f"for walkers {bridge.walkers} and [{told(view)}]"


@pytest.mark.question("astar", weight=1.25)
@needs_successors
@pytest.mark.hint("Order by time + h, not by either alone. Entries with equal f must still compare.")
@pytest.mark.limits(cpu_seconds=2)
def test_astar_queue(student, rng):
    """AStar keeps a state with the least f at the front."""
    cases = [(bridge, Random(seed)) for bridge in (BAND, FIVE) for seed in range(4)]
    for bridge, random in [*cases, (random_bridge(rng), rng)]:
        routes = bridge.routes(random, sorted(DEPTHS, reverse=True))
        f = [route[-1][2] + bridge.h[route[-1][:2]] for route in routes]
        for new, queue in enumerate(queues(student, "AStar", bridge, routes)):
            assert len(queue) == new + 1 and set(queue) == set(range(new + 1)), "a state is lost or doubled"
            assert f[queue[0]] == min(f[: new + 1]), f"the queue's values of f are {[f[i] for i in queue]}"


@pytest.mark.question("astar", weight=2.5)
@needs_search
@pytest.mark.hint("Every expansion must take a least time + h. After pop(0), a list is no longer a heap.")
def test_best_first(student, rng):
    """With AStar, the search expands in order of f, and finds the fastest plan with time to spare."""
    for bridge, spare, shuffle in variety(rng):
        seen = run(student, "AStar", bridge, 2 * spare, shuffle=shuffle)
        check_order(seen, lambda step, h=bridge.h: step.time + h[step[:2]], "A* takes the least f first")
        if not solved(student, seen, lambda seen, best=bridge.optimum: seen.plan[-1][2] == best):
            break
