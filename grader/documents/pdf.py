"""A PDF's pages as pictures, each with its text."""

from collections.abc import Iterator
from typing import Any

import pypdfium2
from PIL import ImageDraw

from grader.documents import pictures
from grader.documents.concealing import Concealer
from grader.documents.document import Block
from grader.text import printable

WIDTH = 1240  # pixels: 150 to the inch, on A4
MAX_CHARACTERS = 20_000  # of a page's text


def pdf_pages(data: bytes, concealer: Concealer) -> Iterator[Block]:
    document = pypdfium2.PdfDocument(data)
    document.init_forms()  # or answers typed into a form would not be drawn
    for number, page in enumerate(document, 1):
        yield _page(page, f"Page {number} of {len(document)}", concealer)
        page.close()


def _page(page: Any, title: str, concealer: Concealer) -> Block:
    width, height = page.get_size()
    bitmap = page.render(scale=min(WIDTH / width, pictures.MAX_SIDE / height))
    image, to_pixels = bitmap.to_pil(), bitmap.get_posconv(page).to_bitmap
    letters = page.get_textpage()
    count = min(letters.count_chars(), MAX_CHARACTERS)
    codes = (pypdfium2.raw.FPDFText_GetUnicode(letters, place) for place in range(count))
    text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes).replace("\r", " ")

    def box(place: int) -> tuple[int, int, int, int]:
        left, bottom, right, top = letters.get_charbox(place, loose=True)
        (x1, y1), (x2, y2) = to_pixels(left, top), to_pixels(right, bottom)
        return min(x1, x2) - 1, min(y1, y2) - 1, max(x1, x2) + 1, max(y1, y2) + 1

    pen = ImageDraw.Draw(image)
    for start, end in concealer.spans(text):
        for place in range(start, end):
            pen.rectangle(box(place), fill="black")
    starts = [0] + [place + 1 for place, letter in enumerate(text[:-1]) if letter == "\n"]
    tops = tuple(round(box(start)[1] / image.height, 3) for start in starts if text)
    html = (
        f'<img src="{pictures.address(image)}" alt="{title}" width="{image.width}" height="{image.height}">'
    )
    return Block("page", html, printable(concealer.conceal(text)), tops=tops)
