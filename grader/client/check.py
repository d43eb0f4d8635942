"""The pre-check: grading's judge, loader and limits, on the public tests, with the local runner."""

from pathlib import Path

from grader.client import ci, display
from grader.client.code_notices import absent_imports, newer_syntax, other_versions
from grader.client.manifest import read_kit
from grader.client.report import Report
from grader.client.work import file_notices, read_own
from grader.errors import FairmarkError, suggest
from grader.intake.matching import arrange
from grader.intake.missing_answers import answer_notices, missing_answers
from grader.judge.grading import Job, judge, plan
from grader.python.runtime import runtime_for


def precheck(handout: Path, folder: Path, question: str | None = None) -> Report:
    """The handout's tests, on the work in the folder: all of them, or one question's."""
    manifest, assignment = read_kit(handout)
    if question is not None:
        ids = {each.id.lower(): each.id for each in assignment.spec.questions}
        if question.lower() not in ids:
            raise FairmarkError(f"There is no question {question!r}. {suggest(question, ids.values())}")
        question = ids[question.lower()]
    work = read_own(folder, manifest)
    runtime = runtime_for(assignment, "local")
    tests = {test.id: test for test in plan(assignment) if question in (None, test.question)}
    results = judge(Job(assignment, work, 0, runtime, only=frozenset(tests)))
    layout = arrange(assignment, work)
    too_new = list(newer_syntax(layout, manifest.python))
    notices = [
        *too_new,
        *file_notices(manifest, work, layout),
        *(f"{note.text} {note.detail}".strip() for result in results for note in result.notes),
        *absent_imports(assignment, layout),
        *answer_notices(missing_answers(assignment.spec, work, question)),
        *other_versions(manifest, runtime),
    ]
    return Report(
        manifest,
        assignment.spec,
        question,
        [(tests[result.id], result) for result in results],
        notices=list(dict.fromkeys(notices)),
        files=frozenset(work.files),
        lacks_code=bool(layout.missing),
        has_newer_syntax=bool(too_new),
    )


def check(
    handout: Path,
    folder: Path,
    question: str | None = None,
    junit: Path | None = None,
    classroom50: Path | None = None,
) -> int:
    """Run the handout's public tests on the work in a folder. Returns the exit code."""
    report = precheck(handout, folder, question)
    print(ci.inert(display.text(report)))
    if ci.on_github():
        ci.publish_to_github(report)
    if junit:
        ci.write_junit(report, junit)
    if classroom50:
        ci.write_classroom50(report, classroom50)
    return report.exit_code
