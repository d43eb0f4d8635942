"""The invented term that scale.py times: 12 assignments, with groups, sections, late days and weights.

    python benchmarks/scale_course.py make SIZE     # in the folder term/
    python benchmarks/scale_course.py totals        # prints how long the course's gradebook takes to derive

No code is run. Each assignment has 20 tests in two questions, and every third one also has a written part.
A third of the class hands in twice, and a tenth is late.
"""

import random
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from grader.course.assignment import Course
from grader.files import digest, write_folder
from grader.gradebook.database import open_gradebook, set_up, writing
from grader.intake.people import Member
from grader.judge.results import TestInfo
from grader.python.runtime import Runtime
from grader.tables import csv_bytes

set_up()

from grader.gradebook import models  # noqa: E402
from grader.gradebook.assignment_record import AssignmentRecord  # noqa: E402
from grader.gradebook.audit_log import Actor  # noqa: E402
from grader.gradebook.course_totals import course_totals  # noqa: E402
from grader.gradebook.snapshots import to_json  # noqa: E402
from grader.gradebook.students import enrol  # noqa: E402

FOLDER = Path("term")
DUE = {f"lab{n:02}": datetime(2026, 1, 9, 17, tzinfo=UTC) + timedelta(weeks=n) for n in range(12)}
PLAN = [TestInfo(f"test_it.py::test_{n}", f"q{n // 10 + 1}", "A test", n, True, "") for n in range(20)]
COURSE = {
    "title": "Term",
    "timezone": "UTC",
    "late_days": 3,
    "categories": [
        {"name": "Labs", "weight": 70, "assignments": ["lab0*"], "drop_lowest": 2},
        {"name": "Projects", "weight": 30, "assignments": ["lab1*"]},
    ],
}


def settings(number: int, due: datetime) -> dict[str, object]:
    written = [{"id": "why", "title": "Says why", "marks": 5}] if number % 3 == 0 else []
    policy = {
        "due": due.isoformat(),
        "due_by_section": {"C": (due + timedelta(days=1)).isoformat()},
        "penalty_percent": 10,
        "group_size": 2 if number % 4 == 3 else 1,
    }
    questions = [{"id": "q1", "marks": 10}, {"id": "q2", "marks": 5, "written": written}]
    return {"title": f"Lab {number}", "files": ["it.py"], "policy": policy, "questions": questions}


def records() -> list[AssignmentRecord]:
    course = Course(FOLDER)
    open_gradebook(course.home)
    return [AssignmentRecord.load(course, course.assignment(name)) for name in course.names]


def hand_in(record: AssignmentRecord, students: list[str], rng: random.Random) -> None:
    snapshot = models.StoredSnapshot.objects.create(
        assignment_id=record.name,
        spec=to_json(record.spec),
        plan=to_json(PLAN),
        runtime=to_json(Runtime("local", "", "3.11", {})),
        files={},
    )
    attempts, marks = [], []
    for student in students[:: record.spec.policy.group_size]:
        own = {"assignment_id": record.name, "student_id": student}
        hours = rng.uniform(0, 70) if rng.random() < 0.1 else -rng.uniform(0, 70)
        for earlier in (5, 0) if rng.random() < 1 / 3 else (0,):
            rate, work = rng.choice((0, 0, 0.05, 0.3)), digest(student, earlier)
            outcomes = "".join("f" if rng.random() < rate else "p" for _ in PLAN)
            submitted = (DUE[record.name] + timedelta(hours=hours - earlier)).isoformat()
            graded = {"snapshot": snapshot, "outcomes": outcomes, "pending": False}
            contents = {"work": work, "files": {}, "refused": [], "notes": []}
            attempts.append(models.Attempt(**own, **contents, **graded, submitted=submitted))
        if record.spec.questions[1].written:
            mark = str(rng.randrange(11) / 2)
            marks.append(models.StoredMark(**own, part="q2.why", version=1, work=work, marks=mark, by="Tia"))
    models.Attempt.objects.bulk_create(attempts)
    models.StoredMark.objects.bulk_create(marks)


def make(size: int) -> None:
    files = {"course.yaml": yaml.dump(COURSE).encode()}
    for number, (name, due) in enumerate(DUE.items()):
        files[f"reference/{name}/assignment.yaml"] = yaml.dump(settings(number, due)).encode()
        files[f"reference/{name}/it.py"] = b""
    write_folder(FOLDER, files)
    members = [
        Member(f"s{n}", f"Student {n}", f"s{n}@example.org", {"group": f"g{n // 2}", "section": "ABC"[n % 3]})
        for n in range(size)
    ]
    pairs = [(m.student, m.name, m.email, f"g{(n + 1) // 2}") for n, m in enumerate(members)]
    (FOLDER / "pairs.csv").write_bytes(csv_bytes([("id", "name", "email", "group"), *pairs]))
    assignments, rng = records(), random.Random(0)
    enrol(members, Actor("benchmark", "invented"))
    with writing():
        for record in assignments:
            hand_in(record, [member.student for member in members], rng)


def totals() -> None:
    assignments = records()
    for title in ("first", "again"):
        start = time.perf_counter()
        rows = course_totals(assignments).rows
        print(f"{title}: {len(rows):,} students in {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", size]:
            make(int(size))
        case ["totals"]:
            totals()
