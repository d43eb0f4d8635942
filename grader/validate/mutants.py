"""Small faulty edits inside the reference's solution regions, made with Cosmic Ray's operators."""

import ast
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from grader.course.assignment import Assignment, Course
from grader.course.markers import spans
from grader.course.reading import read_settings
from grader.course.settings import Settings
from grader.course.test_files import is_test_file
from grader.errors import FairmarkError
from grader.intake.file_names import is_python
from grader.intake.submission import Work
from grader.judge.grading import Job, with_plan
from grader.judge.results import Outcome
from grader.python.runtime import Runtime
from grader.validate.editing import code_of, with_code
from grader.validate.trials import WINDOW
from grader.workers.pool import run_jobs

TARGET = 0.95

# Slips that people make. Others, such as + to <<, mostly crash, and so would flatter the tests.
_ARITHMETIC = (
    "Add_Sub Sub_Add Mul_Add Div_Mul FloorDiv_Mul Mod_FloorDiv Pow_Mul BitOr_BitAnd BitAnd_BitOr BitXor_BitOr"
)
_COMPARISONS = "Eq_NotEq NotEq_Eq Lt_LtE Lt_Gt LtE_Lt LtE_GtE Gt_GtE Gt_Lt GtE_Gt GtE_LtE Is_IsNot IsNot_Is"
OPERATORS = (
    *(f"ReplaceBinaryOperator_{pair}" for pair in _ARITHMETIC.split()),
    *(f"ReplaceComparisonOperator_{pair}" for pair in _COMPARISONS.split()),
    *(f"ReplaceUnaryOperator_Delete_{name}" for name in ("USub", "Invert", "Not")),
    *("ReplaceTrueWithFalse", "ReplaceFalseWithTrue", "ReplaceAndWithOr", "ReplaceOrWithAnd", "AddNot"),
    *("ReplaceBreakWithContinue", "ReplaceContinueWithBreak", "NumberReplacer", "ZeroIterationForLoop"),
)


class Mutant(NamedTuple):
    file: str
    line: int  # in a notebook, within its cell
    old: str
    new: str
    data: bytes

    def diff(self) -> str:
        return f"{self.file}, line {self.line}\n- {self.old}\n+ {self.new}"


class Excuse(Settings, frozen=True):
    """A mutant that changes no required behaviour."""

    file: str
    old: str
    new: str
    reason: str


@dataclass
class MutantScore:
    caught: int = 0
    excused: int = 0
    survivors: list[Mutant] = field(default_factory=list)
    stale: list[Excuse] = field(default_factory=list)  # they match no survivor

    @property
    def rate(self) -> float:
        return self.caught / (self.caught + len(self.survivors)) if self.survivors else 1.0


def _key(edit: Mutant | Excuse) -> tuple[str, str, str]:
    return edit.file, "".join(edit.old.split()), "".join(edit.new.split())


def _meaning(text: str) -> str:
    """The same for two texts that differ only in layout or annotations; empty if it is not Python."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return ""
    for node in ast.walk(tree):
        vars(node).update({name: None for name in ("annotation", "returns") if name in node._fields})
    return ast.dump(tree)


def _edits(text: str) -> Iterator[str]:
    try:
        from cosmic_ray.mutating import mutate_code
        from cosmic_ray.plugins import get_operator
    except ImportError:
        raise FairmarkError("Mutants need an extra: pip install cosmic-ray") from None
    for name in OPERATORS:
        operator = get_operator(f"core/{name}")()
        for occurrence in count():
            if (edited := mutate_code(text, operator, occurrence)) is None:
                break
            yield edited


def _first_change(before: list[str], after: list[str]) -> tuple[int, str, str]:
    """The line's number, or 0 if none differs, and its two texts."""
    for number, (old, new) in enumerate(zip(before, after, strict=False), 1):
        if old != new:
            return number, old, new
    return 0, "", ""


def mutants(assignment: Assignment) -> Iterator[Mutant]:
    for file in assignment.spec.files:
        if not is_python(file) or is_test_file(file):
            continue
        texts = code_of(file, assignment.solution[file])
        for index, text in enumerate(texts):
            lines, seen = text.split("\n"), {_meaning(text), ""}
            inside = {number for begin, end in spans(lines, file) for number in range(begin, end)}
            for edited in _edits(text) if inside else ():
                number, old, new = _first_change(lines, edited.split("\n"))
                if number in inside and (meaning := _meaning(edited)) not in seen:
                    seen.add(meaning)
                    data = with_code(file, [*texts[:index], edited, *texts[index + 1 :]])
                    yield Mutant(file, number, old.strip(), new.strip(), data)


def run_mutants(
    course: Course,
    assignment: Assignment,
    found: list[Mutant],
    runtime: Runtime,
    pool: Executor,
    tick: Callable[[Mutant], None],
) -> MutantScore:
    """A mutant is caught when it does not pass a test that the reference passes."""
    path = course.root / "tests_hidden" / assignment.name / "mutants.yaml"
    listed = read_settings(path, list[Excuse]) if path.exists() else []
    excuses = {_key(excuse): excuse for excuse in listed}
    planned = with_plan(assignment)
    [(_, baseline)] = run_jobs(
        pool, [(None, Job(planned, Work(assignment.solution), 1, runtime, doubts_tests=False))], 1
    )
    passed = frozenset(result.id for result in baseline if result.outcome is Outcome.PASSED)
    works = ((mutant, Work(assignment.solution | {mutant.file: mutant.data})) for mutant in found)
    jobs = ((mutant, Job(planned, work, 1, runtime, passed, fail_fast=True)) for mutant, work in works)
    score, used = MutantScore(), set()
    for mutant, results in run_jobs(pool, jobs, WINDOW):
        tick(mutant)
        if results and results[-1].outcome is Outcome.NOT_GRADED:
            raise FairmarkError(f"A mutant could not be graded.\n{mutant.diff()}\n{results[-1].message}")
        if any(result.outcome is not Outcome.PASSED for result in results):
            score.caught += 1
        elif _key(mutant) in excuses:
            score.excused += 1
            used.add(_key(mutant))
        else:
            score.survivors.append(mutant)
    score.survivors.sort()
    score.stale = [excuse for key, excuse in excuses.items() if key not in used]
    return score
