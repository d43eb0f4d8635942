"""Every later release must open the gradebooks that earlier ones wrote."""

import sqlite3
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import msgspec
import pytest
from django.core.management import call_command
from django.db import connection

from grader.gradebook import models
from grader.gradebook.attempts import read_results
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.downloads import unassigned
from grader.judge.results import TestResult

pytestmark = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
GRADEBOOK = Path("home/gradebook.sqlite3")


def restore(script):
    GRADEBOOK.unlink()
    with closing(sqlite3.connect(GRADEBOOK)) as database:
        database.executescript(script)


@pytest.fixture
def first_format(desk):
    desk.add_written()
    return Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8")


def test_opens_the_first_format(desk, first_format):
    restore(first_format)
    ann = compute_grade(desk.record, "ann@example.org")
    assert (ann.student, ann.name, ann.lms_ids["moodle"]) == ("alee", "Ann Lee", "7")
    assert (ann.seed, ann.runtime.kind) == (6376608208204845928, "docker")
    assert ann.read().files["toy.py"].startswith(b"def is_latin")
    assert sorted(result.outcome for _, result in read_results(desk.record, ann.attempt)) == [
        "failed",
        *["passed"] * 3,
    ]
    assert [(w.marks, w.mark.comment) for w in ann.questions[1].written] == [(3.5, "Très bien"), (1, "")]
    assert (
        msgspec.json.decode(models.Measurement.objects.get().cases, type=list[TestResult])[0].outcome
        == "passed"
    )
    assert "stray.pdf" in unassigned(desk.record)[0]
    totals = {"alee": Fraction("19.5") * Fraction("0.9"), "bkim": 12}
    assert desk.totals == totals
    assert "No marks moved." in desk.regrade()
    assert desk.totals == totals
    assert "Prof | ill" in desk("log", "toy", "alee")


def test_refuses_a_later_format(desk, first_format):
    restore(
        first_format + "INSERT INTO django_migrations VALUES (999, 'gradebook', '9999_later', '2030-01-01');"
    )
    assert "newer Fairmark" in desk("log", "toy", code=2)


def test_a_damaged_file_is_reported_and_left_alone(desk):
    GRADEBOOK.write_bytes(b"not a database" * 100)
    assert "cannot be opened" in desk("log", "toy", code=2)
    assert GRADEBOOK.read_bytes() == b"not a database" * 100


def test_damage_that_shows_only_on_reading_is_reported(desk, first_format):
    restore(first_format)
    with closing(sqlite3.connect(GRADEBOOK)) as database:
        query = (
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'gradebook_attempt'"
        )
        page, size = database.execute(query).fetchone()
    with GRADEBOOK.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    assert "malformed" in desk("reports", "toy", "--out", "out", code=2)


def test_every_change_to_the_models_has_its_migration(desk, capfd):
    assert desk.totals == {}
    call_command("makemigrations", check=True)
    assert "No changes detected" in capfd.readouterr().out


def layout():
    """Each table's columns and constraints, whatever their order and their names."""
    found = {}
    with connection.cursor() as cursor:
        look = connection.introspection
        for table in look.table_names():
            columns = {(c.name, c.type_code, c.null_ok) for c in look.get_table_description(cursor, table)}
            constraints = look.get_constraints(cursor, table).values()
            found[table] = columns, sorted(str(sorted(each.items())) for each in constraints)
    return found


def test_a_new_gradebook_has_the_tables_that_the_migrations_make(desk, first_format):
    assert desk.totals == {}
    new = layout()
    connection.close()
    restore(first_format)
    assert desk.totals
    assert layout() == new
