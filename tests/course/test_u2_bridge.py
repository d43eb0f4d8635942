"""The U2 assignment: its known values, what its tests rely on, and its two commands."""

import shutil
import subprocess
import sys
from itertools import product
from random import Random

import pytest

from tests.support import ROOT, course_module

BAND = {"Bono": 1, "Edge": 2, "Adam": 5, "Larry": 10}
u2, oracle, tool, probes = (
    course_module("u2-bridge", f"{name}.py") for name in ("u2", "oracle", "check_heuristic", "probes")
)
FIXED = [oracle.BAND, oracle.PAIR, oracle.TRIO, oracle.SLOW, oracle.ESCORTED, oracle.FIVE]


def plans(state):
    if state.isGoal():
        yield state
    elif state.time + u2.h(state) <= state.deadline:
        for successor in state.successors():
            yield from plans(successor)


def total(state):
    return sum(state.walkers[name] for name in state.left)


def test_the_optimum_is_17_by_two_plans_of_five_crossings():
    assert oracle.BAND.optimum == 17
    assert [(goal.time, goal.depth) for goal in plans(u2.U2State())] == [(17, 5), (17, 5)]


def test_under_17_has_no_plan():
    assert u2.search(u2.U2State(deadline=16)).goal is None


def test_there_are_30_reachable_positions():
    assert len(oracle.BAND.to_go) == 30
    assert set(tool.positions(BAND)) == set(oracle.BAND.to_go)


def test_known_successors():
    assert len(u2.U2State().successors()) == 10
    state = u2.U2State(left=frozenset({"Edge", "Bono"}), time=10)
    assert sorted(successor.time for successor in state.successors()) == [11, 12, 12]


def test_h_is_admissible_and_consistent():
    verdict = tool.check(u2, u2.h, BAND)
    assert (verdict.admissible, verdict.inconsistencies, verdict.dominates) == (True, [], False)


def test_the_sum_overestimates_at_nine_positions():
    verdict = tool.check(u2, total, BAND)
    assert len(verdict.overestimates) == 9
    assert verdict.overestimates[0].endswith("it says 18, but 17 minutes are enough.")


def test_admissible_is_not_the_same_as_consistent_or_dominant():
    verdict = tool.check(u2, lambda state: 17 if len(state.left) == 4 else 0, BAND)
    assert verdict.admissible and verdict.inconsistencies and verdict.above_h and not verdict.dominates


def test_a_closed_list_that_ignores_time_loses_in_about_three_orders_of_four():
    def is_solved(rng):
        queue, closed = [(*oracle.BAND.start, 0)], set()
        for view in queue:
            if view[:2] not in closed and view[2] <= 17:
                closed.add(view[:2])
                successors = oracle.BAND.after(view)
                queue += rng.sample(successors, len(successors))
        return oracle.BAND.goal in closed

    assert 0.65 < sum(not is_solved(Random(seed)) for seed in range(400)) / 400 < 0.85


@pytest.mark.parametrize(("memory", "minutes"), [(5, None), (6, 17), (10, 17), (25, 17), (100, 17)])
def test_sma_needs_six_states(memory, minutes):
    goal = u2.SMAStar(u2.U2State(), memory).goal
    assert (goal and goal.time) == minutes


@pytest.mark.parametrize("seed", range(10))
def test_the_reference_and_the_tool_agree_with_the_oracle(seed):
    rng = Random(seed)
    bridge = oracle.Bridge({name: rng.randint(1, 9) for name in oracle.NAMES[: rng.randint(2, 4)]})
    start = u2.U2State(*bridge.puzzle(6))
    assert tool.times_to_go(bridge.moves) == bridge.to_go
    assert u2.search(start, u2.AStar).goal.time == u2.SMAStar(start, 7).goal.time == bridge.optimum
    assert tool.check(u2, u2.h2, bridge.walkers).admissible


def test_no_allowed_closed_list_can_hide_the_shortest_plan():
    """A deeper state may close a shallower one, so a shortest plan must beat all longer ways there."""
    drawn = {tuple(sorted(oracle.random_bridge(Random(n)).walkers.values())) for n in range(600)}
    for bridge in [*FIXED, *(oracle.Bridge(zip("abcd", times, strict=True)) for times in drawn)]:
        crossings = 2 * len(bridge.walkers) - 3
        layers = [{bridge.start: 0}]  # the least time to each position, in exactly so many crossings
        for _ in range(bridge.optimum // min(bridge.walkers.values())):
            views = [after for place, time in layers[-1].items() for after in bridge.after((*place, time))]
            layers.append({view[:2]: view[2] for view in sorted(views, key=lambda view: -view[2])})
        safe = {(*bridge.start, 0)}
        for depth in range(1, crossings + 1):
            safe = {
                view
                for before in safe
                for view in bridge.after(before)
                if view[2] + bridge.to_go[view[:2]] == bridge.optimum
                and all(layer.get(view[:2], 999) > view[2] for layer in layers[depth + 1 :])
            }
        assert (*bridge.goal, bridge.optimum) in safe, bridge.walkers


def test_the_reference_is_far_below_the_cap_on_expansions():
    for bridge, name in product(FIXED, ("BFS", "DFS", "IDS")):
        assert probes.watch(u2, name, bridge.puzzle(4), most=1250)["plan"]


@pytest.fixture
def command(tmp_path):
    """Run one of the provided commands, on the reference with a line added or on the skeleton."""

    def run(*words, added="", skeleton=False):
        shutil.copytree(ROOT / "reference" / "u2-bridge", tmp_path, dirs_exist_ok=True)
        code = (ROOT / ("skeletons" if skeleton else "reference") / "u2-bridge" / "u2.py").read_text()
        (tmp_path / "u2.py").write_text(f"{code}\n{added}\n")
        return subprocess.run([sys.executable, "-S", *words], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_compare_prints_plans_and_counts_side_by_side(command):
    searches, bounded = (table.splitlines() for table in command("compare.py").stdout.split("\n\n"))
    start = u2.U2State()
    results = [u2.search(start, f, 8) for f in (u2.BFS, u2.DFS, u2.DLS)]
    results += [u2.IDS(start), u2.search(start, u2.AStar)]
    assert searches[1].split() == ["created", *(str(result.created) for result in results)]
    assert searches[2].split() == ["expanded", *(str(result.expanded) for result in results)]
    assert searches[6].split() == ["->", "Adam+Larry"] * 5
    assert bounded[3].split() == ["minutes", "-", "17", "17", "17"]


def test_compare_takes_other_walkers_and_survives_a_fault(command):
    done = command("compare.py", "--walkers", "Ann = 2, Bo=3,", "--deadline", "3", added="DFS = len")
    assert done.stdout.splitlines()[4].split()[:4] == ["plan", "->", "Ann+Bo", "TypeError"]
    assert "DFS failed" in done.stderr


def test_the_commands_say_what_is_not_written(command):
    assert command("compare.py", skeleton=True).stdout.count("not written") == 9
    assert command("check_heuristic.py", "h2", skeleton=True).stderr == "Write these first: U2State, h, h2.\n"


def test_check_heuristic_gives_a_verdict_and_a_counterexample(command):
    good = command("check_heuristic.py", "h2")
    assert (good.returncode, good.stdout.count(": yes")) == (0, 3)
    bad = command("check_heuristic.py", "mine", added="def mine(s): return 5 * len(s.left)")
    assert bad.returncode == 1
    assert "flashlight on the left, it says 20, but 17 minutes are enough" in bad.stdout


@pytest.mark.parametrize(
    ("words", "added", "message"),
    [
        (["h3"], "", "no function called 'h3'"),
        (["--walkers", "Ann=1,Bo=0"], "", "'Bo=0' is not a name and whole minutes"),
        (["--walkers", "Ann=1,Ann=2"], "", "two walkers called 'Ann'"),
        (["--walkers", "Ann=1"], "", "give 2 to 8 walkers"),
        (["h2"], "def h2(s): pass", "must return a number"),
        ([], "U2State.successors = lambda s: []", "Mend successors() first"),
    ],
)
def test_check_heuristic_names_what_is_wrong(command, words, added, message):
    done = command("check_heuristic.py", *words, added=added)
    assert done.returncode and message in done.stderr and not done.stdout
