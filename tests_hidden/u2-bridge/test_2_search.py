"""search(), with an ordering function of ours."""

import pytest
from oracle import TRIO, random_bridge
from runs import (
    AT_RANDOM,
    DRIFTS,
    OLDEST_FIRST,
    impossible_runs,
    repeats,
    roomy_run,
    run,
    tight_runs,
)
from test_public import check_created, check_expanded, check_no_plan, check_order, check_plan, told

needs_basics = pytest.mark.needs("test_search_basics")


def counted_runs(student):
    """Several in one process, so that counts which carry over show."""
    for bridge, spare, drift in ((TRIO, 3, OLDEST_FIRST), (TRIO, 0, AT_RANDOM), (TRIO, -1, OLDEST_FIRST)):
        seen = run(student, "ours", bridge, spare, shuffle=7, drift=drift)
        if not seen.stopped:
            yield seen


@pytest.mark.question("search")
@pytest.mark.needs("test_search_ends")
@pytest.mark.hint(
    "Take stateQueue[0], add successors only through orderingFn, and return the goal in a Result."
)
def test_search_basics(student):
    """search takes the front of the queue, and solves an easy puzzle."""
    try:
        roomy, mixed = roomy_run(student), run(student, "ours", TRIO, 4, shuffle=1, drift=AT_RANDOM)
    except NameError as slip:  # the tests cannot see what is right behind it
        student.review(f"{slip}. Charge for that once, and judge the rest by reading it.")
    for seen in (roomy, mixed):
        assert seen.steps, "nothing was expanded"
        assert all(step.rank is not None for step in seen.steps[1:]), "a state did not go through orderingFn"
        check_order(seen, lambda step: step.rank or 0, "search takes the front of the queue")
    if roomy.created is None and not roomy.plan:
        student.review("search returns None, even where there is a plan. If it prints its plans, read them.")
    check_plan(roomy)


@pytest.mark.question("search", weight=1.5)
@needs_basics
@pytest.mark.hint(
    "Does your closed list tell a position at one time from the same position at an earlier time? "
    "Drop a state as hopeless only if it is past its own deadline, or sure to be."
)
def test_finds_a_plan_in_any_order(student, rng):
    """search finds a plan with no time to spare, whatever the order of the successors."""
    for drift in DRIFTS:
        check_plan(run(student, "ours", TRIO, shuffle=0, drift=drift))
    if repeats(roomy_run(student)):
        return  # with no closed list, the rest are too large; test_closed_list charges for that
    for seen in tight_runs(student):
        check_plan(seen)
    check_plan(run(student, "ours", random_bridge(rng), shuffle=rng.randrange(1000), drift=AT_RANDOM))


@pytest.mark.question("search", weight=0.75)
@needs_basics
@pytest.mark.hint("Two objects for the same state are not equal unless you say so. What does the list hold?")
def test_closed_list(student):
    """search drops repeats, and nothing that it should keep."""
    roomy = roomy_run(student)
    assert not repeats(roomy), f"{roomy}, [{told(repeats(roomy)[0])}] was expanded more than once"
    dropped = set(TRIO.after((*TRIO.start, 0))) - {step[:3] for step in roomy.steps}
    assert not dropped, f"{roomy}, these were never expanded: {sorted(map(told, dropped))}"


@pytest.mark.question("search", weight=0.75)
@needs_basics
@pytest.mark.hint(
    "Time only grows, so the queue never empties unless late states are dropped. The goal is None."
)
def test_no_plan(student):
    """search stops when the deadline cannot be met."""
    for seen in impossible_runs(student):
        check_no_plan(seen)


@pytest.mark.question("search", weight=0.5)
@needs_basics
@pytest.mark.hint("Count every state that successors() returns, queued or not. Start each search from zero.")
def test_created(student):
    """The count of states created is what we saw."""
    for seen in counted_runs(student):
        check_created(seen)


@pytest.mark.question("search", weight=0.5)
@needs_basics
@pytest.mark.hint(
    "Count the calls of successors(), not the states that you drop. Start each search from zero."
)
def test_expanded(student):
    """The count of states expanded is what we saw."""
    for seen in counted_runs(student):
        check_expanded(seen)
