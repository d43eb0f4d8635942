"""Cells that let a student run a question's public tests without leaving the notebook."""

import re
from dataclasses import replace

from grader.client.report import question_label
from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.sources import Source, notebook_bytes, read_notebook
from grader.files import Files
from grader.judge.grading import plan


def check_cell(question: Question, notebook: str) -> Source:
    """Grading runs no shell command, so the cell does nothing there."""
    script = "../" * notebook.count("/") + "check.py"
    label = " ".join(question_label(question).split())
    code = (
        f"# {label}: save the notebook, then run this cell for the public tests.\n"
        "import sys\n"
        f'!"{{sys.executable}}" {script} -q {question.id}'
    )
    return Source("", "code", code)


def with_check_cells(assignment: Assignment, skeleton: Files) -> Files:
    """Each notebook ends with a cell for every question whose cell the author has not placed."""
    paths = [path for path in skeleton if path.endswith(".ipynb")]
    wanted = {test.question for test in plan(assignment) if not test.hidden} if paths else set()
    for path in paths:
        wanted -= set(re.findall(r"check\.py -q ([\w-]+)", skeleton[path].decode()))
    questions = [each for each in assignment.spec.questions if each.id in wanted]
    changed = {}
    for path in paths:
        notebook = read_notebook(path, skeleton[path])
        for number, question in enumerate(questions, 1):
            id = f"public-tests-{number}" if notebook.nbformat_minor >= 5 else None  # older cells have none
            notebook.cells.append(replace(check_cell(question, path), id=id))
        changed[path] = notebook_bytes(notebook)
    return skeleton | changed
