"""Text and code as they are, with no parser. It takes linear time, so it may run in any process."""

from html import escape
from pathlib import PurePosixPath

from grader.documents.concealing import Concealer
from grader.documents.document import MAX_LINES, TOO_LONG, Block, Document, within_limits
from grader.intake.sources import source_text
from grader.text import clip, decode, printable

MAX_CHARACTERS = 200_000
MAX_LINE = 2_000  # characters of a line of code
PDF, ZIP, RTF = b"%PDF-", b"PK\x03\x04", b"{\\rtf"  # how they begin
PROSE = {"", ".txt", ".text", ".log", ".out", ".csv", ".tsv", ".dat"}
MARKDOWN = {".md", ".markdown", ".rmd", ".qmd"}
PROGRAMS = {
    ".py",
    ".c",
    ".h",
    ".cc",
    ".cpp",
    ".hpp",
    ".java",
    ".js",
    ".ts",
    ".go",
    ".rs",
    ".r",
    ".sh",
    ".sql",
}


def suffix_of(path: str) -> str:
    """The extension that says what a file is: `.py` for `a.py.txt`."""
    suffixes = PurePosixPath(path.lower()[-100:]).suffixes
    for known in (".ipynb", ".py"):
        if suffixes[-2:] in ([known, ".txt"], [known, ".json"]):
            return known
    return suffixes[-1] if suffixes else ""


def tidy(text: str) -> str:
    return printable(text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " "))


def text_in(suffix: str, data: bytes) -> str | None:
    """None if these bytes are not text."""
    text = source_text(data) if suffix == ".py" else decode(data)
    return None if (data and not text) or "\0" in text else tidy(text)


def code_lines(text: str) -> list[str]:
    """One more than can be shown, so that `within_limits` sees that there are too many."""
    lines = text.rstrip("\n").split("\n", MAX_LINES + 1)[: MAX_LINES + 1]
    return [clip(line, MAX_LINE) for line in lines]


def prose(text: str) -> Document:
    if not text.strip():
        return Document(problem="It is empty.")
    shown = "\n".join(text[:MAX_CHARACTERS].strip("\n").split("\n", MAX_LINES)[:MAX_LINES])
    block = Block("prose", f'<div class="typed">{escape(shown)}</div>', shown)
    return Document((block,), TOO_LONG if len(shown) < len(text.strip("\n")) else "")


def as_typed(suffix: str, data: bytes, concealer: Concealer) -> Document | None:
    """A small file of text or code, with no colours or layout. None for any other file."""
    if suffix not in PROSE | MARKDOWN | PROGRAMS or len(data) > MAX_CHARACTERS:
        return None
    if data.startswith((PDF, ZIP, RTF)) or (text := text_in(suffix, data)) is None:
        return None
    text = concealer.conceal(text)
    if suffix not in PROGRAMS:
        return prose(text)
    lines = code_lines(text)
    return within_limits([Block("code", text="\n".join(lines), lines=tuple(map(escape, lines)))])
