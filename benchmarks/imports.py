"""Do the same submissions get the same points from an imported assignment as from the tool that it came from?

    PYTHONPATH=. python benchmarks/imports.py PEERS [NOTEBOOK ...]

PEERS is a virtual environment with otter-grader, nbgrader and gradescope-utils. The assignments are the
invented ones in tests/importing/sources.py, and any Otter or nbgrader source notebooks that are named.
Submissions are made from the other tool's own handout: solved, untouched, and with one line spoilt in each.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from grader.course.assignment import Course
from grader.importing.adding import add, read_source
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.scoring import Status, score
from tests.importing.sources import GRADESCOPE, NBGRADER, OTTER
from tests.support import write

MOST_SPOILT = 6
ROUNDING = 1e-5  # Otter gives its points to five places
SLIPS = [
    (r" \+ ", " - "),
    (r"\*\* ?2", "* 2"),
    (r" < ", " > "),
    (r"\bsum\(", "max("),
    (r"\.(upper|title)\(", ".lower("),
    (r"double\(double\(n\)\)|sum\(squares\(n\)\)", "sum(i * i for i in range(n + 1))"),
    (r"\b[2-9]\b", "11"),
    (r"\bmean\(", "median("),
]
GRADESCOPE_RUNNER = """
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
tests = unittest.defaultTestLoader.discover("tests", top_level_dir=".")
with open("results.json", "w") as file:
    JSONTestRunner(stream=file).run(tests)
"""


def run(peers, folder, program, *arguments):
    environment = os.environ | {"PATH": f"{peers}/bin:{os.environ['PATH']}", "PYTHONPATH": ""}
    command = [f"{peers}/bin/{program}", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def spoilt(text):
    """Versions of the code, with one slip in each."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        for old, new in SLIPS:
            if re.search(old, line.partition("#")[0]):
                yield "\n".join([*lines[:number], re.sub(old, new, line, count=1), *lines[number + 1 :]])
                break


def notebook_submissions(solved, blank, is_answer):
    found = {"solved": json.dumps(solved), "untouched": json.dumps(blank)}
    for index, cell in enumerate(solved["cells"]):
        if cell["cell_type"] == "code" and is_answer(cell):
            for number, text in enumerate(spoilt("".join(cell["source"])), 1):
                cells = [*solved["cells"][:index], cell | {"source": text}, *solved["cells"][index + 1 :]]
                found[f"slip-{index + 1}-{number}"] = json.dumps(solved | {"cells": cells})
    return dict(list(found.items())[: 2 + MOST_SPOILT])


def by_otter(peers, source, work):
    """Yields each submission's name, its text and its points by question."""
    shutil.copytree(source.parent, work / "source")
    run(peers, work / "source", "otter", "assign", source.name, "dist")
    dist = work / "source/dist"
    solved, blank = (
        json.loads((dist / each / source.name).read_text()) for each in ("autograder", "student")
    )
    solved["metadata"] = blank["metadata"]
    texts = notebook_submissions(solved, blank, lambda cell: "SOLUTION" in "".join(cell["source"]))
    for name, text in texts.items():
        folder = write(work / name, {source.name: text})
        run(
            peers, folder, "otter", "run", "-a", next(dist.glob("autograder/*.zip")), "--no-logo", source.name
        )
        tests = json.loads((folder / "results.json").read_text())["tests"]
        yield name, text, {test["name"]: test["score"] for test in tests if "score" in test}


def by_nbgrader(peers, source, work):
    (work / "source/a").mkdir(parents=True)
    for path in source.parent.iterdir():
        if path.is_file() and (path == source or path.suffix != ".ipynb"):
            shutil.copy(path, work / "source/a")
    for templates in (folder / "autotests.yml" for folder in source.parents):
        if templates.exists():
            shutil.copy(templates, work)
    (work / "nbgrader_config.py").write_text("c = get_config()\nc.CourseDirectory.course_id = 'c'\n")
    run(peers, work, "nbgrader", "generate_assignment", "a")
    blank = json.loads((work / "release/a" / source.name).read_text())

    def is_answer(cell):
        return cell["metadata"].get("nbgrader", {}).get("solution")

    pairs = zip(blank["cells"], json.loads(source.read_text())["cells"], strict=True)
    cells = [given | {"source": own["source"]} if is_answer(own) else given for given, own in pairs]
    texts = notebook_submissions(blank | {"cells": cells}, blank, is_answer)
    for name, text in texts.items():
        write(work / "submitted" / name / "a", {source.name: text})
    run(peers, work, "nbgrader", "autograde", "a")
    query = """
        SELECT base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
        WHERE student_id = ?"""
    with closing(sqlite3.connect(work / "gradebook.db")) as gradebook:
        for name, text in texts.items():
            yield name, text, dict(gradebook.execute(query, [name]))


def by_gradescope(peers, source, work):
    solved = (source / "solution/greeter.py").read_text()
    texts = {"solved": solved, "untouched": "def greet(name): ...\ndef shout(name): ...\n"}
    texts |= {f"slip-{number}": text for number, text in enumerate(spoilt(solved), 1)}
    for name, text in texts.items():
        shutil.copytree(source / "tests", work / name / "tests")
        (work / name / "greeter.py").write_text(text)
        run(peers, work / name, "python", "-c", GRADESCOPE_RUNNER)
        points = {}
        for test in json.loads((work / name / "results.json").read_text())["tests"]:
            question = f"q{test['number'][0]}" if "number" in test else "greeter"
            points[question] = points.get(question, 0) + test.get("score", 0)
        yield name, text, points


def by_fairmark(assignment, file_name, text):
    job = Job(assignment, Work({file_name: text.encode()}), 1, runtime_for(assignment, "docker"))
    outcomes = {result.id: result.outcome for result in judge(job)}
    scores = {q.id: score(q, plan(assignment), outcomes) for q in assignment.spec.questions if q.marks}
    return {id: float(each.marks) if each.status is Status.GRADED else None for id, each in scores.items()}


def compare(peers, source, work):
    """Returns how many submissions got other points."""
    course, draft = Course(write(work / "course", {"course.yaml": "title: Imports"})), read_source(source)
    add(course, draft, "a", "docker")
    peer = by_otter if "Otter" in draft.kind else by_nbgrader if "nbgrader" in draft.kind else by_gradescope
    print(f"{source.name}, {draft.kind}")
    differences = 0
    for name, text, theirs in peer(peers, source, work / "peer"):
        ours = by_fairmark(course.assignment("a"), source.name if source.is_file() else "greeter.py", text)
        wrong = [id for id in ours if ours[id] is None or abs(ours[id] - theirs[id]) > ROUNDING]
        differences += bool(wrong)
        verdict = ", ".join(f"{id}: {theirs[id]:g} there, {ours[id]} here" for id in wrong) or "the same"
        print(f"  {name:12}{sum(theirs[id] for id in ours):6g}  {verdict}", flush=True)
    return differences


def main(peers, *notebooks):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        sources = [
            write(work / "otter", OTTER) / "hw-1.ipynb",
            write(work / "nbgrader", NBGRADER) / "ps1.ipynb",
            write(work / "gradescope", GRADESCOPE),
            *(Path(each).resolve() for each in notebooks),
        ]
        differences = sum(
            compare(Path(peers).resolve(), each, work / str(n)) for n, each in enumerate(sources)
        )
    print(f"{differences} submissions got other points.")
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
