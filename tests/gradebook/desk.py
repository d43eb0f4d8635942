"""The commands, called in this process, which is far cheaper than starting one for each."""

import csv
import sys
from pathlib import Path

import pytest

from grader.commands import main
from grader.course.assignment import Course
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades
from tests.support import write

SPEC = """
    title: Toy
    files: [toy.py]
    limits: {cpu_seconds: 1, memory_mb: 128}
    policy: {due: 2026-12-04 17:00, penalty_percent: 10, grace_minutes: 5}
    questions:
      - {id: q1, title: The checker, marks: 20}
    """
WRITTEN = """  - id: q2
    answers: [q2.txt]
    written:
      - {id: cost, title: Derives the cost, marks: 4}
      - {id: style, title: Reads well, marks: 1}
"""
YAML, HIDDEN = "reference/toy/assignment.yaml", "tests_hidden/toy/test_toy.py"


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, **dialect):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Desk:
    def __init__(self, course, monkeypatch, capfd):
        self.course, self.monkeypatch, self.capfd = write(course, {YAML: SPEC}), monkeypatch, capfd

    def __call__(self, *arguments, code=0):
        """What the command printed, once it has exited with this code."""
        self.monkeypatch.setattr(
            sys, "argv", ["fairmark", *map(str, arguments), "--course", str(self.course)]
        )
        with pytest.raises(SystemExit) as stop:
            main()
        said = "".join(self.capfd.readouterr())
        assert stop.value.code == code, said
        return said

    def grade(self, files=(), *options, path="class", code=0):
        write(path, dict(files))
        return self("grade", "toy", path, "--out", "out", "--sandbox", "local", "-j", 1, *options, code=code)

    def regrade(self, *options, code=0):
        return self("regrade", "toy", "--out", "out", "--sandbox", "local", "-j", 1, *options, code=code)

    def edit(self, path, old, new):
        edit(self.course / path, old, new)

    def add_written(self):
        with (self.course / YAML).open("a") as file:
            file.write(WRITTEN)

    @property
    def record(self):
        return AssignmentRecord.open(Course(self.course), "toy")

    @property
    def totals(self):
        return {standing.student: standing.total for standing in compute_grades(self.record, detail=False)}

    @property
    def reported(self):
        return {row["student"]: (row["status"], row["total"]) for row in read_csv(Path("out/marks.csv"))}
