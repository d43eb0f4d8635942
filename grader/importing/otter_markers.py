"""Otter's markers within a cell: which lines students get, and what they get in place of the others."""

import re
from collections.abc import Iterator
from itertools import groupby

from grader.course.python_code import indent_of
from grader.errors import FairmarkError
from grader.importing.regions import NOTHING, SourceLine, given

_KINDS = "SOLUTION|PROMPT|IGNORE|PLUGIN"
_BLOCK = re.compile(rf"(?<!#)#++ *+(BEGIN|END) ?({_KINDS})( NO PROMPT| EXPORT)?[ #]*+$", re.IGNORECASE)
_WITH_WORDS_AFTER = re.compile(r"\s*+# (BEGIN) (SOLUTION)( NO PROMPT)?")
_ON_A_LINE = re.compile(r"(?<!#)#++ ?(SOLUTION NO PROMPT *+$|SOLUTION\b|SEED *+$|IGNORE *+$)")
_TARGETS = re.compile(r"\s*+(?:[\w.]++(?:\[[^=]*\])?(?:, *+)?)++ *+=(?!=)")


def _in_place_of(code: str) -> str:
    """`total = ...` for an assignment, and `...` for anything else."""
    targets = _TARGETS.match(code[:500])
    return f"{targets[0]} ..." if targets else f"{indent_of(code)}..."


def _single(line: str, where: str) -> Iterator[SourceLine]:
    if not (marker := _ON_A_LINE.search(line)):
        yield given(line, where)
        return
    code, kind = line[: marker.start()].rstrip(), marker[1].strip()
    if kind == "SOLUTION":
        yield SourceLine(code or None, _in_place_of(code or line))
    elif kind == "SOLUTION NO PROMPT":
        yield SourceLine(code, None)
        yield NOTHING


def split_lines(lines: list[str], where: str) -> list[SourceLine]:
    """Lines that Otter ignores, its seeds and its plugins are left out of both sides."""
    found: list[SourceLine] = []
    blocks: dict[str, int] = {}  # those that are open, and the line that opened each
    is_quoted = False  # whether a prompt is in a string, and so is no part of the solution
    for number, line in enumerate(lines, 1):
        place = f"{where}, line {number}"
        if marker := _BLOCK.search(line.rstrip()) or _WITH_WORDS_AFTER.match(line):
            kind, code = marker[2].upper(), line[: marker.start()].rstrip()
            if marker[1].upper() == "END":
                if not blocks.pop(kind, 0):
                    raise FairmarkError(f"{place}: `# END {kind}` closes nothing.")
            elif blocks.setdefault(kind, number) != number:
                raise FairmarkError(f"{place}: `# BEGIN {kind}` is inside the one from line {blocks[kind]}.")
            elif kind == "SOLUTION":
                found.append(NOTHING if marker[3] else SourceLine(None, f"{indent_of(line)}..."))
            elif kind == "PROMPT":
                is_quoted = bool(code)
            if kind == "SOLUTION" and code:
                found.append(SourceLine(code, None))
        elif "IGNORE" in blocks or "PLUGIN" in blocks:
            continue
        elif "SOLUTION" in blocks:
            marker = _ON_A_LINE.search(line)
            if not marker or marker[1].startswith("SOLUTION"):
                found.append(SourceLine(line[: marker.start()].rstrip() if marker else line, None))
        elif "PROMPT" in blocks and is_quoted:
            found.append(SourceLine(None, given(line, place).skeleton))
        else:
            found += _single(line, place)
    for kind, number in blocks.items():
        raise FairmarkError(f"{where}, line {number}: `# BEGIN {kind}` is never closed. Add `# END {kind}`.")
    return _without_needless_blanks(found)


def _without_needless_blanks(lines: list[SourceLine]) -> list[SourceLine]:
    """A region needs NOTHING only if students get no other line for it, and then only once."""
    kept: list[SourceLine] = []
    for _, group in groupby(lines, lambda line: line.solution == line.skeleton):
        region = list(group)
        others = [line for line in region if line is not NOTHING]
        if NOTHING in region and all(line.skeleton is None for line in others):
            others.insert(0, NOTHING)
        kept += others
    return kept
