"""A Word or OpenDocument file as HTML that has yet to be cleaned."""

from base64 import b64encode
from html import escape
from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring
from zipfile import ZipFile

import mammoth

BODY = "word/document.xml"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATHS = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_STYLES = "u => u\np[style-name='Title'] => h1:fresh"
_ODT_TAGS = {
    "h": "h2",
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
}
_ODT_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}


def office_html(data: bytes) -> tuple[str, str] | None:
    """The HTML, and a sentence on what it lacks. None if this zip is no such file."""
    archive = ZipFile(BytesIO(data))
    names = archive.namelist()
    if BODY in names:
        has_drawings = any(name.startswith(("word/charts/", "word/diagrams/", "word/ink/")) for name in names)
        html = mammoth.convert_to_html(_with_equations_as_text(archive), style_map=_STYLES).value
    elif "content.xml" in names:
        has_drawings = any(name.startswith("Object") for name in names)
        html = _odt_html(fromstring(archive.read("content.xml")), archive)
    else:
        return None
    if has_drawings:
        return html, "It has a chart or drawing that cannot be shown here. Download it to see that."
    return html, ""


def _local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _with_equations_as_text(archive: ZipFile) -> BytesIO:
    """Mammoth would leave Word's equations out, without a trace."""
    body = fromstring(archive.read(BODY))
    for element in body.iter():
        if element.tag in (f"{_MATHS}oMathPara", f"{_MATHS}oMath"):
            text, element.tag = _equation(element), f"{_WORD}r"
            element.clear()
            SubElement(SubElement(element, f"{_WORD}rPr"), f"{_WORD}i")
            SubElement(element, f"{_WORD}t").text = text
    with ZipFile(out := BytesIO(), "w") as copy:
        for name in set(archive.namelist()):
            copy.writestr(name, tostring(body) if name == BODY else archive.read(name))
    return out


def _equation(element: Element) -> str:
    """On one line, as in `(n^2 + n)/2`."""
    kind = _local(element)
    if kind == "t":
        return element.text or ""
    parts = [_equation(child) for child in element if not _local(child).endswith("Pr")]
    inner = "".join(parts)
    grouped = inner if len(inner) <= 1 or inner.isdigit() else f"({inner})"

    def sign(name: str, usual: str) -> str:
        given = element.find(f"{_MATHS}{kind}Pr/{_MATHS}{name}")
        return usual if given is None else given.get(f"{_MATHS}val", "")

    match kind:
        case "num":
            return f"{grouped}/"
        case "den":
            return grouped
        case "sup" | "deg" if inner:
            return f"^{grouped} " if kind == "deg" else f"^{grouped}"
        case "sub" | "lim" if inner:
            return f"_{grouped}"
        case "rad":
            return f"\N{SQUARE ROOT}{''.join(parts[:-1])}({''.join(parts[-1:])})"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
        case "nary":
            return sign("chr", "\N{INTEGRAL}") + "".join(parts[:-1]) + " " + "".join(parts[-1:])
        case "acc":
            return inner + sign("chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
        case "func" | "mr":
            return " ".join(parts)
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(parts)
    return inner


def _odt_html(element: Element, archive: ZipFile) -> str:
    kind = _local(element)
    if kind in ("annotation", "tracked-changes", "automatic-styles"):
        return ""
    if kind in _ODT_SPACES:
        return _ODT_SPACES[kind]
    if kind == "image":
        name = element.get("{http://www.w3.org/1999/xlink}href", "")
        data = archive.read(name) if name in archive.NameToInfo else b""
        return f'<img src="data:image/png;base64,{b64encode(data).decode()}">'
    children = (_odt_html(child, archive) + escape(child.tail or "") for child in element)
    inner = escape(element.text or "") + "".join(children)
    return f"<{_ODT_TAGS[kind]}>{inner}</{_ODT_TAGS[kind]}>" if kind in _ODT_TAGS else inner
