"""Searches on the oracle's successors, and a way not to charge a fault of search() to other questions."""

from collections import Counter

from oracle import BAND, ESCORTED, FIVE, PAIR, SLOW, TRIO, random_bridge
from test_public import check_ended, check_plan, watch

OLDEST_FIRST, AT_RANDOM, NEWEST_FIRST = 1, 0, -1  # what our ordering function does with each drift
DRIFTS = (OLDEST_FIRST, AT_RANDOM, NEWEST_FIRST)


def run(student, algorithm, bridge, spare=0, **options):
    tables = bridge.tables(h=algorithm != "AStar")  # the other searches may use h to spot hopeless states
    return watch(student, algorithm, bridge.puzzle(spare), tables=tables, **options)


def variety(rng):
    """Bridges, each with minutes to spare and a shuffle. All but the last are the same for every seed."""
    fixed = [(BAND, 0), (BAND, 4), (PAIR, 0), (SLOW, 13), (ESCORTED, 0), (FIVE, 0)]
    cases = [(bridge, spare, shuffle) for shuffle, (bridge, spare) in enumerate(fixed, 1)]
    return [*cases, (random_bridge(rng), 0, rng.randrange(1000))]


def tight_runs(student):
    """Runs with no time to spare, in many orders. A closed list that ignores time survives few of them."""
    for shuffle, bridge in enumerate([*[BAND] * 6, PAIR, SLOW, ESCORTED, *[FIVE] * 3]):
        yield run(student, "ours", bridge, shuffle=shuffle, drift=DRIFTS[shuffle % 3])


def impossible_runs(student):
    for bridge, drift in ((PAIR, AT_RANDOM), (TRIO, NEWEST_FIRST), (TRIO, OLDEST_FIRST)):
        yield run(student, "ours", bridge, -1, shuffle=0, drift=drift)


def roomy_run(student):
    """A breadth-first run in which no state is hopeless."""
    return run(student, "ours", TRIO, 40, shuffle=0, drift=OLDEST_FIRST)


def repeats(seen):
    return [state for state, count in Counter(step[:4] for step in seen.steps).items() if count > 1]


def search_loses_plans(student):
    return any(not seen.plan for seen in tight_runs(student))


def search_runs_away(student):
    return any(seen.stopped or repeats(seen) for seen in impossible_runs(student))


def ended(student, seen):
    """Check that a run ended. False if it did not, and the search question has charged for that."""
    if seen.stopped and search_runs_away(student):
        return False
    check_ended(seen)
    return True


def solved(student, seen, is_best=lambda seen: True):
    """Check a run's plan. False if it is missing or poor, and the search question has charged for that."""
    if not ended(student, seen):
        return False
    if not (seen.plan and is_best(seen)) and search_loses_plans(student):
        return False
    check_plan(seen)
    assert is_best(seen), f"{seen}, this algorithm finds a better plan, or finds it sooner"
    return True
