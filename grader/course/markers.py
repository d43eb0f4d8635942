"""Solution markers: which lines they enclose, and the mistakes that would let a solution out."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from grader.errors import FairmarkError

BEGIN, END, SKELETON = "# BEGIN SOLUTION", "# END SOLUTION", "# SKELETON:"
_MARKER = re.compile(r"#+\s*(begin|end)\s+solution", re.IGNORECASE)
_INSTEAD = re.compile(r"(\s*)# ?SKELETON: ?(.*)")
_EDGES = {"begin", "begins", "beginning", "start", "starts", "end", "ends", "stop", "finish"}


def replacement(line: str) -> str | None:
    """The text that a `# SKELETON: text` line puts in the skeleton."""
    found = _INSTEAD.fullmatch(line)
    return (found[1] + found[2]).rstrip() if found else None


def _like(word: str, wanted: str, ratio: float = 0.75) -> bool:
    return abs(len(word) - len(wanted)) < 3 and SequenceMatcher(None, word, wanted).ratio() >= ratio


def looks_like_marker(line: str) -> bool:
    """Whether a line holds a marker, or a try at one. Prose such as `# find solution` does not."""
    before, sign, comment = line.partition("#")
    if re.search(r"(BEGIN|END)[ _-]*(SOLUTION|HIDDEN TESTS)", line):
        return True
    words = re.findall("[A-Za-z]+", comment if sign else before)
    if not words:
        return False
    letters = "".join(words).lower()
    if sign and (_like(letters, "beginsolution", 0.9) or _like(letters, "endsolution", 0.9)):
        return True  # one slip of the finger, wherever it falls
    first, second = [*map(str.lower, words), ""][:2]
    shouted = "".join(words[:2]).isupper()
    if sign and words[0].isupper() and _like(first, "skeleton"):
        return True
    if sign and len(words) == 1:
        return words == ["SOLUTION"]
    if not shouted and not (sign and len(words) == 2):
        return False
    if second == "of" and len(words) > 2:
        second = words[2].lower()
    return any(
        (_like(noun, "solution") or noun in ("sol", "soln"))
        and (edge in _EDGES or _like(edge, "begin") or (_like(edge, "end", 0.6) and shouted))
        for edge, noun in ((first, second), (second, first))
    )


def spans(lines: Sequence[str], where: str) -> Iterator[tuple[int, int]]:
    """The line numbers, from 1, of each region's two markers."""
    begin = 0
    for number, line in enumerate(lines, 1):
        problem = ""
        if marker := _MARKER.fullmatch(line.strip()):
            if marker[1].lower() == "begin":
                if begin:
                    problem = f"a region begins inside the one from line {begin}. Close that with `{END}`."
                begin = number
            elif begin:
                yield begin, number
                begin = 0
            else:
                problem = f"`{END}` closes nothing. Put `{BEGIN}` above the solution."
        elif replacement(line) is not None:
            if not begin:
                problem = f"`{SKELETON}` stands outside a region. Move it between the markers."
        elif looks_like_marker(line):
            problem = (
                f"{line.strip()[:80]!r} looks like a misspelt marker. "
                f"Write `{BEGIN}`, `{END}` or `{SKELETON} text` on a line of its own, or reword it."
            )
        if problem:
            raise FairmarkError(f"{where}, line {number}: {problem}")
    if begin:
        raise FairmarkError(f"{where}, line {begin}: this region is never closed. Add `{END}`.")
