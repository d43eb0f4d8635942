"""Markdown as Jupyter shows it, with tables, maths and coloured code. The HTML has yet to be cleaned."""

import re
from functools import cache
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from grader.documents.highlighting import code_block


def _maths(latex: str, is_block: bool) -> str:
    try:
        mathml = convert(latex, display="block" if is_block else "inline")
    except Exception:  # it has a class of error for each kind of slip
        return f"<code>{escape(latex)}</code>"
    return re.sub(r"<mi>([a-z]{2,6})</mi>", r"<mo>\1</mo>", mathml)  # so that `log` has space around it


@cache
def _parser(with_html: bool) -> MarkdownIt:
    def highlight(code: str, language: str, _: str) -> str:
        return "\n".join(code_block(code, language).lines)

    def render(_: Any, tokens: Any, place: int, *__: Any) -> str:
        return _maths(tokens[place].content, is_block=tokens[place].type != "math_inline")

    parser = MarkdownIt("js-default", {"html": with_html, "highlight": highlight})
    parser.use(texmath_plugin, delimiters="brackets").use(amsmath_plugin)
    parser.use(dollarmath_plugin, allow_digits=False, double_inline=True, allow_labels=False)
    for kind in ("math_inline", "math_inline_double", "math_block", "math_block_eqno", "amsmath"):
        parser.add_render_rule(kind, render)
    return parser


def markdown_html(text: str, with_html: bool = True) -> str:
    """Without `with_html`, a tag in the text is shown as it was typed."""
    return str(_parser(with_html).render(text))
