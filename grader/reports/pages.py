"""Self-contained HTML pages. The stylesheet and macros in templates/reports/ also serve the web service."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.documents.concealing import Concealer
from grader.gradebook.grades import Grade, TotalState
from grader.judge.results import Figure, Note, Outcome
from grader.judge.scoring import tally
from grader.marking import rubrics
from grader.marking.line_comments import place_of
from grader.marking.models import LineComment
from grader.marking.pile import automatic_zeros
from grader.reports import cases, plain, wording
from grader.reports.feedback import for_student
from grader.reports.plot import CaseKind, plot
from grader.reports.shown_files import ShownFile
from grader.reports.summary import Summary, attention
from grader.text import printable

TEMPLATES = Path(__file__).parent / "templates"


def loader_notes(grade: Grade) -> list[Note]:
    """Every test repeats the loader's notes; a page gives each once."""
    notes: dict[str, Note] = {}
    for note in (note for part in grade.questions for _, result in part.tests for note in result.notes):
        notes.setdefault(note.text, note)
    return list(notes.values())


def cells(figure: Figure) -> Markup:
    """A grid's rows. As a macro, this took a third of a page's time."""
    rows = [list(map(escape, row)) for row in figure.rows]
    for r, c in set(figure.marked):
        if 0 <= r < len(rows) and 0 <= c < len(rows[r]):
            rows[r][c] = f"<mark>{rows[r][c]}</mark>"
    return Markup("".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows))


@lru_cache(1024)
def code(text: str) -> Markup:
    """An instructor's title or hint, with `names` set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))


@lru_cache(256)
def with_maths(markdown: str) -> Markup:
    """An instructor's model answer or notes."""
    from grader.documents.cleaning import Cleaner  # few runs need these, and they are slow to import
    from grader.documents.markdown import markdown_html

    return Markup(Cleaner(Concealer()).block("prose", markdown_html(markdown, with_html=False)).html)


@lru_cache(4096)
def reused(macro: Callable[..., Markup], *arguments: Hashable) -> Markup:
    """Call a macro that gives the same for much of a class."""
    return macro(*arguments)


def environment(**options: Any) -> Environment:
    """An environment in which the macros work. It also suits the `environment` option of Django's backend."""
    env = Environment(**{"trim_blocks": True, "lstrip_blocks": True, **options, "autoescape": True})
    env.filters.update(
        code=code,
        reused=reused,
        shown=wording.shown,
        moment=wording.moment,
        duration=wording.duration,
        plural=wording.plural,
        titled=wording.titled,
        signed=wording.signed,
        with_sign=lambda value: rubrics.signed(Decimal(value)) if Decimal(value) else "",
        key_name=lambda key: f"\N{UPWARDS WHITE ARROW}{key}" if key.isupper() else key.upper(),
        with_maths=with_maths,
    )
    env.globals.update(
        Outcome=Outcome,
        TotalState=TotalState,
        CaseKind=CaseKind,
        WORDS=plain.WORDS,
        reason=plain.reason,
        MEANINGS=plain.MEANINGS,
        all_passed=cases.all_passed,
        has_options=cases.has_options,
        attention=attention,
        marks_so_far=wording.marks_so_far,
        automatic_zeros=automatic_zeros,
        place_of=place_of,
        loader_notes=loader_notes,
        tally=tally,
        plot=plot,
        cells=cells,
        gather=cases.gather,
        cost=cases.cost,
    )
    return env


@cache
def _environment() -> Environment:
    env = environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, auto_reload=False)
    env.filters["segment"] = lambda name: quote(name, safe="")
    return env


def render(template: str, **values: object) -> bytes:
    return printable(_environment().get_template(f"reports/{template}").render(values)).encode()


def staff_page(
    assignment: Assignment,
    grade: Grade,
    answers: Mapping[str, list[ShownFile]],
    comments: Sequence[LineComment] = (),
) -> bytes:
    return render("staff.html", spec=assignment.spec, grade=grade, answers=answers, comments=comments)


def student_page(assignment: Assignment, grade: Grade, comments: Sequence[LineComment] = ()) -> bytes:
    if grade.held or grade.extension_running:  # they could use hidden results in another attempt
        return render("held.html", spec=assignment.spec, name=grade.name)
    return render("student.html", spec=assignment.spec, grade=for_student(grade), comments=comments)


def class_page(summary: Summary, stamp: str = "") -> bytes:
    return render("class.html", summary=summary, stamp=stamp)
