"""Cells that let a student run a question's public tests without leaving the notebook."""

import json
import re

from grader.client.report import question_label
from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.skeleton import notebook_bytes
from grader.files import Files
from grader.judge.grading import plan


def check_cell(question: Question, notebook: str) -> str:
    """Grading runs no shell command, so the cell does nothing there."""
    script = "../" * notebook.count("/") + "check.py"
    label = " ".join(question_label(question).split())
    return (
        f"# {label}: save the notebook, then run this cell for the public tests.\n"
        "import sys\n"
        f'!"{{sys.executable}}" {script} -q {question.id}'
    )


def with_check_cells(assignment: Assignment, skeleton: Files) -> Files:
    """Each notebook ends with a cell for every question whose cell the author has not placed."""
    paths = [path for path in skeleton if path.endswith(".ipynb")]
    tested = {test.question for test in plan(assignment) if not test.hidden} if paths else set()
    placed = {
        found for path in paths for found in re.findall(r"check\.py -q ([\w-]+)", skeleton[path].decode())
    }
    questions = [each for each in assignment.spec.questions if each.id in tested - placed]
    changed = {}
    for path in paths:
        notebook = json.loads(skeleton[path])
        for number, question in enumerate(questions, 1):
            source = check_cell(question, path).splitlines(keepends=True)
            cell: dict[str, object] = {
                "cell_type": "code",
                "execution_count": None,
                "metadata": {},
                "outputs": [],
                "source": source,
            }
            if notebook["nbformat_minor"] >= 5:  # cells have ids from then on
                cell["id"] = f"public-tests-{number}"
            notebook["cells"].append(cell)
        changed[path] = notebook_bytes(notebook)
    return skeleton | changed
