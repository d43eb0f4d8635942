"""What each kind of file is shown as, and the limits on converting one."""

import re
from base64 import b64decode, b64encode
from html.parser import HTMLParser
from io import BytesIO

import pillow_heif
import pytest
from PIL import Image

from grader.documents.concealing import Concealer, spellings
from grader.documents.converter import Converter
from grader.documents.document import MAX_LINES, MAX_WEIGHT
from grader.documents.plain_text import as_typed
from tests.marking.answers import code, notebook, open_document, pdf, picture, plot, prose, word

ADA = spellings("Ada Okafor", "ada@example.edu", "ada01")
ACTIVE = """<script>alert(1)</script><img src="http://127.0.0.1:9/x.png" onerror="alert(1)">
<a href="javascript:alert(1)">link</a><iframe src="/"></iframe><form id="marks"><input name="work"></form>
<style>body{display:none}</style><p style="background:url(/x)" class="card" data-key="s">Kept.</p>
<svg onload="alert(1)"></svg><video src="/x"></video><meta http-equiv="refresh" content="0"></div></main>
<math href="javascript:alert(1)"><mtext><img src=x onerror=alert(1)></mtext></math><img title='">' src='/y'>
"""


@pytest.fixture(scope="module")
def convert():
    converter = Converter()
    yield converter.convert
    converter.close()


def html_of(document):
    return "".join(block.html + "\n".join(block.lines) for block in document.blocks)


def images_in(document):
    found = re.findall(r'src="data:image/webp;base64,([^"]*)"', html_of(document))
    return [Image.open(BytesIO(b64decode(data))).convert("RGB") for data in found]


def test_each_format_is_known_by_its_content(convert):
    text = "Solved 56é"
    formats = (
        text.encode("utf-16"),
        rb"{\rtf1\ansi Solved 56\'e9}",
        word(text),
        open_document(text),
        pdf(text),
    )
    for data in formats:
        document = convert(".txt", data)
        assert (document.blocks[0].text.strip(), document.problem) == (text, "")


def test_a_pdf_is_shown_as_its_pages(convert):
    document = convert(".pdf", pdf("One", "Two\nThree"))
    red, green, _ = images_in(document)[1].getpixel((400, 1300))
    assert red > 200 > 50 > green
    assert document.blocks[1].tops == pytest.approx((0.09, 0.21), abs=0.02)


def test_a_name_is_painted_out_of_a_pdf(convert):
    data = pdf("Ada Okafor")
    plain, hidden = (convert(".pdf", data, names) for names in ((), ADA))
    name = (106, 165, 290, 192)
    assert images_in(plain)[0].crop(name).convert("L").getextrema()[1] > 200
    assert images_in(hidden)[0].crop(name).convert("L").getextrema()[1] < 100
    assert hidden.blocks[0].text == "[student]"


def test_a_word_file_keeps_its_figures_and_equations(convert):
    squared = "<sSup><e><r><t>n</t></r></e><sup><r><t>2</t></r></sup></sSup>"
    half = f"<f><num>{squared}<r><t>+n</t></r></num><den><r><t>2</t></r></den></f>"
    document = convert(".docx", word("Ada Okafor says ", figure=picture(), equation=half), ADA)
    assert document.blocks[0].text.strip() == "[student] says (n^2+n)/2"
    assert [image.size for image in images_in(document)] == [(240, 120)]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "TIFF", "HEIF"])
def test_pictures(convert, kind):
    pillow_heif.register_heif_opener()
    assert [image.size for image in images_in(convert(".jpg", picture(kind=kind)))] == [(240, 120)]


def test_a_photograph_is_upright_and_says_nothing_of_its_owner(convert):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "Ada Okafor"})
    (image,) = images_in(convert(".jpg", picture(kind="JPEG", exif=exif)))
    assert (image.size, dict(image.getexif())) == ((120, 240), {})


@pytest.mark.parametrize("maths", ["$n^2$", "$$n^2$$", r"\(n^2\)", "\\begin{align}n^2\\end{align}"])
def test_markdown_has_maths_and_tables(convert, maths):
    html = html_of(convert(".md", f"{maths}\n\n|a|b|\n|-|-|\n|1|2|\n\nFrom $5 to $10.".encode()))
    assert "<msup><mi>n</mi><mn>2</mn></msup>" in html
    assert "<td>2</td>" in html and "From $5 to $10." in html


def test_a_notebook_has_its_prose_code_tables_and_plots(convert):
    attached = {"a b.png": {"image/png": b64encode(picture()).decode()}}
    table = {"text/html": "<table><tr><td>42</td></tr></table>", "text/plain": "42"}
    widget = {"text/html": "<script>draw()</script>", "text/plain": "Chart()"}
    cells = (
        prose("# Why\n![](<attachment:a b.png>)", attachments=attached),
        code("def f(): 1", table, plot(), widget),
    )
    document = convert(".ipynb", notebook(*cells))
    assert [(block.kind, block.cell) for block in document.blocks[:3]] == [
        ("prose", 1),
        ("code", 2),
        ("output", 2),
    ]
    for markup in ("<h1>Why</h1>", '<span class="t-keyword">def</span>', "<td>42</td>", "Chart()"):
        assert markup in html_of(document)
    assert len(images_in(document)) == 2


def test_nothing_can_run_or_fetch(convert):
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><script>alert(1)</script><g/></svg>'
    latex = r"$\text{<script>alert(1)</script>} \href{javascript:alert(1)}{x}$"
    documents = [
        convert(".html", ACTIVE.encode()),
        convert(".md", f"{ACTIVE}\n\n{latex} ![](http://127.0.0.1:9/x.png)".encode()),
        convert(
            ".ipynb", notebook(prose(ACTIVE), code(ACTIVE, {"text/html": ACTIVE}, {"text/plain": ACTIVE}))
        ),
        convert(".docx", word(ACTIVE)),
        convert(".py", ACTIVE.encode()),
        as_typed(".txt", ACTIVE.encode(), Concealer()),
        as_typed(".py", ACTIVE.encode(), Concealer()),
    ]
    for document in documents:
        parser, tags = HTMLParser(), []
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.append((tag, dict(attributes)))
        parser.feed(html_of(document))
        assert "Kept." in html_of(document)
        assert {tag for tag, _ in tags} <= {"p", "br", "span", "div", "pre", "math", "mtext", "mrow", "mi"}
        assert {name for _, given in tags for name in given} <= {"class", "data-linked", "display"}
        assert "card" not in {given.get("class") for _, given in tags}
    shown = b64decode(re.search('base64,([^"]*)', html_of(convert(".svg", drawing)))[1])
    assert b"alert" not in shown and b":g />" in shown


@pytest.mark.parametrize(
    ("suffix", "data", "problem"),
    [
        (".txt", b"", "empty"),
        (".pdf", b"%PDF-1.4 and no more", "damaged"),
        (".docx", b"PK\x03\x04", "damaged"),
        (".ipynb", b'{"cells": 3', "damaged"),
        (".pages", bytes(range(256)), ".pages files cannot be shown"),
    ],
)
def test_a_bad_file_gives_the_marker_a_sentence(convert, suffix, data, problem):
    document = convert(suffix, data)
    assert not document.blocks
    assert problem in document.problem


@pytest.mark.parametrize(
    ("suffix", "data"),
    [
        (".txt", b"word " * 100_000),
        (".py", b"\n" * 500_000 + b"x"),
        (".ipynb", notebook(*[code("\n" * 2_000 + "x")] * 50)),
        (".html", b"<br>" * 200_000),
    ],
    ids=["words", "blank lines", "blank cells", "tags"],
)
def test_a_long_file_is_cut_and_says_so(convert, suffix, data):
    document = convert(suffix, data)
    assert "too long" in document.problem
    assert document.weight <= MAX_WEIGHT
    assert sum(len(block.lines) for block in document.blocks) <= MAX_LINES


def test_a_file_that_takes_too_long_does_not_spoil_the_next():
    converter = Converter(seconds=0.5)
    slow = pdf("Slow", drawing="0 0 m 595 842 l 595 0 l 0 842 l f* " * 100_000)
    assert "too long or too much memory" in converter.convert(".pdf", slow).problem
    assert converter.convert(".rtf", rb"{\rtf1 quick}").blocks[0].text == "quick"
    converter.close()


def test_code_is_read_in_the_encoding_that_it_names(convert):
    assert "Привет" in convert(".py", "# coding: cp1251\nx = 'Привет'".encode("cp1251")).blocks[0].text
