"""Invented standings, made without a sandbox or a gradebook."""

import csv
import re
from decimal import Decimal
from html import unescape
from io import StringIO

from grader.course.assignment import Assignment
from grader.course.question import Question, RubricItem
from grader.course.spec import AssignmentSpec, Experiment
from grader.gradebook.grades import Grade, Mark, QuestionGrade, Written
from grader.intake.submission import Work
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.judge.scoring import score

CODE = Question("q1", "The checker", Decimal(20))
ESSAY = Question(
    "q2", "The cost", written=(RubricItem("why", "Explains why", Decimal(5)),), answers=("q2.txt",)
)
BONUS = Question("extra", "In place", Decimal(2), bonus=True)
EXPERIMENT = Experiment("q2", "The six squares")
SOLUTION = b"def is_latin(rows):\n    # BEGIN SOLUTION\n    return True\n    # END SOLUTION\n"


def assignment(*questions, solution=SOLUTION, provided=None):
    spec = AssignmentSpec("Toy", ("toy.py",), questions or (CODE,))
    return Assignment("toy", spec, provided or {}, {}, solution={"toy.py": solution})


def pair(outcome="passed", ordinal=1, hidden=False, question="q1", hint="Look at the columns.", **texts):
    name = f"test_toy.py::test_{question}[case-{ordinal}]"
    info = TestInfo(name, question, "Accepts a Latin square.", ordinal, hidden, "", hint=hint)
    return info, TestResult(name, Outcome(outcome), **texts)


def part(*tests, question=CODE, **more):
    """Each test is an outcome or a pair."""
    pairs = tuple(
        pair(t, n, question=question.id) if isinstance(t, str) else t for n, t in enumerate(tests, 1)
    )
    marks, status = score(question, [test for test, _ in pairs], {r.id: r.outcome for _, r in pairs})
    return QuestionGrade(question, marks, status, pairs, **more)


def essay(mark: Mark | None = None, **more):
    return part(question=ESSAY, written=(Written(ESSAY.written[0], mark),), **more)


def student(id="ann", *parts, name=None, files=None, **more):
    return Grade(id, name or id.title(), parts or (part("passed"),), read=lambda: Work(files or {}), **more)


def text_of(page: bytes) -> str:
    """What a reader sees."""
    markup = re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page.decode())
    return " ".join(unescape(markup).split()).replace(" ,", ",")


def rows_of(table: bytes) -> list[list[str]]:
    return list(csv.reader(StringIO(table.decode("utf-8-sig"), newline="")))
