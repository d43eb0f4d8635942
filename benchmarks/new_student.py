"""Try the handout of each example and each assignment as a new student would, from an empty Python.

    python benchmarks/new_student.py [ASSIGNMENT ...]

The skeleton must fail, the reference must pass (under plain pytest too), and for each sample, the pre-check
must give every public test the outcome that grading in Docker gives it. It needs PyPI and Docker.
"""

import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from grader.commands.starter import FOLDER as EXAMPLES
from grader.course.assignment import Course
from grader.files import Files, write_folder
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.release.publish import prepare
from grader.reports.junit import junit_report
from grader.validate.samples import load_samples


def outcomes(junit: bytes) -> dict[str, list[str]]:
    return {
        f"{case.get('classname')} {case.get('name')}": [
            part.get("type", part.tag) for part in case if part.tag != "system-out"
        ]
        for case in ElementTree.fromstring(junit).iter("testcase")
    }


def trial(course: Course, name: str, scratch: Path) -> Iterator[tuple[str, bool]]:
    assignment, folder = course.assignment(name), scratch / name
    released = prepare(course, name)
    skeleton = {file: released.pop(file) for file in assignment.spec.files}

    def passes(work: Files, *command: str | Path) -> bool:
        write_folder(folder, work | released)
        done = subprocess.run(command, cwd=folder, capture_output=True)
        for path in work:
            (folder / path).unlink()
        if done.returncode > 1 or b"Traceback" in done.stderr:
            sys.exit((done.stdout + done.stderr).decode())
        return done.returncode == 0

    check = (scratch / "empty/bin/python", "check.py", "--junit", "junit.xml")
    yield "the skeleton fails", not passes(skeleton, *check)
    yield "the reference passes", passes(assignment.solution, *check)
    yield "plain pytest passes", passes(assignment.solution, folder / ".venv/bin/pytest")
    public = {test.id: test for test in plan(assignment) if not test.hidden}
    runtime = runtime_for(assignment, "docker")
    for sample in load_samples(course, assignment):
        passes(sample.work.files, *check)
        results = judge(Job(assignment, Work(sample.work.files), 1, runtime, only=frozenset(public)))
        graded = outcomes(junit_report(name, [(public[result.id], result) for result in results]))
        yield f"{sample.name} agrees", outcomes((folder / "junit.xml").read_bytes()) == graded


def main() -> int:
    courses, failures = (Course(EXAMPLES), Course(Path(__file__).resolve().parents[1])), 0
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(Path(scratch, "empty"), symlinks=True)
        for course, name in [(each, name) for each in courses for name in each.names]:
            if sys.argv[1:] and name not in sys.argv:
                continue
            claims = dict(trial(course, name, Path(scratch)))
            false = [claim for claim, holds in claims.items() if not holds]
            print(f"{name:16}{len(claims) - len(false):3} of {len(claims)} hold", *false, sep="\n  not so: ")
            failures += len(false)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
