"""An endless loop in one function is waited for once, and costs only the marks that rest on it."""

import pytest

from grader.course.assignment import Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.results import Outcome
from grader.judge.scoring import score
from tests.support import ROOT


@pytest.mark.parametrize(
    ("name", "line", "timeouts", "untouched"),
    [
        ("u2-bridge", "self.walkers, self.deadline = walkers, deadline", 1, {"warmup"}),
        ("u2-bridge", "enqueue = orderingFn or BFS", 1, {"warmup", "state", "extra"}),
        ("n-queens", "var = select(csp, assignment)", 1, {"constraints", "csp"}),
        ("n-queens", "self.size = N", 0, {"constraints"}),
        ("latin-squares", "columns = zip(*state, strict=True)", 0, {"q2", "q3", "q4", "ac3"}),
    ],
)
def test_one_loop_is_one_wait(name, line, timeouts, untouched):
    assignment = Course(ROOT).assignment(name)
    file = assignment.spec.files[0]
    looping = assignment.solution[file].replace(line.encode(), b"while True: pass")
    work = Work(assignment.solution | {file: looping})
    results = judge(Job(assignment, work, 0, runtime_for(assignment, "local"), doubts_tests=False))
    outcomes = {result.id: result.outcome for result in results}
    marked = [question for question in assignment.spec.questions if question.marks]
    assert list(outcomes.values()).count(Outcome.TIMEOUT) == timeouts
    assert {q.id for q in marked if score(q, plan(assignment), outcomes).marks == q.marks} == untouched
