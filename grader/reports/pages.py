"""Self-contained HTML pages. The stylesheet and macros in templates/reports/ also serve the web service."""

from base64 import b64encode
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.course.assignment import Assignment
from grader.gradebook.standing import Standing
from grader.judge.results import Note
from grader.reports import plain, wording
from grader.reports.answers import Answer, is_document, read_answer
from grader.reports.feedback import for_student
from grader.reports.plot import plot
from grader.reports.summary import Summary, attention
from grader.text import printable

TEMPLATES = Path(__file__).parent / "templates"
MAX_ATTACHED = 5 << 20


class Shown(NamedTuple):
    """A written answer's file on a page."""

    name: str
    answer: Answer
    link: str = ""  # downloads the file


def loader_notes(standing: Standing) -> list[Note]:
    """Every test repeats the loader's notes; a page gives each once."""
    notes: dict[str, Note] = {}
    for note in (note for part in standing.questions for _, result in part.tests for note in result.notes):
        notes.setdefault(note.text, note)
    return list(notes.values())


def environment(**options: Any) -> Environment:
    """An environment in which the macros work. It also suits the `environment` option of Django's backend."""
    env = Environment(**{"trim_blocks": True, "lstrip_blocks": True, **options, "autoescape": True})
    env.filters.update(
        shown=wording.shown, moment=wording.moment, duration=wording.duration, plural=wording.plural
    )
    env.globals.update(
        WORDS=plain.WORDS,
        reason=plain.reason,
        hint=plain.hint,
        state=wording.state,
        attention=attention,
        loader_notes=loader_notes,
        plot=plot,
    )
    return env


@cache
def _environment() -> Environment:
    env = environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, auto_reload=False)
    env.filters["segment"] = lambda name: quote(name, safe="")
    return env


def render(template: str, **values: object) -> bytes:
    return printable(_environment().get_template(f"reports/{template}").render(values)).encode()


def _answers(standing: Standing) -> dict[str, list[Shown]]:
    """A document is attached, plots and all. Its text is worth the time to extract only beside evidence."""
    files = standing.read().files if any(part.answers for part in standing.questions) else {}
    found: dict[str, list[Shown]] = {}
    for part in standing.questions:
        for path in part.answers:
            data, link = files[path], ""
            document, fits = is_document(data), len(data) <= MAX_ATTACHED
            answer = Answer() if document and fits and not part.evidence else read_answer(path, data)
            if data and fits and (document or answer.problem):
                link = f"data:application/octet-stream;base64,{b64encode(data).decode()}"
            found.setdefault(part.question.id, []).append(Shown(PurePosixPath(path).name, answer, link))
    return found


def staff_page(assignment: Assignment, standing: Standing) -> bytes:
    return render("staff.html", spec=assignment.spec, standing=standing, answers=_answers(standing))


def student_page(assignment: Assignment, standing: Standing) -> bytes:
    return render("student.html", spec=assignment.spec, standing=for_student(standing))


def class_page(summary: Summary) -> bytes:
    return render("class.html", summary=summary)
