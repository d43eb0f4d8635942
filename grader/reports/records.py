"""One student's result for programs to read: result.json and junit.xml. Both are for staff."""

from decimal import Decimal
from fractions import Fraction

import msgspec

from grader import __version__
from grader.course.assignment import Assignment
from grader.gradebook.grades import Evidence, Grade, Mark, QuestionGrade
from grader.judge.results import Outcome, TestInfo, TestResult
from grader.reports.junit import junit_report
from grader.reports.wording import number, shown
from grader.text import printable

GENERATOR = f"Fairmark {__version__}"
_encoder = msgspec.json.Encoder(decimal_format="number")


def _test(test: TestInfo, result: TestResult) -> dict[str, object]:
    about = {
        "id": test.id,
        "title": test.title,
        "ordinal": test.ordinal,
        "hidden": test.hidden,
        "weight": test.weight,
        "in_sandbox": test.in_sandbox,
        "option": test.option,
        "hint": test.hint,
    }
    return {**about, **msgspec.to_builtins(result)}


def _mark(mark: Mark | None, out_of: Fraction | Decimal) -> dict[str, object] | None:
    if mark is None:
        return None
    said = {"comment": mark.comment, "by": mark.by, "at": mark.at, "doubt": mark.doubt}
    if mark.is_adjustment:
        return {"marks": None, "adjustment": number(mark.marks), **said}
    return {"marks": number(mark.marks, out_of), **said}


def _evidence(evidence: Evidence) -> dict[str, object]:
    counts = {"solved": evidence.count(Outcome.PASSED), "not_tried": evidence.count(Outcome.BLOCKED)}
    return {"experiment": evidence.experiment, **counts, "cases": evidence.cases}


def _question(part: QuestionGrade) -> dict[str, object]:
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
            {
                "id": w.item.id,
                "out_of": number(w.item.marks),
                "entered": _mark(w.mark, w.item.marks),
                "absent": w.is_absent,
            }
            for w in part.written
        ],
        "evidence": part.evidence and _evidence(part.evidence),
        "tests": [_test(test, result) for test, result in part.tests],
    }


def result_json(assignment: Assignment, grade: Grade, stamp: str = "") -> bytes:
    late, runtime = grade.lateness, grade.runtime
    document = {
        "generator": GENERATOR,
        "stamp": stamp,
        "assignment": assignment.name,
        "student": grade.student,
        "name": printable(grade.name),
        "status": grade.status,
        "auto_marks": number(grade.auto_marks, grade.auto_out_of),
        "auto_out_of": number(grade.auto_out_of),
        "total": number(grade.total, grade.out_of),
        "out_of": number(grade.out_of),
        "total_is": grade.state,
        "override": _mark(grade.override, grade.out_of),
        "adjustment": grade.adjustment and number(grade.adjustment.marks),
        "partners": grade.partners,
        "late_days": late.late_days,
        "submitted": late.submitted,
        "due": late.due,
        "late_seconds": late.late_by.total_seconds(),
        "penalty_percent": number(late.penalty * 100),
        "work": grade.work,
        "seed": None if grade.seed is None else str(grade.seed),  # too long for JavaScript's numbers
        "runtime": runtime and {"kind": runtime.kind, "python": runtime.python, "packages": runtime.packages},
        "fault": printable(grade.fault),
        "refused": list(map(printable, grade.refused)),
        "notes": list(map(printable, grade.notes)),
        "questions": list(map(_question, grade.questions)),
    }
    return msgspec.json.format(_encoder.encode(document)) + b"\n"


def junit_xml(assignment: Assignment, grade: Grade) -> bytes:
    tests = [pair for part in grade.questions for pair in part.tests]
    if grade.fault and not tests:  # an empty suite would read as a pass
        info = TestInfo("tests", "all", "The tests run", 1, False, "")
        tests = [(info, TestResult(info.id, Outcome.NOT_GRADED, grade.fault))]
    properties = {
        "generator": GENERATOR,
        "student": grade.student,
        "status": grade.status.value,
        "auto_marks": shown(grade.auto_marks, grade.auto_out_of),
        "auto_out_of": shown(grade.auto_out_of),
    }
    return junit_report(assignment.name, tests, properties)
