"""The plan: an assignment's tests, found by collecting them against the reference and running them once.

That run is local, since the reference is the course's own code. It shows which tests skip themselves, and
what each test does with the objects that it gets.
"""

import threading
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import msgspec

from grader.course.assignment import Assignment
from grader.errors import suggest
from grader.intake.submission import Work
from grader.judge.conversation import ANY_LIBERTY, KEEPS_OBJECTS
from grader.judge.digests import with_digests
from grader.judge.loaded_work import Reading
from grader.judge.markers import Found, describe, matches
from grader.judge.process import judge_process
from grader.judge.results import TestInfo
from grader.judge.running import TestRun
from grader.judge.suite import (
    EXPERIMENT,
    HIDDEN,
    BrokenTests,
    as_written,
    file_of,
    paths_of_tests,
    suite_files,
)
from grader.judge.tasks import Collected, Ended, Observed, OpenSuite, Started, Task
from grader.python.runtime import Runtime, local_runtime

MAX_REMEMBERED = 32


class Plan(NamedTuple):
    tests: list[TestInfo]
    skipped: dict[str, str]  # the reason for each test or file that the reference skips: it carries no marks


_plans: dict[tuple[str, bool], Plan] = {}
_lock = threading.RLock()


def plan(assignment: Assignment) -> list[TestInfo]:
    """The tests, in the order that they run. Raises BrokenTests, or FairmarkError for a mistaken marker."""
    return full_plan(assignment).tests


def with_plan(assignment: Assignment, public_only: bool = False) -> Assignment:
    """The assignment with its plan inside, so that a worker or a handout need not run the reference."""
    tests = [test for test in plan(assignment) if not (public_only and test.hidden)]
    if public_only:
        tests = [msgspec.structs.replace(test, digest="") for test in tests]
    return replace(assignment, planned=msgspec.json.encode(tests))


def full_plan(assignment: Assignment, experiments: bool = False) -> Plan:
    if assignment.planned and not experiments:
        tests = msgspec.json.decode(assignment.planned, type=list[TestInfo])
        return Plan([test for test in tests if assignment.hidden or not test.hidden], {})
    key = assignment.digest, experiments
    with _lock:
        found = _plans.pop(key, None) or _make_plan(assignment, experiments)
        _plans[key] = found
        if len(_plans) > MAX_REMEMBERED:
            del _plans[next(iter(_plans))]
    return found


def opening(assignment: Assignment, tests: list[TestInfo], runtime: Runtime) -> OpenSuite:
    """What a judge process needs to run any of these tests."""
    files, outside = suite_files(assignment), [test for test in tests if not test.in_sandbox]
    paths = tuple(dict.fromkeys(file_of(test.id, files) for test in outside))
    stateful = tuple(sorted({name for test in outside for name in test.stateful}))
    return OpenSuite(assignment, runtime, paths, not any(test.imports_values for test in outside), stateful)


def _make_plan(assignment: Assignment, experiments: bool, stateful: tuple[str, ...] = ()) -> Plan:
    spec = assignment.spec
    runtime = local_runtime([*spec.packages, "pytest"] if spec.in_sandbox else spec.packages)
    paths = (EXPERIMENT,) if experiments else tuple(paths_of_tests(assignment))
    suite = OpenSuite(assignment, runtime, paths, collects_now=False, stateful=stateful)
    task = Task(Work(assignment.solution), Reading.AS_WRITTEN, is_reference=True)
    groups = [tuple(path for path in paths if path.startswith(HIDDEN) == hidden) for hidden in (False, True)]
    files = [file for group in groups if group for file in _collect(suite, replace(task, paths=group))]
    tests = _tests_in(files, assignment)
    skipped = {file.path: file.skipped for file in files if file.skipped}
    if experiments:  # they are meant to be slow, and change no mark
        return Plan([msgspec.structs.replace(test, liberties=(ANY_LIBERTY,)) for test in tests], skipped)
    if not assignment.solution:  # a handout that carries no plan
        return Plan(tests, skipped)
    _check_patterns(assignment, tests)
    observed = _observe(suite, task, tests)
    if more := {name for each in observed.values() for name in each.stateful}:
        return _make_plan(assignment, experiments, tuple(sorted({*stateful, *more})))
    skipped |= {test_id: each.skipped for test_id, each in observed.items() if each.skipped}
    ordinals: Counter[str] = Counter()
    planned = []
    for test in (test for test in tests if test.id not in skipped):
        ordinals[test.question] += 1
        seen = observed[test.id]
        changes = {
            "ordinal": ordinals[test.question],
            "needs": tuple(need for need in test.needs if need not in skipped),
            "liberties": seen.liberties,
            "requests": seen.requests // 1000 * 1000,
            "shares_process": seen.shares_process,
            "stateful": stateful,
        }
        planned.append(msgspec.structs.replace(test, **changes))
    _check_marks_can_be_earned(assignment, planned)
    return Plan(with_digests(planned, assignment), skipped)


def _observe(suite: OpenSuite, task: Task, tests: list[TestInfo]) -> dict[str, Observed]:
    """Run the reference. If a test needs an object that an earlier one made, run that file in one process."""
    tests = [msgspec.structs.replace(test, needs=()) for test in tests]
    observed = TestRun(suite, replace(task, tests=tests)).run().observed
    files = {test.file for test in tests if KEEPS_OBJECTS in observed[test.id].liberties}
    again = [test for test in tests if test.file in files]
    again = [msgspec.structs.replace(test, liberties=(KEEPS_OBJECTS,)) for test in again]
    for test_id, each in TestRun(suite, replace(task, tests=again)).run().observed.items():
        observed[test_id] = each._replace(liberties=(*each.liberties, KEEPS_OBJECTS))
    return observed


def _collect(suite: OpenSuite, task: Task) -> list[Collected]:
    files: list[Collected] = []
    path = ""
    with judge_process(suite, is_kept=False) as process:
        for event in process.run(task):
            if isinstance(event, Collected):
                files.append(event)
            elif isinstance(event, Started):
                path = event.ids[0]
            elif isinstance(event, Ended) and event.code:
                files.append(
                    Collected(path, [], problem="Importing it ended the process, or never finished.")
                )
    return files


def _tests_in(files: list[Collected], assignment: Assignment) -> list[TestInfo]:
    problems, paths = [], []
    for file in files:
        is_inside = file.items and all(matches(item[0], assignment.spec.in_sandbox) for item in file.items)
        if file.problem and not is_inside:
            problems.append(f"{as_written(assignment, file.path)}: {file.problem.rstrip('.')}.")
            paths.append(file.path)
    if problems:
        raise BrokenTests("\n".join(problems), paths)
    found = [(Found(*item), file.imports_values) for file in files for item in file.items]
    tests = describe([each for each, _ in found], assignment)
    counts = Counter(test.id.partition("[")[0] for test in tests)
    places: Counter[str] = Counter()
    for number, (each, imports_values) in enumerate(found):
        function = each.id.partition("[")[0]
        if imports_values:
            case = places[function], counts[function]
            tests[number] = msgspec.structs.replace(tests[number], imports_values=True, case=case)
        places[function] += 1
    return tests


def _check_patterns(assignment: Assignment, tests: list[TestInfo]) -> None:
    spec, ids = assignment.spec, [test.id.removeprefix(HIDDEN) for test in tests]
    keys = [("in_sandbox", spec.in_sandbox), *((f"the tests of {q.id}", q.tests) for q in spec.questions)]
    for key, patterns in keys:
        for pattern in patterns:
            if not any(matches(test.id, [pattern]) for test in tests):
                fix = suggest(pattern, ids)
                raise BrokenTests(
                    f"{as_written(assignment, 'assignment.yaml')}: {key}: no test fits {pattern!r}. {fix}"
                )


def _check_marks_can_be_earned(assignment: Assignment, tests: list[TestInfo]) -> None:
    for question in assignment.spec.questions:
        if question.marks and not any(test.share for test in tests if test.question == question.id):
            raise BrokenTests(
                f"{assignment.name}: {question.id} has {question.marks} marks, but no test earns them. "
                f"Is a test_*.py file missing from tests_hidden/{assignment.name}/?"
            )
