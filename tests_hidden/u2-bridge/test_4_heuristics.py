"""The verdicts that stand beside the written proofs, and the bonus."""

import pytest
import u2
from check_heuristic import NO_HURRY, judge
from oracle import BAND, ESCORTED, FIVE, PAIR, SIX, SLOW, TRIO, random_bridge
from runs import run
from test_public import (
    MOST_FOR_SMA,
    check_has_counts,
    check_memory,
    check_no_plan,
    check_plan,
    confine,
    needs_a_state,
    needs_successors,
)

pytestmark = needs_a_state
needs_h = pytest.mark.needs("test_h")  # both options of the bonus build on it


def verdict_on(student, name, bridge):
    """Judge a heuristic on the oracle's moves, and tell the marker."""
    views = [(*place, 0) for place in bridge.moves]
    tables = bridge.tables(moves=False, h=name != "h")
    values = student.probes.estimates(u2, name, (bridge.walkers, NO_HURRY), views, tables)
    verdict = judge(bridge.moves, dict(zip(bridge.moves, values, strict=True)), bridge.h)
    student.remark(f"Their {name}, for {bridge.walkers}. {' '.join(str(verdict).splitlines())}")
    return verdict


def sma(student, bridge, spare, memory):
    return confine(student, bridge.puzzle(spare), memory, tables=bridge.tables())


def check_fastest(seen, bridge):
    check_plan(seen)
    assert seen.plan[-1][2] == bridge.optimum, f"{seen}, the fastest plan takes {bridge.optimum} minutes"


@pytest.mark.question("admissible", weight=0)
@pytest.mark.limits(cpu_seconds=2)
@pytest.mark.hint("This carries no marks: a person reads your proof. Run `python check_heuristic.py h`.")
def test_verdict_on_h(student):
    """Your code for h is compared with the true time to go."""
    student.remark("The handout's h is admissible and consistent, for any walkers.")
    verdict = verdict_on(student, "h", BAND)
    assert verdict.admissible, str(verdict)


@pytest.mark.question("extra", option="heuristic")
@needs_h
@pytest.mark.limits(cpu_seconds=2)
@pytest.mark.hint("Run `python check_heuristic.py h2`. You need only one of the two options.")
def test_h2_for_the_band(student):
    """For the band, h2 is admissible and dominates h."""
    verdict = verdict_on(student, "h2", BAND)
    assert verdict.admissible and verdict.dominates, str(verdict)


@pytest.mark.question("extra", weight=2, option="heuristic")
@pytest.mark.needs("test_h2_for_the_band")
@pytest.mark.hint(
    "Try check_heuristic.py with --walkers: two, five, equally fast ones, and none who takes 1."
)
def test_h2_for_other_walkers(student, rng):
    """For other walkers too, h2 is admissible and dominates h."""
    verdicts = [verdict_on(student, "h2", bridge) for bridge in (PAIR, TRIO, ESCORTED, FIVE, SIX)]
    assert any(verdict.above_h for verdict in verdicts), "h2 equals h for all of these walkers"
    for verdict in [*verdicts, verdict_on(student, "h2", random_bridge(rng))]:
        assert verdict.admissible and not verdict.below_h, str(verdict)


@pytest.mark.question("extra", weight=0.5, option="sma")
@needs_h
@needs_successors
@pytest.mark.hint("A forgotten leaf's parent must remember its f. You need only one of the two options.")
def test_sma_plans(student):
    """SMA* finds the fastest plan, but none that is too long for its memory."""
    check_no_plan(sma(student, BAND, 0, 5))
    for bridge, spare, memory in ((BAND, 0, 10), (SLOW, 13, 8), (ESCORTED, 5, 25)):
        check_fastest(sma(student, bridge, spare, memory), bridge)


@pytest.mark.question("extra", weight=0.5, option="sma")
@pytest.mark.needs("test_sma_plans")
@pytest.mark.hint("A plan of k crossings takes k + 1 states, no more. Give up when f is past the deadline.")
def test_sma_at_its_limits(student):
    """SMA* succeeds with just enough memory, and stops when memory or time is short."""
    for bridge, spare, memory in ((PAIR, 0, 2), (TRIO, 9, 4), (BAND, 5, 6)):
        check_fastest(sma(student, bridge, spare, memory), bridge)
    for bridge, spare, memory in ((TRIO, 9, 3), (TRIO, -1, 10), (BAND, -1, 10)):
        check_no_plan(sma(student, bridge, spare, memory))


@pytest.mark.question("extra", weight=0.75, option="sma")
@pytest.mark.needs("test_sma_plans")
@pytest.mark.hint(
    "Forgotten states must really go: keep no closed list of states, and no lists of successors."
)
def test_sma_memory(student):
    """SMA* keeps within its memory."""
    for spare, memory in ((0, 5), (0, 10), (0, 25), (0, 100), (20, 7)):
        seen = sma(student, BAND, spare, memory)
        student.remark(
            f"Their SMA*, with memory {memory} and deadline {seen.puzzle[1]}: "
            f"{f'a plan of {seen.plan[-1][2]} minutes' if seen.plan else 'no plan'}. We saw {seen.returned} "
            f"states created, {seen.calls} expansions, and up to {seen.held} states alive."
        )
        check_memory(seen, memory)
        if memory > 5:
            check_fastest(seen, BAND)


@pytest.mark.question("extra", option="sma")
@pytest.mark.needs("test_sma_memory")
@pytest.mark.hint("With room to spare, forget nothing, and always take the least f.")
def test_sma_is_best_first(student, rng):
    """With room to spare, SMA* expands in A*'s order."""
    for bridge in (BAND, TRIO, random_bridge(rng, 3)):
        seen = run(student, "SMAStar", bridge, 3, limit=5000, most=MOST_FOR_SMA)
        f = [step.time + bridge.h[step[:2]] for step in seen.steps]
        assert f == sorted(f), f"{seen}, the states that it expanded have these values of f: {f}"
        check_fastest(seen, bridge)


@pytest.mark.question("extra", weight=0.25, option="sma")
@pytest.mark.needs("test_sma_memory")
@pytest.mark.hint("Count every call of successors(), and every state that it returns, each time.")
def test_sma_counts(student):
    """SMA*'s counts are what we saw."""
    for memory in (5, 10):
        seen = sma(student, BAND, 0, memory)
        check_has_counts(seen)
        assert 0 <= seen.expanded - seen.calls <= bool(seen.plan), f"we saw {seen.calls} expansions"
        unread = 2 if seen.plan else 0  # the goal has two siblings, which may come after it
        assert -unread <= seen.created - seen.returned <= 1, f"successors() returned {seen.returned} states"
