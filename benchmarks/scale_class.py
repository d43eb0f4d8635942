"""The invented class that scale.py times. `make SIZE COPIES`, `intake` and `judge` use the current folder.

Each student hands in four programs of their own, 8 KB in all, and four written answers. There are 60 tests.
No code is run: `judge` stores invented results as a run would, and a fifth of them are failures with output.
A second assignment, `double`, is one line of code that is really run. Each distinct answer to it is handed in
COPIES times. `edit` changes its hidden test.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from grader.commands.options import open_record
from grader.files import digest, write_folder
from grader.gradebook.database import set_up
from grader.judge.results import Figure, Outcome, TestResult
from grader.tables import csv_bytes

QUESTIONS = ("q1", "q2", "q3", "q4")
ACTOR = ("benchmark", "invented")
TEST = '''
@pytest.mark.question("{q}")
@pytest.mark.hint("Check the columns too.")
def test_{q}_{size}(student):
    """Solves a square of order {size}."""
    assert student.load("{q}").solve({size}) == {size}
'''
DOUBLE = """import pytest

@pytest.mark.question("q1")
def {name}(student):
    assert student.load("double").double({n}) == 2 * {n}
"""
SMALL = {
    "reference/double/assignment.yaml": "title: Double\nfiles: [double.py]\nquestions: [{id: q1, marks: 2}]\n"
    "experiments: [{question: q1, title: A huge number}]\n",
    "reference/double/double.py": "def double(n):\n    return 2 * n\n",
    "reference/double/test_public.py": DOUBLE.format(name="test_small", n=1),
    "tests_hidden/double/test_double.py": DOUBLE.format(name="test_large", n=1000),
    "tests_hidden/double/experiment.py": DOUBLE.format(name="test_huge", n=10**9),
}
MOODLE = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade),Feedback comments"
)


def course() -> dict[str, str]:
    written = "written: [{id: why, title: Explains why, marks: 5}]"
    spec = f"title: Squares\nfiles: [{', '.join(f'{q}.py' for q in QUESTIONS)}]\n"
    spec += "policy: {due: 2026-12-04 23:59, penalty_percent: 10}\nquestions:\n"
    spec += "".join(f"  - {{id: {q}, marks: 6, answers: [{q}.txt], {written}}}\n" for q in QUESTIONS)
    solution = "def solve(size):\n    # BEGIN SOLUTION\n    return size\n    # END SOLUTION\n"
    files = {f"reference/squares/{q}.py": solution for q in QUESTIONS}
    cases = {"reference/squares/test_public.py": range(5), "tests_hidden/squares/test_all.py": range(5, 15)}
    for path, sizes in cases.items():
        files[path] = "import pytest\n" + "".join(TEST.format(q=q, size=n) for q in QUESTIONS for n in sizes)
    return files | {"course.yaml": "title: Scale\ntimezone: UTC\n", "reference/squares/assignment.yaml": spec}


def program(rng: random.Random) -> Iterator[str]:
    def name() -> str:
        return rng.choice(("row", "column", "square", "state", "value", "domain", "cell", "size"))

    def term() -> str:
        shapes = (
            "{}[{}]",
            "len({}) - {}",
            "{}.get({})",
            "{} + 1 in {}",
            "set({}) | {}",
            "{} == {}",
            "{}",
            "[{}]",
        )
        return rng.choice(shapes).format(name(), name())

    for number in range(6):
        yield f'def step_{number}({name()}, grid):\n    """Works out the next {name()}."""\n'
        for _ in range(3):
            yield f"    # Look at each {name()} in turn.\n" * (rng.random() < 0.4)
            yield rng.choice((f"    for {name()} in {term()}:\n", f"    if {term()} and {term()}:\n"))
            yield f"        {name()} = {term()}\n"
        yield f"    return {term()}\n\n\n"


def make(size: int, copies: int = 1) -> None:
    write_folder(Path(), {path: text.encode() for path, text in course().items()})
    people = [(1000 + n, f"Student {n}", f"s{n}@example.org") for n in range(size)]
    answers = {
        f"doubles/s{n}/double.py": f"def double(n):\n    return n + n  # {n // copies}\n"
        for n, _, _ in people
    }
    write_folder(Path(), {path: text.encode() for path, text in (SMALL | answers).items()})
    with ZipFile("download.zip", "w", ZIP_DEFLATED, compresslevel=1) as download:
        for number, name, _ in people:
            rng, folder = random.Random(number), f"{name}_{number}_assignsubmission_file"
            for q in QUESTIONS:
                download.writestr(f"{folder}/{q}.py", "".join(program(rng)))
                download.writestr(
                    f"{folder}/{q}.txt", f"My code solved {rng.randrange(57)} of {number}. " * 30
                )
    tables: dict[str, list[tuple[object, ...]]] = {
        "roster.csv": [("id", "name", "email"), *((f"s{n}", name, email) for n, name, email in people)],
        "marks.csv": [
            ("student", "part", "mark", "comment"),
            *(
                (f"s{n}", f"{q}.why", n % 6, "Say how you measured it.")
                for n, _, _ in people
                for q in QUESTIONS
            ),
        ],
        "moodle.csv": [
            tuple(MOODLE.split(",")),
            *((f"Participant {n}", name, email, "Submitted", "", 44, "-", "") for n, name, email in people),
        ],
        "canvas.csv": [
            ("Student", "ID", "SIS Login ID", "Section", "Squares (1)"),
            ("Points Possible", "", "", "", 44),
            *((name, n, email, "A", "") for n, name, email in people),
        ],
    }
    write_folder(Path(), {name: csv_bytes(rows) for name, rows in tables.items()})


def intake() -> None:
    """What `grade` does before it runs any code."""
    from grader.gradebook.audit_log import Actor
    from grader.gradebook.downloads import take_download

    take_download(open_record(Path(), "squares"), Path("download.zip"), Actor(*ACTOR))


def judge() -> None:
    from django.db import transaction

    from grader.gradebook.audit_log import Actor
    from grader.workers.runs import Grading, Run
    from grader.workers.workers import Workers

    record = open_record(Path(), "squares")
    run, rng = Run.start(record, Workers("local"), Actor(*ACTOR)), random.Random(0)
    drawn = (Figure("Your square", (tuple("12345"),) * 5, ((1, 2),)),)

    def result(test: str, fails: bool) -> TestResult:
        call = f"solve({rng.random()})"
        if fails:
            return TestResult(
                test, Outcome.FAILED, f"assert {call} == 3", "", (call,), "trying\n" * 20, drawn
            )
        return TestResult(test, Outcome.PASSED, cpu_seconds=rng.random())

    keys = {test.id: digest(test.id) for test in record.plan}
    with transaction.atomic():
        for attempt in run.pending():
            rates = {q: rng.choice((0, 0, 0, 0.1, 0.9)) for q in QUESTIONS}
            results = [result(test.id, rng.random() < rates[test.question]) for test in record.plan]
            run.save(Grading(attempt, keys, {}, None), results)


if __name__ == "__main__":
    set_up()
    match sys.argv[1:]:
        case ["make", size, copies]:
            make(int(size), int(copies))
        case ["intake"]:
            intake()
        case ["judge"]:
            judge()
        case ["edit"]:
            Path("tests_hidden/double/test_double.py").write_text(DOUBLE.format(name="test_large", n=1001))
