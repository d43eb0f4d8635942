"""Examples of what is expected. Only the warm-up carries marks: the hidden tests ask more thoroughly."""

import json
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import pytest
import u2
from bridge import DEADLINE, LEFT, RIGHT, WALKERS, in_words
from check_heuristic import NO_HURRY, judge, positions

BAND = (WALKERS, DEADLINE)
EASY = ({"Ann": 1, "Bo": 3, "Cy": 4}, 40)
EVERYONE = frozenset(WALKERS)
MOST, MOST_FOR_SMA, SPARE_STATES = 5_000, 100_000, 15
ROUTE = [  # three crossings from the band's start
    (frozenset({"Edge", "Adam"}), RIGHT, 10),
    (frozenset({"Bono", "Edge", "Adam"}), LEFT, 11),
    (frozenset({"Adam"}), RIGHT, 13),
]


class Step(NamedTuple):
    """One expansion."""

    left: frozenset
    flashlight: str
    time: int
    depth: int
    origin: int  # the step that created this state, or -1
    rank: float | None  # given by our ordering function
    successors: int

    def __str__(self):
        return f"{told(self[:3])}, depth {self.depth}"


class Run(NamedTuple):
    """A search, as a probe saw it."""

    puzzle: tuple
    stopped: bool = False
    plan: list | None = None
    created: int | None = 0  # None if the search returned its goal alone
    expanded: int | None = 0
    steps: tuple = ()
    reports: tuple = ()
    calls: int = 0
    returned: int = 0
    held: int = 0

    def __str__(self):
        return f"with walkers {self.puzzle[0]} and deadline {self.puzzle[1]}"


def require(condition, message):
    """Like assert, but the message stands alone, with no dump of a whole search after it."""
    if not condition:
        pytest.fail(message)


def told(view):
    return f"{in_words(view[:2])}, time {view[2]}"


def watch(student, algorithm, puzzle, most=MOST, **options):
    seen = student.probes.watch(u2, algorithm, puzzle, most=most, **options)
    steps = [Step(frozenset(left), *rest) for left, *rest in json.loads(seen.pop("steps"))]
    return Run(puzzle, steps=steps, **seen)


def confine(student, puzzle, memory, **options):
    return Run(puzzle, **student.probes.confine(u2, puzzle, memory, MOST_FOR_SMA, **options))


def replay(puzzle, parties):
    """Check a plan, given as who walks in each crossing. Returns the time after each."""
    walkers, deadline = puzzle
    trips, times = dict.fromkeys(walkers, 0), [0]
    for number, party in enumerate(parties):
        where = f"crossing {number + 1} ({', '.join(party)})"
        require(len(set(party)) == len(party) in (1, 2), f"{where} needs one or two walkers")
        for name in party:
            require(name in walkers, f"{where}: nobody is called {name!r}")
            require(trips[name] % 2 == number % 2, f"{where}: {name} is not on the flashlight's side")
            trips[name] += 1
        times.append(times[-1] + max(map(walkers.get, party)))
    behind = [name for name in walkers if trips[name] % 2 == 0]
    require(not behind, f"the plan ends with {', '.join(behind)} on the left")
    require(times[-1] <= deadline, f"the plan takes {times[-1]} minutes, and the deadline is {deadline}")
    return times


def check_ended(run):
    require(not run.stopped, f"{run}, the search went on and on, so it was stopped")


def check_plan(run):
    """The search found a plan, and its states tell the true story."""
    check_ended(run)
    require(run.plan, f"{run}, there is a plan, but the search found none")
    require(run.plan[0] == (set(run.puzzle[0]), LEFT, 0), f"the goal's parents end at {told(run.plan[0])}")
    times = replay(run.puzzle, [sorted(a[0] ^ b[0]) for a, b in pairwise(run.plan)])
    require([view[2] for view in run.plan] == times, f"the plan's states should have the times {times}")


def check_no_plan(run):
    check_ended(run)
    if run.plan:
        pytest.fail(f"{run}, the goal should be None, but is [{told(run.plan[-1])}]")


def check_order(run, key, rule):
    """No state was expanded while one with a smaller key, which was expanded later, stood waiting."""
    keys = list(map(key, run.steps))
    for now, step in enumerate(run.steps):
        meanwhile = keys[step.origin + 1 : now] if step.origin >= 0 else []
        if meanwhile and max(meanwhile) > keys[now]:
            other = run.steps[keys.index(max(meanwhile), step.origin + 1)]
            pytest.fail(f"{rule}. But {run}, [{other}] was expanded while [{step}] was waiting")


def check_breadth_first(run):
    check_order(run, lambda step: step.origin, "Breadth-first search takes the oldest states first")


def check_depth_first(run):
    check_order(run, lambda step: -step.origin, "Depth-first search takes the newest states first")


def check_has_counts(run):
    require(run.created is not None, "a search must return Result(goal, created, expanded), with both counts")


def check_created(run, rounds=1):
    check_has_counts(run)
    seen = sum(step.successors for step in run.steps)
    unread = run.steps[-1].successors - 1 if run.plan else 0  # those that came after the goal
    require(
        seen - unread <= run.created <= seen + rounds,
        f"{run}, successors() returned {seen} states, but created is {run.created}",
    )


def check_expanded(run):
    check_has_counts(run)
    seen = len(run.steps)
    require(
        seen <= run.expanded <= seen + bool(run.plan),
        f"{run}, {seen} states were expanded, but expanded is {run.expanded}",
    )


def check_memory(run, memory):
    require(
        run.held <= memory + SPARE_STATES, f"with a memory of {memory}, {run.held} states existed at once"
    )


def queues(student, name, limit=None, depths=(1, 3, 2)):
    """The queue after each of ROUTE's states is added, as the depths of the states in it."""
    routes = [ROUTE[:depth] for depth in depths]
    after = student.probes.queues(u2, name, (WALKERS, 60), routes, limit, None)
    return [[None if index is None else depths[index] for index in queue] for queue in after]


def kept_by(state):
    """What a state holds, but for its parent."""
    plain = {name: getattr(state, name) for name in ("deadline", "flashlight", "time")}
    return plain | {"walkers": dict(state.walkers), "left": set(state.left)}


def are_goals(student, puzzle, views):
    return [bool(student.probes.state_at(u2, puzzle, view).isGoal()) for view in views]


def require_skeleton_states(student):
    """If the states have another form, the tests cannot tell, so a person looks."""
    if student.probes.has_own_representation(u2):
        student.review(
            "The states in u2.py do not take the skeleton's six arguments, so the tests cannot build them. "
            "It may follow the original handout: run it, and mark it by reading."
        )


def ends(question):
    """Marks a test that only an endless loop fails. Others need it, so that the loop is waited for once."""

    def mark(test):
        test = pytest.mark.hint("Look for a loop that never ends.")(test)
        return pytest.mark.question(question, weight=0)(pytest.mark.limits(cpu_seconds=2)(test))

    return mark


needs_a_state = pytest.mark.needs("test_constructor_ends")
needs_successors = pytest.mark.needs("test_successors_end")


@pytest.mark.question("warmup")
@pytest.mark.hint(
    "List every crossing, the ones back too. Must the fastest walker always bring the light back?"
)
def test_warmup(student):
    """WARMUP gets the band across in time."""
    if not hasattr(u2, "WARMUP"):
        require_skeleton_states(student)  # the plan may be in its written answers
    crossings = [[party] if isinstance(party, str) else party for party in u2.WARMUP]
    replay(BAND, [[str(name).strip().title() for name in party] for party in crossings])


@ends("state")
def test_constructor_ends(student):
    """U2State(...) does not run for ever."""
    require_skeleton_states(student)
    with suppress(Exception):
        student.probes.state_at(u2, BAND, (EVERYONE, LEFT, 0))


@ends("state")
@needs_a_state
def test_successors_end(student):
    """successors() does not run for ever."""
    with suppress(Exception):
        student.probes.successors(u2, BAND, [(EVERYONE, LEFT, 0)])


@ends("search")
@needs_successors
def test_search_ends(student):
    """search does not stall on an easy puzzle."""
    with suppress(Exception):
        watch(student, "ours", EASY, most=200, drift=1)


@ends("ids")
@needs_successors
def test_dls_ends(student):
    """DLS does not run for ever."""
    with suppress(Exception):
        queues(student, "DLS", limit=2)


@pytest.mark.question("state", weight=0)
@needs_a_state
@pytest.mark.hint("Keep each argument in an attribute of the same name. left=None means everyone.")
@pytest.mark.limits(cpu_seconds=2)
def test_start_example(student):
    """U2State() is the start, and no goal."""
    start = {"walkers": WALKERS, "deadline": 17, "left": EVERYONE, "flashlight": LEFT, "time": 0}
    state = u2.U2State()
    assert kept_by(state) == start
    assert state.parent is None
    views = [(EVERYONE, LEFT, 0), (frozenset(), RIGHT, 17), (frozenset(), RIGHT, 18)]
    require(
        are_goals(student, BAND, views) == [False, True, False],
        "isGoal() is wrong for the start, or for everyone across at 17 or at 18",
    )


@pytest.mark.question("state", weight=0)
@needs_successors
@pytest.mark.hint("Each walker on the flashlight's side may go alone, and each pair of them may go together.")
@pytest.mark.limits(cpu_seconds=2)
def test_successor_example(student):
    """The successors of Bono and Edge on the left, with the flashlight, at time 10."""
    [found] = student.probes.successors(u2, BAND, [(frozenset({"Bono", "Edge"}), LEFT, 10)])
    expected = [({"Edge"}, RIGHT, 11), ({"Bono"}, RIGHT, 12), (set(), RIGHT, 12)]
    assert sorted(map(told, found)) == sorted(map(told, expected))


@pytest.mark.question("search", weight=0)
@pytest.mark.needs("test_successor_example", "test_search_ends")
@pytest.mark.hint(
    "Drop repeats, or the search may not end. But the same position at an earlier time is no repeat."
)
@pytest.mark.parametrize("shuffle", [1, 2])
def test_search_example(student, shuffle):
    """search solves the band's puzzle with our ordering function, and counts its work."""
    run = watch(student, "ours", BAND, shuffle=shuffle)
    check_plan(run)
    check_created(run)
    check_expanded(run)


@pytest.mark.question("bfs_dfs", weight=0)
@needs_successors
@pytest.mark.hint("Change stateQueue itself: assigning a new list to that name does nothing for the caller.")
@pytest.mark.limits(cpu_seconds=2)
def test_ordering_examples(student):
    """The queues that BFS and DFS make of states at depths 1, 3 and 2."""
    assert queues(student, "BFS") == [[1], [1, 3], [1, 3, 2]]
    assert queues(student, "DFS") == [[1], [3, 1], [2, 3, 1]]


@pytest.mark.question("bfs_dfs", weight=0)
@pytest.mark.needs("test_search_example")
@pytest.mark.hint("search must take the front of the queue, and add to it only through orderingFn.")
@pytest.mark.parametrize(("name", "check"), [("BFS", check_breadth_first), ("DFS", check_depth_first)])
def test_blind_search_examples(student, name, check):
    """BFS and DFS solve the band's puzzle, each in its own order."""
    run = watch(student, name, BAND)
    check(run)
    check_plan(run)


@pytest.mark.question("ids", weight=0)
@pytest.mark.needs("test_dls_ends")
@pytest.mark.hint("The start has depth 0. A state whose depth equals the limit is still queued.")
@pytest.mark.limits(cpu_seconds=2)
def test_limit_example(student):
    """The queue that DLS, with a limit of 2, makes of states at depths 1, 3 and 2."""
    assert queues(student, "DLS", limit=2) == [[1], [1], [2, 1]]


@pytest.mark.question("ids", weight=0)
@pytest.mark.needs("test_search_example", "test_dls_ends")
@pytest.mark.hint("Add up the counts of all the rounds.")
def test_deepening_example(student):
    """IDS solves the band's puzzle, and counts its work."""
    run = watch(student, "IDS", BAND)
    check_plan(run)
    check_created(run, rounds=len(run.reports))
    check_expanded(run)


@pytest.mark.question("astar", weight=0)
@needs_a_state
@pytest.mark.hint("h looks only at those on the left, wherever the flashlight is.")
@pytest.mark.limits(cpu_seconds=2)
def test_h_examples(student):
    """h at the start, with only Adam on the left, and at a goal."""
    views = [(EVERYONE, LEFT, 0), ROUTE[-1], (frozenset(), RIGHT, 17)]
    assert student.probes.estimates(u2, "h", BAND, views) == [10, 5, 0]


@pytest.mark.question("astar", weight=0)
@pytest.mark.needs("test_search_example", "test_h_examples")
@pytest.mark.hint("Order by time + h. After pop(0), a list is no longer a heap.")
def test_astar_example(student):
    """A* solves the band's puzzle, in order of f."""
    run = watch(student, "AStar", BAND)
    values = student.probes.estimates(u2, "h", BAND, [step[:3] for step in run.steps])
    h = dict(zip(run.steps, values, strict=True))
    check_order(run, lambda step: step.time + h[step], "A* takes the least f first")
    check_plan(run)


@pytest.mark.question("extra", weight=0, option="heuristic")
@pytest.mark.needs("test_successor_example", "test_h_examples")
@pytest.mark.limits(cpu_seconds=2)
@pytest.mark.hint("Run `python check_heuristic.py h2`. You need only one of the two options.")
def test_h2_example(student):
    """For the band, h2 is admissible and dominates h."""
    puzzle, places = (WALKERS, NO_HURRY), positions(WALKERS)
    views = [(*place, 0) for place in places]
    h2, h = (student.probes.estimates(u2, name, puzzle, views) for name in ("h2", "h"))
    moves = [{view[:2]: view[2] for view in found} for found in student.probes.successors(u2, puzzle, views)]
    verdict = judge(*(dict(zip(places, column, strict=True)) for column in (moves, h2, h)))
    require(verdict.admissible and verdict.dominates, str(verdict))


@pytest.mark.question("extra", weight=0, option="sma")
@pytest.mark.needs("test_successor_example", "test_h_examples")
@pytest.mark.hint("A plan of five crossings takes six states. You need only one of the two options.")
def test_sma_example(student):
    """SMA* fails with a memory of 5, and succeeds within a memory of 10."""
    check_no_plan(confine(student, BAND, 5))
    run = confine(student, BAND, 10)
    check_plan(run)
    check_memory(run, 10)
