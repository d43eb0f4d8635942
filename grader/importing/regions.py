"""From what the instructor has and what students get, to one text with Fairmark's markers."""

import ast
import re
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from grader.course.foreign_markers import foreign_marker
from grader.course.markers import BEGIN, END, NOT_SECRET, SKELETON, last_lines_of_strings, looks_like_marker
from grader.course.python_code import indent_of, parse
from grader.course.skeleton import without_solutions
from grader.course.sources import Source
from grader.errors import FairmarkError


class SourceLine(NamedTuple):
    """None where one side has no such line."""

    solution: str | None
    skeleton: str | None


NOTHING = SourceLine(None, "")  # in a region: students get a blank line, and not Fairmark's own stand-in


def given(line: str, where: str, is_code: bool = True) -> SourceLine:
    """A line that students get too. One that may be a mistyped marker could let a solution out."""
    if not is_code and _is_marker(line, False):  # prose may quote a marker
        line = re.sub("`[^`]*`", lambda quoted: quoted[0].lower(), line)
    if _is_marker(line, is_code):
        raise FairmarkError(
            f"{where}: {line.strip()[:80]!r} looks like a marker, but is misspelt or out of place. "
            "Mend it, or reword it."
        )
    return SourceLine(line, line)


def _is_marker(line: str, is_code: bool) -> bool:
    return looks_like_marker(line) or bool(foreign_marker(line, is_code))


def _sides(lines: list[SourceLine]) -> tuple[list[str], list[str]]:
    """The solution's lines, and the skeleton's."""
    solution = [line.solution for line in lines if line.solution is not None]
    return solution, [line.skeleton for line in lines if line.skeleton is not None]


def as_one_region(solution: list[str], skeleton: list[str], is_code: bool = True) -> str:
    if not is_code:
        prose = [line for line in solution if not looks_like_marker(line)]  # such as "**SOLUTION:**"
        instead = [f"<!-- SKELETON: {line} -->" for line in skeleton]
        return "\n".join(["<!-- BEGIN SOLUTION -->", *instead, *prose, "<!-- END SOLUTION -->"])
    code = [line for line in solution if not (line.lstrip().startswith("#") and looks_like_marker(line))]
    indent = min((indent_of(line) for line in code + skeleton if line.strip()), key=len, default="")
    instead = [f"{indent}{SKELETON} {line.removeprefix(indent)}".rstrip() for line in skeleton]
    return "\n".join([indent + BEGIN, *instead, *code, indent + END])


def _is_shared(line: SourceLine) -> bool:
    return line.solution is not None and line.solution == line.skeleton


def marked(lines: list[SourceLine], is_code: bool = True) -> str:
    """With a region around each run of lines in which the two sides differ."""
    text: list[str] = []
    for is_shared, run in groupby(lines, _is_shared):
        solution, skeleton = _sides(list(run))
        text += solution if is_shared else [as_one_region(solution, skeleton, is_code)]
    return "\n".join(text)


def _gives_a_skeleton(text: str, is_cell: bool) -> bool:
    try:
        return without_solutions(Source("a.py", "code", text, is_cell)) != text
    except FairmarkError:
        return False


def marked_code(lines: list[SourceLine], where: str, notes: list[str], is_cell: bool = True) -> str:
    """Regions as small as can be. A marker cannot stand within a string, and a skeleton must be Python."""
    solution, _ = _sides(lines)
    if all(map(_is_shared, lines)):
        return "\n".join(solution)
    if lines[0].skeleton is None and solution[0].startswith("%%"):  # a cell's magic must stay its first line
        lines = [SourceLine(solution[0], solution[0]), *lines[1:]]
    fine = marked(lines)
    if "\n".join(solution).lstrip().startswith("%%") and _gives_a_skeleton(fine, is_cell):
        return fine  # perhaps in another language
    meaning = ast.dump(parse("\n".join(solution), where, is_cell))
    _, skeleton = _sides(lines)
    # Where students were to get nothing, a block may need Fairmark's own stand-in.
    with_stand_ins = marked([line for line in lines if line != NOTHING])
    for text in (fine, with_stand_ins, as_one_region(solution, skeleton)):
        with suppress(FairmarkError):
            if ast.dump(parse(text, where, is_cell)) == meaning and _gives_a_skeleton(text, is_cell):
                return text
    text = as_one_region(solution, [f"# {line}" for line in skeleton])
    if not _gives_a_skeleton(text, is_cell):
        raise FairmarkError(f"{where}: a line of this solution looks like a marker. Reword it.")
    notes.append(f"{where}: without its solution this is not Python, so students get it as comments.")
    return text


def with_not_secret(code: str, number: int) -> str:
    """With the comment that lets students see this line. In a long string, it goes on the last line."""
    lines = code.split("\n")
    number = last_lines_of_strings(code).get(number, number)
    if NOT_SECRET in lines[number - 1] or lines[number - 1].endswith("\\"):
        return code
    lines[number - 1] += f"  # {NOT_SECRET}"
    return "\n".join(lines)
