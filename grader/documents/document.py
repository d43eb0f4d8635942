"""A converted file. Its HTML is safe to put in a page as it is: nothing in it can run or fetch."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

MAX_WEIGHT = 6 << 20  # of one document; see Block.weight
MAX_LINES = 5_000  # of code in one document
TOO_LONG = "This file is too long to show whole. Download it for the rest."
# Stands where a document shows another of the student's files. The number is a place in Document.linked.
LINKED_PICTURE = '<span class="left-out" data-linked="{}">[A picture that is not in this file]</span>'


class Block(Struct, frozen=True, omit_defaults=True):
    """A page, a notebook's cell or output, or the whole of a file that has neither."""

    kind: Literal["prose", "page", "code", "output"]
    html: str = ""
    text: str = ""  # what it says, to search in
    lines: tuple[str, ...] = ()  # of code, in place of `html`: one for each line of `text`
    tops: tuple[float, ...] = ()  # of a page: how far down each line of `text` is, from 0 to 1
    cell: int = 0  # of a notebook, from 1

    @property
    def weight(self) -> int:
        """What it costs a browser: its length, and more for each tag."""
        markup = self.html + "".join(self.lines)
        return len(markup) + 30 * markup.count("<") + 200 * len(self.lines)


class Document(Struct, frozen=True, omit_defaults=True):
    blocks: tuple[Block, ...] = ()
    problem: str = ""  # why some or all of it is not shown
    linked: tuple[str, ...] = ()  # the names of other files that it shows as pictures

    @property
    def weight(self) -> int:
        return sum(block.weight for block in self.blocks)

    @property
    def has_code(self) -> bool:
        return any(block.kind == "code" for block in self.blocks)


def within_limits(blocks: Iterable[Block]) -> Document:
    """As many of the blocks as a page can take. The rest are never asked for."""
    kept, weight, lines = [], 0, 0
    for block in blocks:
        room = MAX_LINES - lines
        is_cut = len(block.lines) > room
        if is_cut:
            text = "\n".join(block.text.split("\n")[:room])
            block = Block("code", text=text, lines=block.lines[:room], cell=block.cell)
        weight += block.weight
        lines += len(block.lines)
        if weight <= MAX_WEIGHT:
            kept.append(block)
        if is_cut or weight > MAX_WEIGHT:
            return Document(tuple(kept), TOO_LONG)
    return Document(tuple(kept))
