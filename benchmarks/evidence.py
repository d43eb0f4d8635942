"""Compare the Latin squares' experiment, which gives up early, with the protocol that tries all 56.

    python benchmarks/evidence.py [--seconds 0.25] [--sample NAME] [--data FOLDER] [--sandbox local]

The handout allows 10 s an example, which takes about half an hour; `--seconds` scales both sides down.
It exits 1 unless the experiment is at least 5 times cheaper, with every count within 2.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import msgspec

from grader.course.assignment import Assignment, Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, runtime_for
from grader.judge.results import Outcome
from grader.validate.samples import load_samples

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES, CHEAPER, WITHIN = 56, 5, 2
ROW = "{:<9} {:>12} {:>10} {:>18} {:>16} {:>8}"


def with_experiments(assignment: Assignment, **changes: float) -> Assignment:
    experiments = tuple(msgspec.structs.replace(e, **changes) for e in assignment.spec.experiments)
    return replace(assignment, spec=msgspec.structs.replace(assignment.spec, experiments=experiments))


def measure(job: Job) -> tuple[int, float]:
    """The number of verified solutions, and the CPU time that the solver used."""
    cases = judge(job)
    for case in cases:
        if case.outcome is Outcome.NOT_GRADED:
            sys.exit(case.message)
    return sum(case.outcome is Outcome.PASSED for case in cases), sum(case.cpu_seconds for case in cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=0.25, help="the limit for each example")
    parser.add_argument("--sample", help="one of samples.yaml, in place of the reference")
    parser.add_argument("--data", type=Path, help="a folder with another LatinSquares.txt")
    parser.add_argument("--sandbox", choices=("docker", "local"), default="docker")
    options = parser.parse_args()

    course = Course(ROOT)
    quick = with_experiments(course.assignment("latin-squares"), cpu_seconds=options.seconds)
    if options.data:
        examples = {"data/LatinSquares.txt": (options.data / "LatinSquares.txt").read_bytes()}
        quick = replace(quick, provided=quick.provided | examples)
    full = with_experiments(quick, give_up_after=EXAMPLES)
    works = {None: Work(quick.solution)} | {
        sample.name: sample.work for sample in load_samples(course, quick)
    }
    if options.sample not in works:
        parser.error(f"there is no sample {options.sample!r}")
    runtime = runtime_for(quick, options.sandbox)

    print(ROW.format("question", "full: solved", "CPU s", "experiment: solved", "CPU s", "cheaper"))
    full_cost = quick_cost = gap = 0.0
    for question in (experiment.question for experiment in quick.spec.experiments):
        (solved, cost), (counted, spent) = (
            measure(Job(assignment, works[options.sample], 0, runtime, experiment=question))
            for assignment in (full, quick)
        )
        ratio = f"{cost / max(spent, 0.01):.1f}x"
        print(ROW.format(question, solved, f"{cost:.1f}", counted, f"{spent:.1f}", ratio), flush=True)
        full_cost, quick_cost, gap = full_cost + cost, quick_cost + spent, max(gap, abs(solved - counted))
    saving = full_cost / max(quick_cost, 0.01)
    print(f"At {options.seconds:g} s an example: {saving:.1f} times cheaper, with counts within {gap:g}.")
    return int(saving < CHEAPER or gap > WITHIN)


if __name__ == "__main__":
    sys.exit(main())
