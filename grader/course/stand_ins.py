"""What takes a solution region's place in the skeleton, when the region gives no text of its own."""

import ast
import re
from bisect import bisect_left

from grader.course.markers import as_comment
from grader.course.python_code import Function, first_line, indent_of

Spans = list[tuple[int, int]]  # the line numbers of each region's two markers
PROMPT = "your code here"
_JAVA_TOKEN = re.compile(
    r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"?|\'\\?.\'|->|\w+|\S|\n'
)


def for_python(lines: list[str], spans: Spans, tree: ast.Module) -> list[str]:
    inside: dict[int, bool] = {}  # for each line that starts a statement: is it in a function?
    pending: list[tuple[ast.AST, bool]] = [(tree, False)]
    while pending:
        node, in_function = pending.pop()
        if isinstance(node, ast.stmt):
            inside.setdefault(first_line(node), in_function)
        in_function |= isinstance(node, Function)
        pending += ((child, in_function) for child in ast.iter_child_nodes(node))
    starts, texts = sorted(inside), []
    for begin, end in spans:
        index = bisect_left(starts, begin)
        first = starts[index] if index < len(starts) and starts[index] < end else begin
        indent = indent_of(lines[first - 1])
        if inside.get(first):
            texts.append(f"{indent}raise NotImplementedError")
        elif indent and first in inside:  # a class or a loop may have no other statement
            texts.append(f"{indent}pass  # {PROMPT}")
        else:
            texts.append(f"{indent}# {PROMPT}")
    return texts


def comments(lines: list[str], spans: Spans) -> list[str]:
    """For any language: a comment of the marker's own kind."""
    return [indent_of(lines[begin - 1]) + as_comment(PROMPT, lines[begin - 1]) for begin, _ in spans]


def for_java(lines: list[str], spans: Spans) -> list[str]:
    """A method that no longer returns would not compile, so a region that ends one throws."""
    ends_with_return = _lines_that_close_a_returning_block("\n".join(lines))
    texts = comments(lines, spans)
    for index, (begin, end) in enumerate(spans):
        opened, last_return = ends_with_return.get(end, (begin, 0))
        if opened < begin < last_return:
            texts[index] = (
                f'{indent_of(lines[begin - 1])}throw new UnsupportedOperationException("{PROMPT}");'
            )
    return texts


def _lines_that_close_a_returning_block(text: str) -> dict[int, tuple[int, int]]:
    """For each line between a block's last token and its `}`: where it opened, and its last `return`."""
    found: dict[int, tuple[int, int]] = {}
    blocks: list[tuple[int, bool]] = []  # the line of each open `{`, and whether statements follow it
    line, last_line, last_return, previous, throws = 1, 1, 0, "", False
    for token in _JAVA_TOKEN.findall(text):
        if token == "{":
            blocks.append((line, throws or previous in (")", "else", "try", "->")))
        elif token == "}" and blocks:
            opened, has_statements = blocks.pop()
            if has_statements:
                found |= dict.fromkeys(range(last_line + 1, line), (opened, last_return))
        elif token in ("return", "throw"):
            last_return = line
        line += token.count("\n")
        if token != "\n" and not token.startswith(("//", "/*")):
            previous, last_line = token, line
            throws = token == "throws" or (throws and token not in "{;")
    return found
