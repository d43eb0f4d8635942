"""Autograders for courses that live on another platform."""

from dataclasses import replace
from pathlib import Path

import msgspec

from grader.client.manifest import KIT, MANIFEST
from grader.client.zips import zipped
from grader.course.assignment import Course
from grader.course.policy import Policy
from grader.errors import FairmarkError
from grader.gradebook.database import set_up
from grader.judge.grading import plan
from grader.own_files import check_replaceable_zip, in_the_way
from grader.release.gradescope import PAYLOAD, Payload
from grader.release.publish import check_place, grading_runtime, prepare
from grader.release.vendor import LIBRARIES, lines, modules, pins, template
from grader.reports.saving import save
from grader.toolchains import debian_packages


def for_gradescope(course: Course, name: str, out: Path) -> str:
    """All of the assignment, with the gradebook's seed, so that the marks are those of `fairmark grade`."""
    if out.suffix.lower() != ".zip":
        raise FairmarkError("Gradescope takes a zip. Give --out a name that ends in .zip.")
    check_place(course, out)
    check_replaceable_zip(out, ["run_autograder", PAYLOAD], "autograder for Gradescope")
    set_up()
    from grader.gradebook.assignment_record import AssignmentRecord

    record = AssignmentRecord.open(course, name)
    runtime = grading_runtime(record.assignment)
    slowest = sum(test.cpu_seconds for test in plan(record.assignment))
    timeless = msgspec.structs.replace(record.spec, policy=Policy())  # deadlines are Gradescope's to keep
    files = {
        **modules("release/__init__.py", "release/gradescope.py", "judge/*"),
        **{script: template(f"ci/gradescope/{script}") for script in ("setup.sh", "run_autograder")},
        # As constraints, the pins ask for nothing that only the instructor's system needs.
        "requirements.txt": lines([*LIBRARIES, *record.spec.packages]),
        "constraints.txt": lines(pins(runtime.packages)),
        "apt.txt": lines(debian_packages(record.spec)),
        "python-version": runtime.python.rpartition(".")[0].encode(),
        PAYLOAD: msgspec.json.encode(Payload(replace(record.assignment, spec=timeless), record.class_seed)),
    }
    save(out, zipped(files))
    return (
        f"Wrote {out}. It holds the hidden tests and the reference: give it to Gradescope only.\n"
        f"The tests' time limits add up to {slowest / 60:.1f} CPU-minutes. Allow Gradescope more than that."
    )


def for_classroom50(course: Course, name: str, out: Path) -> str:
    """Anyone who finds such a bundle can read it, so it holds only what the handout does."""
    check_place(course, out)
    released = prepare(course, name)
    files = {
        path: data for path, data in released.items() if path == "check.py" or path.startswith(f"{KIT}/")
    }
    files["autograder.py"] = template("ci/classroom50/autograder.py")
    kind, signs = "autograder for Classroom 50", ("autograder.py", MANIFEST)
    if out.suffix.lower() == ".zip":
        check_replaceable_zip(out, signs, kind)
        save(out, zipped(files))
    else:
        taken = [path for path in files if (out / path).exists()]
        if taken and not set(signs) <= set(taken):
            raise in_the_way(out, kind)
        for path, data in files.items():
            save(out / path, data)
    return f"Wrote {out}. It holds the public tests only."
