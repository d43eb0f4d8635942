"""Self-contained HTML pages. The stylesheet and macros in templates/reports/ also serve the web service."""

import re
from base64 import b64encode
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from html import escape
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.gradebook.grades import Grade
from grader.judge.results import Figure, Note
from grader.reports import cases, plain, wording
from grader.reports.answers import Answer, is_document, read_answer
from grader.reports.feedback import for_student
from grader.reports.plot import plot
from grader.reports.summary import Summary, attention
from grader.text import printable

TEMPLATES = Path(__file__).parent / "templates"
MAX_ATTACHED = 5 << 20
PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")  # how they begin. SVG can hold scripts


class Shown(NamedTuple):
    """A written answer's file on a page."""

    name: str
    answer: Answer
    link: str = ""  # downloads the file
    picture: bool = False  # the link can be an <img>'s source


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
    )
    env.globals.update(
        WORDS=plain.WORDS,
        reason=plain.reason,
        MEANINGS=plain.MEANINGS,
        UNHINTED=plain.UNHINTED,
        all_passed=cases.all_passed,
        has_options=cases.has_options,
        state=wording.state,
        attention=attention,
        loader_notes=loader_notes,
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


def _attached(path: str, data: bytes, evidence: bool) -> Shown:
    """A document is attached, plots and all. Its text is worth the time to extract only beside evidence."""
    name = PurePosixPath(path).name
    if not 0 < len(data) <= MAX_ATTACHED:
        return Shown(name, read_answer(path, data))
    document, picture = is_document(data), data.startswith(PICTURES)
    answer = Answer() if picture or (document and not evidence) else read_answer(path, data)
    if answer.text and not (document or answer.problem):
        return Shown(name, answer)
    return Shown(name, answer, f"data:application/octet-stream;base64,{b64encode(data).decode()}", picture)


def _answers(grade: Grade) -> dict[str, list[Shown]]:
    files = grade.read().files if any(part.answers for part in grade.questions) else {}
    return {
        part.question.id: [_attached(path, files[path], bool(part.evidence)) for path in part.answers]
        for part in grade.questions
    }


def staff_page(assignment: Assignment, grade: Grade) -> bytes:
    return render("staff.html", spec=assignment.spec, grade=grade, answers=_answers(grade))


def student_page(assignment: Assignment, grade: Grade) -> bytes:
    return render("student.html", spec=assignment.spec, grade=for_student(grade))


def class_page(summary: Summary, stamp: str = "") -> bytes:
    return render("class.html", summary=summary, stamp=stamp)
