"""U2State, asked direct questions."""

import pytest
import u2
from oracle import BAND, PAIR, SIX, random_bridge
from test_public import are_goals, kept_by, needs_a_state, needs_successors, told

NOBODY = frozenset()

pytestmark = [needs_a_state, pytest.mark.limits(cpu_seconds=2)]  # nothing here searches


def check_successors(student, bridge, deadline, views):
    found = student.probes.successors(u2, (bridge.walkers, deadline), views)
    for view, successors in zip(views, found, strict=True):
        right = bridge.after(view)
        needed = {after for after in right if after[2] <= deadline and view[0]}
        is_right = needed <= set(successors) <= set(right) and len(set(successors)) == len(successors)
        assert is_right, (
            f"with walkers {bridge.walkers} and deadline {deadline}, [{told(view)}] has the successors "
            f"{sorted(map(told, right))}, not {sorted(map(told, successors))}"
        )


def views_of(bridge, time, side=None):
    return [(*place, time) for place in bridge.moves if side in (None, place[1])]


@pytest.mark.question("state")
@pytest.mark.hint("Keep all six arguments. Only left=None means everyone: an empty set means nobody.")
def test_constructor(rng):
    """A state keeps what it is given, and starts with everyone on the left."""
    walkers = random_bridge(rng).walkers
    start = {"walkers": BAND.walkers, "deadline": 17, "flashlight": "left", "time": 0}
    other = {"walkers": walkers, "deadline": 31}
    later = other | {"flashlight": "right", "time": 9}
    for given in ({}, other, later | {"left": frozenset(list(walkers)[1:3])}, later | {"left": NOBODY}):
        expected = start | {"left": set(given.get("walkers", BAND.walkers))} | given
        parent = {"parent": u2.U2State()} if "left" in given else {}
        state = u2.U2State(**given, **parent)
        assert kept_by(state) == expected
        assert state.parent is parent.get("parent")


@pytest.mark.question("state")
@pytest.mark.hint("A goal has nobody on the left, whichever side the flashlight is on in other states.")
def test_goal_needs_everyone(student):
    """Only a state with everyone across is a goal."""
    for bridge in (BAND, PAIR):
        views = views_of(bridge, 3)
        found = are_goals(student, bridge.puzzle(5), views)
        assert found == [view[:2] == bridge.goal for view in views]


@pytest.mark.question("state")
@pytest.mark.hint("Arriving exactly at the deadline is in time. Use the state's own deadline, not 17.")
def test_goal_meets_the_deadline(student, rng):
    """A goal is on time, to the minute."""
    for deadline in (17, rng.randint(5, 14), rng.randint(20, 60)):
        views = [(NOBODY, "right", deadline + late) for late in (-2, 0, 1, 4)]
        found = are_goals(student, (BAND.walkers, deadline), views)
        assert found == [True, True, False, False]


@pytest.mark.question("state", weight=1.5)
@needs_successors
@pytest.mark.hint("One successor for each walker alone and one for each pair, at the slower one's pace.")
def test_crossings_over(student):
    """The band's successors, with the flashlight on the left."""
    check_successors(student, BAND, 17, views_of(BAND, 0, "left") + views_of(BAND, 7, "left"))


@pytest.mark.question("state", weight=1.5)
@needs_successors
@pytest.mark.hint("Anyone on the right may come back with the flashlight, alone or in a pair.")
def test_crossings_back(student):
    """The band's successors, with the flashlight on the right."""
    check_successors(student, BAND, 17, views_of(BAND, 2, "right") + views_of(BAND, 7, "right"))


@pytest.mark.question("state")
@needs_successors
@pytest.mark.hint("Read names, minutes and the deadline from the state. Two walkers may be equally fast.")
def test_other_walkers(student, rng):
    """Successors for other walkers and deadlines."""
    for bridge in (PAIR, SIX, random_bridge(rng)):
        check_successors(student, bridge, 60, rng.sample(views_of(bridge, 25), 6) + views_of(bridge, 0)[:12])


@pytest.mark.question("state")
@needs_successors
@pytest.mark.hint("Give each successor its parent, walkers and deadline. Do not change or share `left`.")
def test_family(student):
    """Successors know their parent and their puzzle, and leave the parent as it was."""
    probes = student.probes
    for side in ("left", "right"):
        view = (frozenset({"Ada", "Cal", "Flo"}), side, 4)
        state = probes.state_at(u2, SIX.puzzle(), view)
        first, second = list(state.successors()), list(state.successors())
        linked = [probes.follows(child, state, SIX.puzzle()) for child in first]
        assert linked and all(linked), "a successor has the wrong parent, walkers or deadline"
        assert probes.view(state) == view
        assert sorted(map(told, map(probes.view, second))) == sorted(map(told, map(probes.view, first)))
