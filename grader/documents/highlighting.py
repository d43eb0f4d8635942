"""Code in colours, a line at a time. The classes are styled in the reports' stylesheet."""

from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

from grader.documents.document import Block
from grader.documents.plain_text import code_lines

COLOURS = {
    Comment: "t-comment",
    Keyword: "t-keyword",
    Operator.Word: "t-keyword",
    String: "t-string",
    Number: "t-number",
    Name.Function: "t-name",
    Name.Class: "t-name",
    Name.Decorator: "t-name",
    Name.Builtin: "t-builtin",
}


@cache
def lexer_for(language: str) -> Lexer | None:
    """By an extension, such as `.py`, or a name, such as `python`."""
    try:
        if language.startswith("."):
            return get_lexer_for_filename(f"file{language}", stripnl=False)
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@cache
def _colour(token: _TokenType) -> str:
    return next((name for kind, name in COLOURS.items() if is_token_subtype(token, kind)), "")


def code_block(code: str, language: str, cell: int = 0) -> Block:
    plain = code_lines(code)
    text, lexer = "\n".join(plain), lexer_for(language)
    if lexer is None:
        return Block("code", text=text, lines=tuple(map(escape, plain)), cell=cell)
    lines: list[list[str]] = [[]]
    for token, value in lexer.get_tokens(text + "\n"):
        for place, piece in enumerate(value.split("\n")):
            if place:
                lines.append([])
            if piece.strip() and (colour := _colour(token)):
                lines[-1].append(f'<span class="{colour}">{escape(piece)}</span>')
            else:
                lines[-1].append(escape(piece))
    return Block("code", text=text, lines=tuple(map("".join, lines[: len(plain)])), cell=cell)
