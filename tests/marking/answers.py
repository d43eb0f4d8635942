"""Invented answers in each format."""

import json
from base64 import b64encode
from io import BytesIO
from zipfile import ZipFile

import docx
from docx.oxml import parse_xml
from PIL import Image, ImageDraw


def picture(text="A sketch", kind="PNG", size=(240, 120), **options):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((10, 10), text, "navy")
    image.save(out := BytesIO(), kind, **options)
    return out.getvalue()


def pdf(*pages, drawing="1 0 0 rg 100 100 200 200 re f"):
    """Each page has its lines at the top, and a red square below."""
    font = "<</Font<</F<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    size = "/MediaBox[0 0 595 842]"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        lines = " ".join(f"({line}) Tj 0 -100 Td" for line in text.split("\n"))
        stream = f"BT /F 18 Tf 50 750 Td {lines} ET {drawing}"
        objects += [
            f"<</Type/Page/Parent 2 0 R{size}/Contents {len(objects) + 2} 0 R/Resources{font}>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj{content} endobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def word(*paragraphs, figure=None, equation=""):
    document = docx.Document()
    for text in paragraphs:
        last = document.add_paragraph(text)
    if equation:
        space = "http://schemas.openxmlformats.org/officeDocument/2006/math"
        last._p.append(parse_xml(f'<oMath xmlns="{space}">{equation}</oMath>'))
    if figure:
        document.add_picture(BytesIO(figure))
    document.save(out := BytesIO())
    return out.getvalue()


def open_document(text):
    with ZipFile(out := BytesIO(), "w") as archive:
        archive.writestr("content.xml", f'<o:document xmlns:o="o" xmlns:t="t"><t:p>{text}</t:p></o:document>')
    return out.getvalue()


def prose(source, **more):
    return {"cell_type": "markdown", "source": source, "metadata": {}, **more}


def code(source, *outputs):
    shown = [{"output_type": "display_data", "data": data, "metadata": {}} for data in outputs]
    return {"cell_type": "code", "source": source, "metadata": {}, "execution_count": 1, "outputs": shown}


def plot():
    return {"image/png": b64encode(picture()).decode(), "text/plain": "<Figure>"}


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
