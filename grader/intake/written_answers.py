"""Which written answers were not handed in. Only the files' names are looked at."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from grader.course.assignment import Assignment
from grader.intake.file_names import find_answers
from grader.text import words

# Any other file may hold prose: a notebook, a picture, a README.
_PROGRAMS = {".py", ".pyc", ".c", ".h", ".cc", ".cpp", ".java", ".class", ".js", ".go", ".rs"}


def absent_answers(
    assignment: Assignment, paths: Iterable[str], refused: Sequence[str] = ()
) -> frozenset[str]:
    """The ids of the questions whose written answer is missing, where no other file could be it."""
    wanted = tuple(
        (question.id, question.answers) for question in assignment.spec.questions if question.answers
    )
    if refused or not wanted:
        return frozenset()
    paths = tuple(paths)
    unanswered = _unanswered(wanted, paths)
    if unanswered and possible_answers(assignment, paths):
        return frozenset()
    return unanswered


@lru_cache(1024)
def _unanswered(wanted: tuple[tuple[str, tuple[str, ...]], ...], paths: tuple[str, ...]) -> frozenset[str]:
    return frozenset(question for question, names in wanted if not find_answers(names, paths))


def possible_answers(assignment: Assignment, paths: Iterable[str]) -> list[str]:
    """The files that could hold any question's answer, as their names do not tie them to one."""
    spec = assignment.spec
    answers = {_stem(name) for question in spec.questions for name in question.answers}
    given = {PurePosixPath(path).name.lower() for path in (*assignment.provided, *assignment.public)}
    code = {PurePosixPath(path).name.lower() for path in spec.files}
    found = []
    for path in paths:
        file = PurePosixPath(path.lower())
        if file.name in given:
            continue
        if file.suffix == ".ipynb":
            could_be = True
        elif file.suffix in _PROGRAMS:
            could_be = file.name not in code and _stem(path) in answers  # such as why.py for why.txt
        else:
            could_be = file.name not in code and _stem(path) not in answers
        if could_be:
            found.append(path)
    return found


def _stem(path: str) -> str:
    return "".join(words(PurePosixPath(path).stem))
