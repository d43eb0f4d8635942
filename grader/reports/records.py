"""One student's result for programs to read: result.json and junit.xml. Both are for staff."""

from decimal import Decimal
from fractions import Fraction

import msgspec

from grader import __version__
from grader.course.assignment import Assignment
from grader.gradebook.standing import Evidence, Mark, QuestionStanding, Standing
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.reports.junit import junit_report
from grader.reports.wording import number, shown, state
from grader.text import printable

GENERATOR = f"Fairmark {__version__}"
_encoder = msgspec.json.Encoder(decimal_format="number")


def _test(test: TestInfo, result: TestResult) -> dict[str, object]:
    about = {"title": test.title, "ordinal": test.ordinal, "hidden": test.hidden, "weight": test.weight}
    return {"id": test.id, **about, "option": test.option, "hint": test.hint, **msgspec.to_builtins(result)}


def _mark(mark: Mark | None, out_of: Fraction | Decimal) -> dict[str, object] | None:
    if mark is None:
        return None
    said = {"comment": mark.comment, "by": mark.by, "at": mark.at, "doubt": mark.doubt}
    return {"marks": number(mark.marks, out_of), **said}


def _evidence(evidence: Evidence) -> dict[str, object]:
    counts = {"solved": evidence.count(Outcome.PASSED), "not_tried": evidence.count(Outcome.BLOCKED)}
    return {"experiment": evidence.experiment, **counts, "cases": evidence.cases}


def _question(part: QuestionStanding) -> dict[str, object]:
    question = part.question
    return {
        "id": question.id,
        "title": question.title,
        "bonus": question.bonus,
        "status": part.status,
        "auto_marks": number(part.auto_marks, question.marks),
        "auto_out_of": number(question.marks),
        "marks": number(part.marks, part.out_of),
        "out_of": number(part.out_of),
        "entered": _mark(part.entered, question.marks),
        "written": [
            {"id": w.item.id, "out_of": number(w.item.marks), "entered": _mark(w.mark, w.item.marks)}
            for w in part.written
        ],
        "evidence": part.evidence and _evidence(part.evidence),
        "tests": [_test(test, result) for test, result in part.tests],
    }


def result_json(assignment: Assignment, standing: Standing, stamp: str = "") -> bytes:
    late, runtime = standing.lateness, standing.runtime
    record = {
        "generator": GENERATOR,
        "stamp": stamp,
        "assignment": assignment.name,
        "student": standing.student,
        "name": printable(standing.name),
        "status": standing.status,
        "auto_marks": number(standing.auto_marks, standing.auto_out_of),
        "auto_out_of": number(standing.auto_out_of),
        "total": number(standing.total, standing.out_of),
        "out_of": number(standing.out_of),
        "total_is": state(standing),
        "override": _mark(standing.override, standing.out_of),
        "submitted": late.submitted,
        "due": late.due,
        "late_seconds": late.late_by.total_seconds(),
        "penalty_percent": number(late.penalty * 100),
        "work": standing.work,
        "seed": None if standing.seed is None else str(standing.seed),  # too long for JavaScript's numbers
        "runtime": runtime and {"kind": runtime.kind, "python": runtime.python, "packages": runtime.packages},
        "fault": printable(standing.fault),
        "refused": list(map(printable, standing.refused)),
        "notes": list(map(printable, standing.notes)),
        "questions": list(map(_question, standing.questions)),
    }
    return msgspec.json.format(_encoder.encode(record)) + b"\n"


def junit_xml(assignment: Assignment, standing: Standing) -> bytes:
    tests = [pair for part in standing.questions for pair in part.tests]
    if not tests:  # an empty suite would read as a pass
        info = TestInfo("tests", "all", "The tests run", 1, False, "")
        tests = [(info, TestResult(info.id, Outcome.NOT_GRADED, standing.fault))] if standing.fault else []
    properties = {
        "generator": GENERATOR,
        "student": standing.student,
        "status": standing.status.value,
        "auto_marks": shown(standing.auto_marks, standing.auto_out_of),
        "auto_out_of": shown(standing.auto_out_of),
    }
    return junit_report(assignment.name, tests, properties)
