"""Solution markers: which lines they enclose, and the mistakes that would let a solution out."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from grader.course.foreign_markers import ADVICE, foreign_marker
from grader.errors import FairmarkError

BEGIN, END, SKELETON = "# BEGIN SOLUTION", "# END SOLUTION", "# SKELETON:"
NOT_SECRET = "NOT SECRET"  # in a comment on a line of a solution: the leak scan lets students see that line

# A comment on a line of its own, in any language: how it opens, and how it closes, if it does.
_OPENS = r"#+|//+|/\*+|<!--|--+|;+|%+|\(\*"
_CLOSES = r"\*+/|-->|\*\)"
_MARKER = re.compile(rf"({_OPENS})\s*(begin|end)\s+solution(?:\s*({_CLOSES}))?", re.IGNORECASE)
_INSTEAD = re.compile(rf"(\s*)({_OPENS}) ?SKELETON: ?(.*)")
_OWN_LINE = re.compile(rf"\s*(?:{_OPENS})")
_STRING_OR_COMMENT = re.compile(
    r"""#.*|("{3}|'{3})(?:\\[\s\S]|(?!\1)[^\\])*+\1?|(["'])(?:\\[\s\S]|(?!\2)[^\\\n])*+\2?"""
)
_EDGES = {"begin", "begins", "beginning", "start", "starts", "end", "ends", "stop", "finish"}


def as_comment(text: str, marker: str) -> str:
    """The text as a comment of the same kind as this marker's line."""
    found = _MARKER.fullmatch(marker.strip())
    assert found
    return f"{found[1]} {text} {found[3] or ''}".rstrip()


def replacement(line: str) -> str | None:
    """The text that a `# SKELETON: text` line puts in the skeleton."""
    if not (found := _INSTEAD.fullmatch(line.rstrip())):
        return None
    indent, opening, text = found.groups()
    closing = {"/*": "*/", "<!": "-->", "(*": "*)"}.get(opening[:2], "")
    return (indent + text.removesuffix(closing)).rstrip()


def last_lines_of_strings(code: str) -> dict[int, int]:
    """For each line that ends within a Python string, where no comment can go: the string's last line."""
    found: dict[int, int] = {}
    line, done = 1, 0
    for token in _STRING_OR_COMMENT.finditer(code):
        line += code.count("\n", done, token.start())
        last, done = line + token[0].count("\n"), token.start()
        found |= dict.fromkeys(range(line, last), last)
    return found


def _like(word: str, wanted: str, ratio: float = 0.75) -> bool:
    return abs(len(word) - len(wanted)) < 3 and SequenceMatcher(None, word, wanted).ratio() >= ratio


def _names_an_edge(edge: str, noun: str, is_shouted: bool) -> bool:
    """Such as "start" and "soln"."""
    if not (_like(noun, "solution") or noun in ("sol", "soln")):
        return False
    return edge in _EDGES or _like(edge, "begin") or (is_shouted and _like(edge, "end", 0.6))


def looks_like_marker(line: str) -> bool:
    """Whether a line holds a marker, or a try at one. Prose such as `# find solution` does not."""
    if re.search(r"(BEGIN|END)[ _-]*SOLUTION", line):
        return True
    # A lone slash or star is what a slip of the finger leaves of a comment's opening.
    is_comment = "#" in line or bool(_OWN_LINE.match(line)) or line.lstrip().startswith(("/", "*"))
    words = re.findall("[A-Za-z]+", line.partition("#")[2] if "#" in line else line)
    if not words:
        return False
    first = words[0].lower()
    second = words[1].lower() if len(words) > 1 else ""
    is_shouted = "".join(words[:2]).isupper()
    if is_comment:
        letters = "".join(words).lower()
        if _like(letters, "beginsolution", 0.9) or _like(letters, "endsolution", 0.9):
            return True  # one slip of the finger, wherever it falls
        if words == ["SOLUTION"] or (words[0].isupper() and _like(first, "skeleton")):
            return True
    if not is_shouted and not (is_comment and len(words) == 2):
        return False
    if second == "of" and len(words) > 2:
        second = words[2].lower()
    return _names_an_edge(first, second, is_shouted) or _names_an_edge(second, first, is_shouted)


def spans(lines: Sequence[str], where: str) -> Iterator[tuple[int, int]]:
    """The line numbers, from 1, of each region's two markers."""
    begin = 0
    for number, line in enumerate(lines, 1):
        problem = ""
        if marker := _MARKER.fullmatch(line.strip()):
            if marker[2].lower() == "begin":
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
        elif not begin and (found := foreign_marker(line)):
            problem = f"`{found}` {ADVICE}"
        elif looks_like_marker(line):
            problem = (
                f"{line.strip()[:80]!r} looks like a misspelt marker. "
                f"Write `{BEGIN}`, `{END}` or `{SKELETON} text` on a line of its own, or reword it."
            )
        if problem:
            raise FairmarkError(f"{where}, line {number}: {problem}")
    if begin:
        raise FairmarkError(f"{where}, line {begin}: this region is never closed. Add `{END}`.")
