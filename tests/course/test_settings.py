"""course.yaml and assignment.yaml as people type them."""

from decimal import Decimal

import pytest

from grader.course.course_spec import CourseSpec
from grader.course.reading import MAX_BYTES, read_settings
from grader.course.spec import AssignmentSpec
from grader.errors import FairmarkError

CLEAN = """\
title: Carrés latins
files: [toy.py]
limits: {cpu_seconds: 2.5}
policy:
  attempt: best
questions:
  - id: q1
    marks: 12.5
    bonus: true
"""


@pytest.fixture
def read(tmp_path):
    def read(text, kind=AssignmentSpec, encoding="utf-8"):
        (tmp_path / "settings.yaml").write_bytes(text.encode(encoding))
        return read_settings(tmp_path / "settings.yaml", kind)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding(read, encoding):
    assert read(CLEAN, encoding=encoding).title == "Carrés latins"


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n\r\n"),
        (" ", "\xa0"),
        ("cpu_seconds", "CPU seconds"),
        ("best", "Best"),
        ("[toy.py]", "toy.py"),
        ("true", "Yes"),
        ("12.5", "'12.50'"),
        ("policy:", "packages:\npolicy:"),
    ],
)
def test_other_ways_to_type_the_same(read, clean, typed):
    assert read(CLEAN.replace(clean, typed)) == read(CLEAN)


def test_words_stay_words_and_marks_stay_exact(read):
    [question] = read(CLEAN.replace("q1", "no\n    title: 1.10").replace("12.5", "0.1")).questions
    assert (question.id, question.title, question.marks) == ("no", "1.10", Decimal("0.1"))


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        ("marks", "mraks", "line 8: .*Did you mean 'marks'"),
        ("12.5", "12,5", "line 8: .*a point for decimals"),
        ("12.5", "-1", "line 7: .*0 or more"),
        ("12.5", "", "line 8: .*no value"),
        ("bonus: true", "marks: 3", "line 9: .*given twice"),
        ("true", "maybe", "line 9: .*true or false"),
        ("title: Carrés latins\n", "", "'title' is missing"),
        ("Carrés latins", "Lab 1: squares", "line 1: .*quotes around text"),
        ("  attempt", "\tattempt", "line 5: .*not tabs"),
        ("attempt: best", "due: 01/02/2026", "does not settle"),
        ("title", "```yaml\ntitle", "line 1: .*Remove any ```"),
        ("questions:", "questions:\n  - id: Q1", "'q1' appears 2 times"),
    ],
)
def test_a_mistake_is_named(read, clean, typed, message):
    with pytest.raises(FairmarkError, match=message):
        read(CLEAN.replace(clean, typed))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "is empty"),
        ("title: T\ntimezone: europe/madrid", "Europe/Madrid"),
        ("title: &a [*a]", "nested more than"),
        ("title: T\n" + "#" * MAX_BYTES, "larger than"),
    ],
    ids=["empty", "zone", "endless", "huge"],
)
def test_a_course_file_that_cannot_be_used(read, text, message):
    with pytest.raises(FairmarkError, match=message):
        read(text, CourseSpec)
