"""Marks for a test file that students write: it must pass the reference, and catch wrong samples.

docs/student-tests.md describes it for authors. student_tests_runner.py is the side in the sandbox.
"""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from grader.course.assignment import Assignment
from grader.course.test_files import is_test_file
from grader.intake.sources import source_text

RUNNER = Path(__file__).with_name("student_tests_runner.py")
# For each wrong sample, the tests run this often on it and on the reference, in a secret order.
REPEATS = 3
START_SECONDS = 2  # for each trial's imports, which are not the student's
GATE = "test_passes_right_code"

Sources = dict[str, str]  # by path


@dataclass(frozen=True)
class WrongSample:
    """The reference with one piece of text changed.

    Once marks are published, students see the title and the hint, and never the code.

        WrongSample("Catches an even count gone wrong", old="if is_odd else", new="if True else")
    """

    title: str
    old: str
    new: str
    hint: str = ""
    weight: float = 1


def student_tests(test_file: str, *samples: WrongSample, question: str, cpu_seconds: float = 2) -> type:
    """Hidden tests of the student's test file. Give the result a name that starts with `Test`.

    `cpu_seconds` is for one run of the whole file.

        rounds = WrongSample("Catches rounding down", old=" / ", new=" // ")
        TestTheirTests = student_tests("test_mean.py", rounds, question="q2")
    """
    if not samples:
        raise ValueError("student_tests needs at least one WrongSample, as only catching one earns marks")

    @pytest.mark.question(question, weight=0)
    @pytest.mark.hint("Test only what the handout promises. One test that fails on right code fails this.")
    def passes_right_code(self: object, student: Any) -> None:
        """Your tests pass on right code."""
        ((ending, why),) = _trials(student, test_file, [_reference(student)], samples, cpu_seconds)
        causes = {
            "failed": f"{test_file} fails on the reference. {why}",
            "no tests": f"{test_file} has no test that runs. A test's name starts with test_.",
            "too slow": f"{test_file} takes more than {cpu_seconds:g} s on the reference.",
        }
        if ending != "passed":
            pytest.fail(causes[ending])

    def catches(sample: WrongSample) -> object:
        @pytest.mark.question(question, weight=sample.weight)
        @pytest.mark.needs(GATE)
        def test(self: object, student: Any, rng: random.Random) -> None:
            right = _reference(student)
            versions = [right, _edited(right, sample, student.assignment)] * REPEATS
            rng.shuffle(versions)
            trials = _trials(student, test_file, versions, samples, cpu_seconds)
            passes = [
                (each is right, ending == "passed")
                for each, (ending, _) in zip(versions, trials, strict=True)
            ]
            if all(has_passed for _, has_passed in passes):
                pytest.fail(f"Every test in {test_file} passes on this wrong sample.")
            if any(is_right != has_passed for is_right, has_passed in passes):
                student.review(f"{test_file} gives different results on the same code from run to run.")

        test.__doc__ = sample.title
        pytest.mark.hint(sample.hint)(test)
        return test

    tests: dict[str, Any] = {GATE: passes_right_code}
    tests |= {f"test_catches_{number}": catches(sample) for number, sample in enumerate(samples, 1)}
    limits = pytest.mark.limits(cpu_seconds=2 * REPEATS * (cpu_seconds + START_SECONDS))
    return type("TestStudentTests", (), {**tests, "pytestmark": [limits]})


def _reference(student: Any) -> Sources:
    """Its Python files and the provided ones, less its own tests."""
    if not student.test.hidden:
        raise ValueError("student_tests belongs in tests_hidden/, as it holds the wrong samples")
    files = student.assignment.provided | student.assignment.solution
    return {
        path: source_text(data)
        for path, data in files.items()
        if path.endswith(".py") and not is_test_file(path)
    }


def _place_of(sample: WrongSample, right: Sources, assignment: Assignment) -> str:
    """The one file of the reference that the sample changes."""
    counts = {path: text.count(sample.old) for path, text in right.items() if path in assignment.solution}
    if sum(counts.values()) != 1:
        raise ValueError(
            f"{sample.old!r} must be in the reference once, and is there {sum(counts.values())} times"
        )
    return max(counts, key=counts.__getitem__)


def _edited(right: Sources, sample: WrongSample, assignment: Assignment) -> Sources:
    path = _place_of(sample, right, assignment)
    return right | {path: right[path].replace(sample.old, sample.new)}


def _trials(
    student: Any, test_file: str, versions: list[Sources], samples: tuple[WrongSample, ...], seconds: float
) -> list[tuple[str, str]]:
    """How the student's tests ended on each version, and why."""
    assignment, right = student.assignment, _reference(student)
    paths = {_place_of(sample, right, assignment) for sample in samples} | (
        right.keys() & assignment.spec.files
    )
    modules = [path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in sorted(paths)]
    job = json.dumps({"versions": versions, "modules": modules, "seconds": seconds})
    done = student.run(["python", "-P", "-c", RUNNER.read_text("utf-8"), test_file], input=job)
    try:
        trials = [(str(ending), str(why)) for ending, why in map(json.loads, done.stdout.splitlines())]
    except (ValueError, TypeError):
        trials = []
    if len(trials) != len(versions):
        student.review(f"The run of {test_file} was disturbed. {done.stderr[-500:]}")
    for ending, why in trials:
        if ending == "cannot import":
            raise ValueError(f"The reference, or a wrong sample of it, cannot be imported: {why}")
        if ending == "looked inside":
            student.review(
                f"{test_file} looks at the code itself, or starts another program. It should call it."
            )
    return trials
