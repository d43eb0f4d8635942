"""Read a source, try it in a course of its own, and only then write it into the real one."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Literal

from grader.course.assignment import Course
from grader.course.settings import FOLDERS
from grader.course.skeleton import file_regions, skeleton
from grader.errors import FairmarkError
from grader.files import Files, write_folder
from grader.importing.draft import Draft, files_of
from grader.importing.fitting import Fitting
from grader.importing.folder import read_solution_folder
from grader.importing.nbgrader import is_nbgrader, read_nbgrader
from grader.importing.notebooks import read_cells
from grader.importing.otter import is_otter, read_otter
from grader.importing.packages import find_packages
from grader.importing.quoting import settle_leaks
from grader.text import listed


def _read(source: Path) -> Draft:
    if not source.exists():
        raise FairmarkError(f"There is no {source}.")
    if source.is_file() and source.suffix.lower() != ".ipynb":
        raise FairmarkError(
            f"{source} is not a notebook. Give a .ipynb file, or a folder with a solution and its tests."
        )
    paths = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    notebooks = {path: read_cells(path) for path in paths}
    otter = [path for path, cells in notebooks.items() if is_otter(cells)]
    nbgrader = {path: cells for path, cells in notebooks.items() if is_nbgrader(cells)}
    if len(otter) > 1:
        raise FairmarkError(
            f"{source} has several Otter notebooks: {listed([p.name for p in otter])}. Name one."
        )
    if otter:
        return read_otter(otter[0], notebooks[otter[0]])
    if nbgrader:
        draft = read_nbgrader(nbgrader, source.resolve().stem)
        draft.lost += [f"{path.name}, which has no graded cell." for path in paths if path not in nbgrader]
        return draft
    if source.is_dir():
        return read_solution_folder(source)
    for cell in notebooks[source]:
        if re.search(r"(?m)^[# ]*BEGIN QUESTION", cell.text):
            raise FairmarkError(
                f"{cell.where}: `BEGIN QUESTION` is not at the start of a raw cell. If the notebook is for "
                "Otter 3 or earlier, convert it first, with Otter 4's `python -m otter.assign.v0.convert`."
            )
    raise FairmarkError(
        f"{source.name} has neither Otter's `# BEGIN QUESTION` cells nor nbgrader's graded cells. "
        "Give the instructor's source notebook, and not the one that students get."
    )


def read_source(source: Path) -> Draft:
    """Nothing is written, and none of its code runs but an nbgrader notebook's with AUTOTEST lines."""
    try:
        draft = _read(source)
        find_packages(draft)
    except RecursionError:
        raise FairmarkError(f"{source} is nested too deeply to be read.") from None
    if not draft.questions:
        raise FairmarkError(f"{source} has no question with a test or with marks to give by hand.")
    for name, data in draft.solution.items():
        if name.endswith(".ipynb") and not file_regions(name, data):
            raise FairmarkError(f"{name} has no solution cell, so students would get all of it. Mark one.")
    return draft


def check_name(course: Course, name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise FairmarkError(f"--as: {name!r} cannot name an assignment. Use letters, digits, - and _.")
    for path in (path for folder in FOLDERS for path in course.root.glob(f"{folder}/*")):
        if path.name.lower() == name.lower():
            raise FairmarkError(f"{path} is already there, so nothing was written. Choose another name.")


def _write(course: Course, name: str, files: Files) -> None:
    check_name(course, name)
    try:
        write_folder(course.root, files)
    except BaseException:
        for folder in FOLDERS:
            shutil.rmtree(course.root / folder / name, ignore_errors=True)
        raise


def add(course: Course, draft: Draft, name: str, sandbox: Literal["docker", "local"]) -> list[str]:
    """Completes the draft, and writes it. Returns the folders that it made."""
    with tempfile.TemporaryDirectory() as stage:
        fitting = Fitting(draft, name, course, Path(stage), sandbox)
        settle_leaks(draft, fitting.assignment, Path(stage))  # it finds a bad marker before anything runs
        fitting.fit()
        start = skeleton(fitting.assignment())
    skeletons = {f"skeletons/{name}/{path}": data for path, data in start.items()}
    _write(course, name, files_of(draft, name) | skeletons)
    return [f"{folder}/{name}/" for folder in FOLDERS if (course.root / folder / name).exists()]
