"""An invented term, from launches in an LMS to marks in its gradebook, with no file carried by hand.

    python benchmarks/term.py [--students 300] [--lms peer|canvas|moodle] [--jobs N]

There are three sections, each with its own deadlines, and four assignments. Two are in pairs, and one has
a written answer. Some students hand in late, some nothing, and some have extensions or are held back.
Every score that reaches the LMS is checked against `expected_marks`, which uses none of Fairmark's code.

`peer` is an LMS built on lti1p3platform. `canvas` and `moodle` are the tests' fakes. All are on loopback.
It needs Docker and the `dev` extra. The exit code is 1 if a mark is wrong, missing, or sent too soon.
"""

import argparse
import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.lms.fake_lms import ASSISTANT, INSTRUCTOR, FakeLms, Lms, LmsUser
from tests.lms.peer_lms import PeerLms
from tests.support import RIGHT, TOY, WRONG, write
from tests.web.serving import Server, Visitor, text, until

ASSIGNMENTS = ("hw1", "hw2", "hw3", "hw4")
IN_PAIRS, WRITTEN = ("hw2", "hw4"), "hw3"
# Work is handed in now, so the deadlines lie in the past: this many days of lateness, for each assignment.
DAYS_LATE = {"A": (1, 1, 1, 0), "B": (3, 1, 0, 0), "C": (2, 2, 1, 1)}
LATE_DAYS, PENALTY_PERCENT = 2, 10
CODE_MARKS = {RIGHT: 20, WRONG: 15}
YES = {"on": "on", "confirmed": "on"}
Marks = dict[tuple[str, str], float]  # by assignment and student


@dataclass
class InventedStudent:
    person: LmsUser
    code: dict[str, str] = field(default_factory=dict)  # what counts for them, by assignment
    hands_in: set[str] = field(default_factory=set)  # where it is they who upload it
    partner: "InventedStudent | None" = None
    written: int = 0  # what the marker will give
    is_extended: bool = False  # by a day, in hw1
    is_held: bool = False  # in hw4, at first

    @property
    def id(self) -> str:
        return self.person.number


def invent_class(size: int) -> list[InventedStudent]:
    rng = random.Random(size)
    students = []
    for number in range(size):
        student_id, section = f"s{number:04}", "ABC"[number // 2 % 3]
        person = LmsUser(
            f"sub-{number}", f"Invented Student {number}", f"{student_id}@example.edu", student_id
        )
        person.section = section
        student = InventedStudent(person, written=rng.randint(0, 5))
        student.is_extended, student.is_held = number % 25 == 2, number % 50 == 1
        student.code = {name: rng.choice([RIGHT, WRONG]) for name in ASSIGNMENTS if rng.random() < 0.9}
        student.hands_in = set(student.code)
        students.append(student)
    for first, second in zip(students[::2], students[1::2], strict=False):
        if rng.random() < 0.8:
            first.partner = second
            for name in IN_PAIRS:
                first.code[name] = second.code[name] = rng.choice([RIGHT, WRONG])
                uploader, other = rng.sample([first, second], 2)
                uploader.hands_in.add(name)
                other.hands_in.discard(name)
    return students


def expected_marks(students: list[InventedStudent]) -> Marks:
    marks = {}
    for student in students:
        days_left = LATE_DAYS
        for name, days in zip(ASSIGNMENTS, DAYS_LATE[student.person.section], strict=True):
            if name not in student.code:
                continue
            if name == "hw1" and student.is_extended:
                days -= 1
                if days == 0:  # the extension is still running, so nothing may be sent
                    continue
            spent = min(days, days_left)
            days_left -= spent
            earned = CODE_MARKS[student.code[name]] + (student.written if name == WRITTEN else 0)
            marks[name, student.person.sub] = earned * (100 - PENALTY_PERCENT * (days - spent)) / 100
    return marks


def deadline(now: datetime, section: str, name: str) -> datetime:
    """Within a section, they are in the order of the assignments."""
    place = ASSIGNMENTS.index(name)
    return now - timedelta(days=DAYS_LATE[section][place] - 1, hours=16 - place)


def course_files(now: datetime) -> dict[str, str]:
    files = {"course.yaml": f"title: An invented term\ntimezone: UTC\nlate_days: {LATE_DAYS}\n"}
    for name in ASSIGNMENTS:
        files |= {path.replace("/toy/", f"/{name}/"): content for path, content in TOY.items() if "/" in path}
        due = {section: f"{deadline(now, section, name):%Y-%m-%d %H:%M}" for section in DAYS_LATE}
        written = "answers: [why.txt], written: [{id: why, title: Why it works, marks: 5}]"
        files[f"reference/{name}/assignment.yaml"] = f"""
            title: {name}
            files: [toy.py]
            policy:
              due: "{due["A"]}"
              due_by_section: {due}
              penalty_percent: {PENALTY_PERCENT}
              group_size: {2 if name in IN_PAIRS else 1}
            questions: [{{id: q1, title: The checker, marks: 20, {written if name == WRITTEN else ""}}}]
            """
    return files


class Term:
    def __init__(self, site: Server, lms: Lms, students: list[InventedStudent], now: datetime) -> None:
        self.site, self.lms, self.students, self.now = site, lms, students, now
        self.ines = Visitor(site).join(site.link, name="Ines Duarte", username="ines")
        self.teacher = LmsUser("teacher", "Ines Duarte", roles=INSTRUCTOR)
        self.browsers = {student.id: Visitor(site) for student in students}
        # Canvas names sections in its launches. The other two have a course for each.
        self.is_one_course = getattr(lms, "is_canvas", False)

    def course_of(self, section: str) -> str:
        return "all" if self.is_one_course else section

    def set_up(self) -> None:
        for student in self.students:
            self.lms.add(student.person, course=self.course_of(student.person.section))
        self.lms.register(self.ines)
        for course in sorted(set(map(self.course_of, DAYS_LATE))):
            self.lms.connect(self.ines, self.teacher, course, "" if self.is_one_course else course)
            for name in ASSIGNMENTS[:-1]:  # Fairmark must make the last one's column itself
                self.lms.add_link(self.ines, self.teacher, name, course)
        for name in ASSIGNMENTS:
            expect("is released", self.ines.send_form(f"/class/{name}/release/", YES))

    def launch(self) -> None:
        for student in self.students:
            course = self.course_of(student.person.section)
            landed = self.lms.launch(self.browsers[student.id], student.person, course=course, link="hw1")
            assert landed.url.endswith("/assignments/hw1/"), text(landed)

    def hand_in(self) -> None:
        for student in self.students:
            for name in IN_PAIRS if student.partner else ():
                group, partner = f"/assignments/{name}/group/", student.partner.id
                self.browsers[student.id].send_form(group + "invite/", {"partner": partner})
                expect(
                    "now a group",
                    self.browsers[partner].send_form(group + "accept/", {"partner": student.id}),
                )
        for name in ASSIGNMENTS:
            for student in self.students:
                if name in student.hands_in:
                    work = {"toy.py": f"{student.code[name]}\nAUTHOR = {student.id!r}\n"}
                    if name == WRITTEN:
                        work["why.txt"] = f"An invented answer, worth {student.written} marks."
                    files = [("files", pair) for pair in work.items()]
                    answer = self.browsers[student.id].send_form(
                        f"/assignments/{name}/submit/", YES, files=files
                    )
                    assert "/receipts/" in answer.url, text(answer)

    def await_grading(self) -> None:
        until(lambda: not self.site.rows("SELECT id FROM gradebook_attempt WHERE pending"), 3600)

    def mark(self) -> None:
        marker = Visitor(self.site)
        self.lms.launch(marker, LmsUser("marker", "Mara Costa", roles=ASSISTANT), course=self.course_of("A"))
        for _ in range(sum(WRITTEN in student.code for student in self.students)):
            page = marker.get(f"/marking/{WRITTEN}/q1/next/")
            worth = re.search("worth ([0-5]) marks", text(page))[1]
            marker.send_form(page.url, {"q1.why-marks": worth, "q1.why-version": "0"}, allow_redirects=False)
        for student in self.students:
            if student.is_extended:
                until_then = deadline(self.now, student.person.section, "hw1") + timedelta(days=1)
                given = {"until": f"{until_then:%Y-%m-%d %H:%M}", "why": "An invented illness"}
                self.ines.send_form(f"/class/hw1/students/{student.id}/extend/", given)
            if student.is_held:
                self.ines.send_form(f"/class/hw4/students/{student.id}/hold/", YES)

    def marks_in_lms(self) -> Marks:
        return {(name, sub): mark for name in ASSIGNMENTS for sub, mark in self.lms.marks(name).items()}

    def await_marks(self, wanted: Marks) -> list[str]:
        """The faults, once the LMS has them all or has had nothing new for a minute."""
        count, last_new = 0, time.monotonic()
        while self.marks_in_lms() != wanted and time.monotonic() - last_new < 60:
            time.sleep(0.2)
            if len(self.lms.received) > count:
                count, last_new = len(self.lms.received), time.monotonic()
        found = self.marks_in_lms()
        faults = [
            f"{cell}: the LMS has {found.get(cell)}, and should have {wanted.get(cell)}."
            for cell in sorted(found.keys() | wanted.keys())
            if found.get(cell) != wanted.get(cell)
        ]
        if len(self.lms.received) != len(wanted):  # so no wrong mark came and was replaced
            faults.append(f"The LMS was sent {len(self.lms.received)} scores, for {len(wanted)} marks.")
        return faults

    def publish(self) -> list[str]:
        """First without those who are held back, and then with them."""
        everyone = expected_marks(self.students)
        held = [student for student in self.students if student.is_held]
        left_out = {("hw4", student.person.sub) for student in held}
        if self.lms.received:
            return ["Scores were sent before anything was published."]
        for name in ASSIGNMENTS:
            self.ines.send_form(f"/class/{name}/set/published/", YES)
        if faults := self.await_marks(
            {cell: mark for cell, mark in everyone.items() if cell not in left_out}
        ):
            return faults
        for student in held:
            self.ines.send_form(f"/class/hw4/students/{student.id}/hold/", {"confirmed": "on"})
        return self.await_marks(everyone)


def expect(words: str, response: object) -> None:
    assert words in text(response), text(response)


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    print(f"{time.monotonic() - start:7.1f} s  {step}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--lms", choices=["peer", "canvas", "moodle"], default="peer")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    students, now = invent_class(options.students), datetime.now(UTC)
    with (
        TemporaryDirectory() as folder,
        Server(write(folder, course_files(now)), f"--jobs={options.jobs}") as site,
        PeerLms() if options.lms == "peer" else FakeLms(options.lms) as lms,
    ):
        term = Term(site, lms, students, now)
        with timed("register, connect, link and release"):
            term.set_up()
        with timed(f"{len(students)} students launch"):
            term.launch()
        with timed(f"form pairs, and hand in {sum(len(s.hands_in) for s in students)} pieces of work"):
            term.hand_in()
        with timed("wait for the last to be graded"):
            term.await_grading()
        with timed("mark, extend and hold"):
            term.mark()
        with timed("publish, until the LMS has every mark"):
            faults = term.publish()
    print("\n".join(faults) or f"All {len(lms.received)} marks are right, and each was sent once.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
