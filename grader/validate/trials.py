"""Grade the reference, the skeleton and each sample, and compare their marks with what they should be."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

from msgspec import structs

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.spec import Limits
from grader.judge.grading import Job, plan, with_plan
from grader.judge.results import SHORTFALLS, Outcome, TestInfo, TestResult
from grader.judge.scoring import Status, rounded, score
from grader.python.runtime import Runtime
from grader.text import clip, first_few
from grader.validate.both_ways import differences
from grader.validate.samples import Expected, Sample, reference_sample, skeleton_sample
from grader.workers.pool import run_jobs

TIME_MARGIN = 3  # the reference may use a third of each time limit
MEMORY_MARGIN = 2  # and it runs with half of the memory
LOOSE = 20  # a limit this many times what any right sample needs makes a runaway wait for nothing
WINDOW = 64
_DOES_NOT_LOAD = ("SyntaxError", "IndentationError", "TabError", "ImportError", "ModuleNotFoundError")

Results = dict[str, TestResult]


@dataclass
class Trial:
    sample: Sample
    by_seed: dict[int, Results] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    figure: str = ""
    remarks: list[str] = field(default_factory=list)  # worth knowing, but no fault


def _marks(question: Question, results: Results, tests: list[TestInfo]) -> Expected | None:
    """None if the question was not graded."""
    earned, status = score(question, tests, {id: result.outcome for id, result in results.items()})
    if status is Status.GRADED:
        return rounded(earned, question.marks)
    return "review" if status is Status.NEEDS_REVIEW else None


def _wrong_marks(assignment: Assignment, trial: Trial) -> Iterator[str]:
    for question in assignment.spec.questions:
        expected = trial.sample.expect.get(question.id, question.marks)
        tests = [test for test in plan(assignment) if test.question == question.id]
        for seed, results in sorted(trial.by_seed.items()):
            if (actual := _marks(question, results, tests)) != expected:
                got = "was not graded" if actual is None else f"got {actual}"
                lines = [f"{question.id} {got} with seed {seed}, where {expected} is expected."]
                for result in (results[test.id] for test in tests):
                    if (result.outcome is Outcome.PASSED) == (expected == 0):
                        message = clip(" ".join(result.message.split()), 300)
                        lines.append(f"  {result.id}: {result.outcome}. {message}".rstrip())
                yield "\n".join(lines)
                break


def _check_margin(assignment: Assignment, trial: Trial) -> None:
    tests = plan(assignment)
    used = {t.id: max(results[t.id].cpu_seconds for results in trial.by_seed.values()) for t in tests}
    share = max([0.01, *(used[t.id] / t.cpu_seconds for t in tests)])
    trial.figure = f"uses at most {share:.0%} of a time limit"
    trial.problems += [
        f"{test.id} takes {used[test.id]:.2f} s of its {test.cpu_seconds:g} s. A slower right answer could "
        f"fail: raise the limit to {TIME_MARGIN} times that, or more."
        for test in tests
        if used[test.id] * TIME_MARGIN > test.cpu_seconds
    ]


def _remark_on_loose_limits(assignment: Assignment, reference: Trial, trials: list[Trial]) -> None:
    right = [results for trial in trials if not trial.sample.expect for results in trial.by_seed.values()]
    loose = []
    for test in plan(assignment):
        needed = max(results[test.id].cpu_seconds for results in right)
        if test.cpu_seconds > max(Limits().cpu_seconds, LOOSE * needed):
            loose.append(f"  {test.id}: {test.cpu_seconds:g} s, where {needed:.2f} s is needed")
    if loose:
        heading = (
            f"These limits are over {LOOSE} times what any right sample needs. A runaway takes all of it:"
        )
        reference.remarks.append("\n".join([heading, *first_few(loose, 5, "  and {} more")]))


def _compare_both_ways(assignment: Assignment, trials: list[Trial], pool: Executor) -> None:
    """Marks that plain pytest would not give are a fault. So is a right answer that only it passes."""
    futures = [pool.submit(differences, assignment, t.sample.work, 1, t.by_seed[1]) for t in trials]
    for trial, future in zip(trials, futures, strict=True):
        for difference in future.result():
            if difference.outside.outcome is Outcome.PASSED or trial is trials[0]:
                trial.problems.append(
                    f"{difference}\n  Name this test under `in_sandbox` in assignment.yaml."
                )
            else:
                trial.remarks.append(str(difference))


def _check_hint(assignment: Assignment, trial: Trial) -> None:
    shown = {test.hint for test in plan(assignment) if trial.by_seed[1][test.id].outcome in SHORTFALLS}
    if trial.sample.hint and not any(trial.sample.hint.lower() in hint.lower() for hint in shown):
        trial.problems.append("\n  ".join([f"No hint says {trial.sample.hint!r}. It gets:", *sorted(shown)]))


def _check_loading(trial: Trial) -> None:
    notes = dict.fromkeys(note for result in trial.by_seed[1].values() for note in result.notes)
    trial.problems += [f"{n.text} {n.detail}" for n in notes if n.detail.startswith(_DOES_NOT_LOAD)]


def run_trials(
    assignment: Assignment, samples: list[Sample], seeds: int, runtime: Runtime, pool: Executor
) -> list[Trial]:
    reference, blank = Trial(reference_sample(assignment)), Trial(skeleton_sample(assignment))
    trials = [reference, blank, *map(Trial, samples)]
    planned = with_plan(assignment)
    limits = structs.replace(planned.spec.limits, memory_mb=planned.spec.limits.memory_mb // MEMORY_MARGIN)
    cramped = replace(planned, spec=structs.replace(planned.spec, limits=limits))
    hidden = frozenset(test.id for test in plan(assignment) if test.hidden)

    def job(trial: Trial, seed: int) -> tuple[tuple[Trial, int], Job]:
        """Public tests do not depend on the seed, so they run once."""
        known = {id: r.outcome for id, r in trial.by_seed.get(1, {}).items() if id not in hidden}
        course = cramped if trial is reference else planned
        return (trial, seed), Job(
            course, trial.sample.work, seed, runtime, hidden if seed > 1 else None, known, doubts_tests=False
        )

    for batch in (range(1, 2), range(2, seeds + 1)):
        for (trial, seed), results in run_jobs(pool, [job(t, s) for s in batch for t in trials], WINDOW):
            trial.by_seed[seed] = trial.by_seed.get(1, {}) | {result.id: result for result in results}
    for trial in trials:
        trial.problems += _wrong_marks(assignment, trial)
        _check_hint(assignment, trial)
        lost = [f"{id} {marks}" for id, marks in trial.sample.expect.items()]
        trial.figure = ", ".join(lost) or "full marks"
    blank.figure = f"loads, and gets {sum(assignment.spec.skeleton_earns.values())}"
    _check_margin(assignment, reference)
    reference.figure = f"full marks with half the memory; {reference.figure}"
    _check_loading(blank)
    _remark_on_loose_limits(assignment, reference, trials)
    _compare_both_ways(planned, trials, pool)
    return trials
