"""What a student may know of a test. Every format for students is made from this."""

from msgspec.structs import replace

from grader.judge.results import Note, Outcome, TestInfo, TestResult


def student_view(test: TestInfo, result: TestResult) -> tuple[TestInfo, TestResult]:
    """Of a hidden test: title, ordinal, outcome and hint, and what the loader did before any test began.

    Even the time and memory that it took are left out, as code could spell its input with them.
    """
    if result.outcome is Outcome.NOT_GRADED:  # our fault's text can quote hidden tests or the reference
        result = TestResult(result.id, result.outcome)
    if not test.hidden:
        return replace(test, digest=""), replace(result, remarks=())
    name = f"{test.question}.{test.ordinal}"
    shown = TestInfo(
        id=name,
        question=test.question,
        title=test.title,
        ordinal=test.ordinal,
        hidden=True,
        digest="",
        weight=test.weight,  # this and the option are what its marks are worked out from
        option=test.option,
        hint=test.hint,
    )
    notes = tuple(Note(note.text) for note in result.notes)
    return shown, TestResult(name, result.outcome, notes=notes, hint_applies=result.hint_applies)
