"""`fairmark init --example`. test_package.py validates each of them in Docker, from a wheel."""

import nbclient
import nbformat
import pytest

from grader.commands.starter import EXAMPLES, FOLDER, create
from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.release.publish import prepare


def test_examples_join_a_course_and_overwrite_nothing(tmp_path):
    (tmp_path / "course.yaml").write_text("title: Mine")
    for kind in EXAMPLES:
        create(tmp_path, kind.upper())
    assert (Course(tmp_path).spec.title, Course(tmp_path).names) == ("Mine", Course(FOLDER).names)
    with pytest.raises(FairmarkError, match="already there"):
        create(tmp_path, "java")
    with pytest.raises(FairmarkError, match="Did you mean 'notebook'"):
        create(tmp_path, "notbook")


@pytest.mark.parametrize("name", ["receipt", "largest", "words"])
def test_a_program_is_checked_with_the_students_own_compiler(name, tmp_path, python):
    write_folder(tmp_path, prepare(Course(FOLDER), name))
    done = python(tmp_path, "check.py")
    assert (done.returncode, "0 of 2 public tests" in done.stdout, "build" in done.stdout) == (1, True, False)
    write_folder(tmp_path, Course(FOLDER).assignment(name).solution)
    assert python(tmp_path, "check.py").returncode == 0


def test_a_notebook_runs_each_questions_public_tests_from_a_cell(tmp_path):
    folder = tmp_path / "my work"
    write_folder(folder, prepare(Course(FOLDER), "rainfall"))
    notebook = nbformat.read(folder / "rainfall.ipynb", 4)
    nbformat.validate(notebook)
    assert "Plants suffer" not in nbformat.writes(notebook)
    notebook.cells[3].source = "total = sum(rain)"
    nbformat.write(notebook, folder / "rainfall.ipynb")
    nbclient.execute(notebook, cwd=folder, timeout=300)
    cells = [cell for cell in notebook.cells if "check.py" in cell.source]
    first, second = ("".join(output.text for output in cell.outputs) for cell in cells)
    assert "1 of 1 public tests passed" in first and "skipped" not in first
    assert "Dry spells (q2)  0 of 1 passed" in second
