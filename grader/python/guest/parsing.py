"""Source text to statements, losing only the blocks that are not Python."""

from __future__ import annotations

import _ast

from .statements import IMPORTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_CONTINUES = ("else", "elif", "except", "finally")
_DEFINES = r"(?m)^(?:async +)?(def|class) +(\w+)|^(\w+)(?: *: *\w+)? *=(?!=)"
# Comments, strings, brackets, and the start of a line that cannot be inside a bracket.
_TOKENS = r"""(?mx) \#.* | \\\n | [()\[\]{}] | ^(?:def|class|import|from)\b
    | \"\"\"(?:\\[\s\S]|[^\\])*?\"\"\" | '''(?:\\[\s\S]|[^\\])*?'''
    | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'?"""


class Broken:
    """A block that does not parse."""

    def __init__(self, error: BaseException, first_line: int, text: str) -> None:
        import re

        self.error = error
        self.line = first_line + min(max(getattr(error, "lineno", None) or 1, 1), text.count("\n") + 1) - 1
        self.names, self.title = set(), "some text"
        if found := re.search(_DEFINES, text):
            name = found[2] or found[3]
            kind = {"def": "function", "class": "class", None: "assignment to"}[found[1]]
            self.names, self.title = {name}, f"the {kind} `{name}`"


def _compile(text: str, first_line: int = 1) -> list[_ast.stmt]:
    # Given a real file's name, Python would take an error's line from there.
    tree = compile(text + "\n", "<block>", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, _ast.Module)
    if first_line > 1:
        import ast

        ast.increment_lineno(tree, first_line - 1)
    return [part for statement in tree.body for part in _one_name_each(statement)]


def _one_name_each(statement: _ast.stmt) -> list[_ast.stmt]:
    """Split `import a, b`, so that a missing a does not take b with it."""
    if not isinstance(statement, IMPORTS):
        return [statement]
    return [type(statement)(**{**vars(statement), "names": [name]}) for name in statement.names]


def parse_whole(text: str, first_line: int = 1) -> list[_ast.stmt] | None:
    """None unless all of it is Python."""
    try:
        return _compile(text, first_line)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _enclosed(text: str) -> dict[int, int]:
    """Where each string, pair of brackets and continued line starts, and where it ends."""
    import re

    spans: dict[int, int] = {}
    opened: list[int] = []
    for token in re.finditer(_TOKENS, text):
        first = token[0][0]
        if first in "([{":
            opened.append(token.start())
        elif first in ")]}" and opened:
            spans[opened.pop()] = token.end()
        elif first in "\"'":
            spans[token.start()] = token.end()
        elif first == "\\":
            spans[token.start()] = token.end() + 1  # it reaches into the next line
        elif first.isalpha():
            opened.clear()
    return spans


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    """The first line's number and the lines of each top-level statement, judged by indentation."""
    spans = sorted(_enclosed(text).items(), reverse=True)
    block: list[str] = []
    first_line, offset, enclosed_until, is_decorated = 1, 0, 0, False
    for line in text.split("\n"):
        while spans and spans[-1][0] < offset:
            enclosed_until = max(enclosed_until, spans.pop()[1])
        if offset >= enclosed_until and line[:1] not in " \t#":
            continues = is_decorated or line.partition(":")[0].partition(" ")[0] in _CONTINUES
            if block and not continues:
                yield first_line, block
                first_line, block = first_line + len(block), []
            is_decorated = line.startswith("@")
        block.append(line)
        offset += len(line) + 1
    yield first_line, block


def _is_whole(statement: _ast.stmt, lines: list[str], row: int) -> bool:
    """Whether the lines from this row on, though indented, can be no part of the statement above them."""
    body = getattr(statement, "body", None)
    if not body or isinstance(body[-1], _ast.Return):
        return True
    depths = (len(line) - len(line.lstrip()) for line in lines[row:] if line.strip())
    return not lines[row - 1].strip() and max(depths, default=0) < body[0].col_offset


def _sound_part(lines: list[str], first_line: int, error_line: int) -> list[_ast.stmt]:
    """The statement at the head of a block, if the error is only in stray text that follows it."""
    for row in range(min(error_line, len(lines)) - 1, max(error_line - 20, 0), -1):
        if above := parse_whole("\n".join(lines[:row]), first_line):
            return above if _is_whole(above[-1], lines, row) else []
    return []


def parse_blocks(text: str, first_line: int, translate: Callable[[str], str]) -> Iterator[_ast.stmt | Broken]:
    """For text that does not parse as a whole. `translate` turns IPython's syntax into Python."""
    for number, lines in _blocks(text):
        number += first_line - 1
        block = "\n".join(lines)
        if (statements := parse_whole(block, number)) is not None:
            yield from statements
            continue
        try:
            yield from _compile(translate(block), number)
        except (SyntaxError, ValueError, RuntimeError, MemoryError) as error:
            if block.startswith(('"""', "'''")) and text.count(block[:3]) % 2:  # it was never closed
                yield Broken(error, number, lines[0])
                rest = text.split("\n")[number - first_line + 1 :]
                yield from parse_blocks("\n".join(rest), number + 1, translate)
                return
            above = _sound_part(lines, number, getattr(error, "lineno", None) or 1)
            yield from above
            yield Broken(error, number, "\n" * len(lines) if above else block)
