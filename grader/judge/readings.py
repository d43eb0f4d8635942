"""Which reading of a submission counts. docs/loading.md gives the rules.

The public tests get one reading, and the hidden tests get one. Choosing for each test would give wrong work
two guesses at every answer, and choosing once would let the hidden tests show in the public results.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from msgspec.structs import replace

from grader.judge.loaded_work import LoadFacts, LoadReport, Reading
from grader.judge.results import SHORTFALLS, Note, Outcome, Results, TestInfo, TestResult, safe_text
from grader.python.guest.notes import LIMIT, OTHER, SYNTAX

Run = Callable[[Reading, list[TestInfo]], tuple[Results, LoadFacts]]

_ONLY_LEAVE_CODE_OUT = (Reading.KEEPING_FUNCTIONS, Reading.DEFINITIONS)
_NOTES = {reading: Note(f"The work was tested {reading.words}.") for reading in _ONLY_LEAVE_CODE_OUT}


def read_in_turn(tests: list[TestInfo], run: Run) -> Results:
    """`run` judges some tests on a fresh load. Most submissions need one call of it."""
    reader = Readings(tests, run)
    groups = [[test for test in tests if test.hidden is hidden] for hidden in (False, True)]
    if reader.judge(Reading.FIRST, tests):
        reader.try_definitions(groups)
    groups = [group for group in groups if not reader.settle_if_all_pass(group)]
    reader.judge(Reading.AS_WRITTEN, [test for group in groups for test in group])
    for reading in reader.alternatives:  # for both groups at once, to save a sandbox
        reader.judge(reading, [test for group in groups for test in reader.samples(group)])
    for group in groups:
        reader.settle(group)
    return {test.id: reader.final[test.id] for test in tests}


def _passed(results: Results) -> set[str]:
    return {id for id, result in results.items() if result.outcome is Outcome.PASSED}


def _for_review(result: TestResult, reason: str) -> TestResult:
    return replace(result, outcome=Outcome.NEEDS_REVIEW, message=f"{reason}\n{result.message}".strip())


def _with_cause(result: TestResult, report: LoadReport) -> TestResult:
    """A shortfall that comes of what the load left out says so. If a limit did that, a person decides."""
    if result.outcome not in SHORTFALLS:
        return result
    if result.outcome is Outcome.TIMEOUT and report.has_threads:
        return _for_review(result, "The top level leaves threads running, and they do not run in a test.")
    if report.has_commands and "FileNotFoundError" in result.message:
        return _for_review(result, "The notebook's shell commands were not run, and may make this file.")
    quoted = set(re.findall(r"['`](\w+)(?=['`])", result.message))
    # An earlier version of a function, such as the skeleton's, runs if the later one does not parse.
    running = set(re.findall(r"(?m), in (\w+)$", result.traceback))
    for cause, wanted in ((LIMIT, quoted), (SYNTAX, quoted | running), (OTHER, quoted)):
        for skipped in report.skipped:
            if skipped.cause == cause and (names := wanted.intersection(skipped.names)):
                reason = safe_text(f"{skipped.text}\n{skipped.detail}".strip(), 1000)
                if cause == LIMIT:
                    return _for_review(result, f"{reason}\nThat left `{min(names)}` without a value.")
                return replace(result, message=f"{reason}\n{result.message}", hint_applies=False)
    return result


class Readings:
    """Keeps what is known of each test under each reading."""

    def __init__(self, tests: list[TestInfo], run: Run) -> None:
        self.run, self.ids = run, {test.id for test in tests}
        self.known: dict[Reading, Results] = defaultdict(dict)
        self.blocked: Results = {}
        self.alternatives: tuple[Reading, ...] = ()
        self.history = Reading.AS_WRITTEN.history
        self.final: Results = {}

    def judge(self, reading: Reading, tests: list[TestInfo]) -> bool:
        """Fill in what is not yet known. Returns whether the load gave up on a slow demo."""
        known = self.known[Reading.AS_WRITTEN if reading == Reading.FIRST else reading]
        met = _passed(known | self.final)
        todo: dict[str, TestInfo] = {}
        for test in tests:
            needs = tuple(need for need in test.needs if need not in met)
            if test.id not in known and all(need in todo or need not in self.ids for need in needs):
                todo[test.id] = replace(test, needs=needs)
        if not todo:
            return False
        results, facts = self.run(Reading(reading.words, self.history), list(todo.values()))
        if facts.gave_up:
            return True
        if facts.alternatives and reading in (Reading.FIRST, Reading.AS_WRITTEN):
            self.alternatives, self.history = facts.alternatives, facts.history
        passed = _passed(results)
        for id, test in todo.items():
            if all(need in passed for need in test.needs if need in todo):
                known[id] = _with_cause(results[id], facts.report)
            else:
                self.blocked.setdefault(id, results[id])
        return False

    def try_definitions(self, groups: list[list[TestInfo]]) -> None:
        """Only a clean sweep spares the wait for a slow demo, so each test needs the one before it."""
        tests = []
        for group in groups:
            tests += group[:1]
            tests += (replace(test, needs=(*test.needs, before.id)) for before, test in pairwise(group))
        self.judge(Reading.DEFINITIONS, tests)
        self.blocked.clear()

    def results(self, reading: Reading, group: list[TestInfo]) -> Results:
        """What is known, with prerequisites enforced."""
        results: Results = {}
        met = _passed(self.final)
        for test in group:
            result = self.known[reading].get(test.id)
            if not result or any(need in self.ids and need not in met for need in test.needs):
                result = self.blocked.get(test.id) or TestResult(test.id, Outcome.BLOCKED)
            elif result.outcome is Outcome.PASSED:
                met.add(test.id)
            results[test.id] = result
        return results

    def samples(self, group: list[TestInfo]) -> list[TestInfo]:
        """The tests that show whether another reading is worth a full run. Of the slow ones, one will do."""
        known = self.known[Reading.AS_WRITTEN]
        failed = [
            t for t in group if t.id in known and known[t.id].outcome in (*SHORTFALLS, Outcome.NEEDS_REVIEW)
        ]
        slow = [test for test in failed if known[test.id].outcome is Outcome.TIMEOUT]
        return [
            replace(test, needs=tuple(need for need in test.needs if need not in self.ids))
            for test in failed
            if test not in slow[1:]
        ]

    def settle_if_all_pass(self, group: list[TestInfo]) -> bool:
        """No reading can do better than to pass everything."""
        for reading in (Reading.AS_WRITTEN, Reading.DEFINITIONS):
            results = self.results(reading, group)
            if len(_passed(results)) == len(group):
                self.final |= _noted(results.values(), reading)
                return True
        return False

    def settle(self, group: list[TestInfo]) -> None:
        self.judge(Reading.AS_WRITTEN, group)  # a public prerequisite may have passed since
        as_written = self.results(Reading.AS_WRITTEN, group)
        best = as_written
        for reading in self.alternatives:
            if len(_passed(best)) == len(group):
                break
            samples = self.samples(group)
            self.judge(reading, samples)
            if _passed(self.known[reading]).isdisjoint(test.id for test in samples):
                continue
            for test in group:  # a test may fail only after another has run, so they count from one run
                self.known[reading].pop(test.id, None)
            self.judge(reading, group)
            other = self.results(reading, group)
            if len(_passed(other)) > len(_passed(best)):
                best = _better(best, other, reading)
        for id, result in as_written.items():  # a failure is final only if it is so as written
            if (
                result.outcome in (Outcome.NEEDS_REVIEW, Outcome.NOT_GRADED)
                and best[id].outcome in SHORTFALLS
            ):
                best[id] = result
        self.final |= best


def has_code_left_out(result: TestResult) -> bool:
    """Whether it comes from a reading other than the one that Python gives."""
    return any(note in result.notes for note in _NOTES.values())


def _noted(results: Iterable[TestResult], reading: Reading) -> Results:
    notes = (_NOTES[reading],) if reading in _NOTES else ()
    return {result.id: replace(result, notes=(*notes, *result.notes)) for result in results}


def _better(best: Results, other: Results, reading: Reading) -> Results:
    """A reading that only leaves code out is taken. Any other is put to a person, with both scores."""
    if reading in _ONLY_LEAVE_CODE_OUT:
        return _noted(other.values(), reading)
    before, after = _passed(best), _passed(other)
    reason = (
        f"Read from top to bottom, the work passes {len(before)} of these {len(best)} tests. "
        f"Read {reading.words}, it passes {len(after)}, and this is one of them."
    )
    return {
        id: _for_review(result, reason) if id in after - before else result for id, result in best.items()
    }
