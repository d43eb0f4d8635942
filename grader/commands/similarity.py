"""`fairmark similarity`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from grader.commands.options import AssignmentName, CourseDir, open_record
from grader.commands.progress import say
from grader.errors import FairmarkError
from grader.gradebook.compute_grades import compute_grades
from grader.own_files import SIMILARITY, check_replaceable
from grader.reports.pages import render
from grader.reports.saving import save
from grader.reports.wording import plural

LISTED = 10
PAGE = Path("similarity.html")


def similarity(
    name: AssignmentName,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML page to write.")] = PAGE,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many pairs to show.")] = 50,
    course_dir: CourseDir = Path(),
) -> None:
    """Rank pairs of students whose code looks alike. It changes no mark."""
    if not find_spec("copydetect"):
        raise FairmarkError("This needs the `similarity` extra. Add it with `pip install copydetect`.")
    from grader.reports.similarity import compare

    check_replaceable(out, SIMILARITY, "page of look-alike code")
    record = open_record(course_dir, name)
    found = compare(record.assignment, compute_grades(record, detail=False), top)
    save(out, render("similarity.html", spec=record.spec, found=found), private=True)
    for rank, pair in enumerate(found.pairs[:LISTED], 1):
        say(f"{rank:2}. " + " and ".join(f"{side.student} ({side.percent}%)" for side in pair.sides))
    counts = f"{plural(found.compared, 'student')} compared; {plural(len(found.pairs), 'pair')}"
    say(f"{counts} side by side in {out}.")
