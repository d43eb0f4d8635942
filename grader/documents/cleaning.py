"""The one way by which a student's HTML, or HTML made from their file, gets into a Block."""

import re
from base64 import b64decode
from collections.abc import Mapping
from html import escape, unescape
from typing import Literal
from urllib.parse import unquote

import nh3

from grader.documents import pictures
from grader.documents.concealing import Concealer
from grader.documents.document import LINKED_PICTURE, MAX_WEIGHT, Block
from grader.documents.highlighting import COLOURS
from grader.text import printable

_TEXT = """p div span br hr h1 h2 h3 h4 h5 h6 blockquote pre code kbd samp b strong i em u s del ins mark
small sub sup ul ol li dl dt dd table caption thead tbody tfoot tr th td figure figcaption img center"""
_MATHS = """math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup
msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd"""
TAGS = {*_TEXT.split(), *_MATHS.split()}  # no links, forms, frames or media
ATTRIBUTES = {
    "img": {"src"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form"},
    "mover": {"accent"},
    "mfrac": {"linethickness"},
    "mspace": {"width"},
}
_TAG = re.compile(r"(<[^<>]*>)")
_LINE_END = re.compile(r"</(?:p|div|h\d|li|tr|pre)>|<br>")
_PICTURE = re.compile(r'<img(?: src="([^"<>]*)")?>')


class Cleaner:
    """For one document. It counts the room that pictures take, and notes those that are other files."""

    def __init__(self, concealer: Concealer) -> None:
        self.concealer = concealer
        self.linked: list[str] = []
        self.is_whole = True  # no picture was left out
        self._room = MAX_WEIGHT * 3 // 4

    def block(
        self,
        kind: Literal["prose", "output"],
        html: str,
        cell: int = 0,
        attached: Mapping[str, str] | None = None,
    ) -> Block:
        """`attached` gives the `data:` address of each picture that the HTML calls `attachment:NAME`."""
        safe = nh3.clean(
            self._concealed(printable(html)),
            tags=TAGS,
            clean_content_tags={"script", "style", "title", "annotation", "svg", "template", "iframe"},
            attributes={"*": set(), **ATTRIBUTES},
            allowed_classes={"span": set(COLOURS.values())},
            url_schemes={"data", "attachment"},
            link_rel=None,
            attribute_filter=lambda tag, name, value: re.sub("[<>]", "", value),
        )
        text = unescape(_TAG.sub("", _LINE_END.sub("\n", safe)))
        shown = _PICTURE.sub(lambda found: self._picture(unescape(found[1] or ""), attached or {}), safe)
        return Block(kind, shown, text, cell=cell)

    def _concealed(self, html: str) -> str:
        pieces = _TAG.split(html)
        for place in range(0, len(pieces), 2):  # between the tags
            text = unescape(pieces[place])
            if (concealed := self.concealer.conceal(text)) != text:
                pieces[place] = escape(concealed)
        return "".join(pieces)

    def _picture(self, source: str, attached: Mapping[str, str]) -> str:
        """Every <img> is replaced by this, so no address of the student's is left."""
        if source.startswith("attachment:"):
            source = attached.get(unquote(source.removeprefix("attachment:")), "")
        if source and not source.startswith("data:"):
            self.linked.append(unquote(source).replace("\\", "/").rpartition("/")[2])
            return LINKED_PICTURE.format(len(self.linked) - 1)
        if self._room > 0 and (address := _redrawn(source)):
            self._room -= len(address)
            return f'<img src="{address}" alt="A picture of the student\'s">'
        self.is_whole = False
        return '<span class="left-out">[A picture that cannot be shown here]</span>'


def _redrawn(source: str) -> str:
    try:
        return next(pictures.addresses(b64decode(source.partition("base64,")[2])))
    except Exception:  # whatever is wrong with one picture, the rest of the document is worth showing
        return ""
