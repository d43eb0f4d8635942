"""Pictures as `data:` addresses. Each is drawn afresh, so none of the student's bytes reaches a browser."""

from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from xml.etree import ElementTree

from PIL import Image, ImageOps, ImageSequence
from pillow_heif import register_heif_opener

MAX_SIDE = 1800  # pixels
MAX_FRAMES = 40  # of a scan
# Not every format that Pillow knows: for some, it would run another program.
FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIF"]
_SVG = "{http://www.w3.org/2000/svg}"
_ACTIVE = {"script", "foreignObject", "a", "set", "animate", "iframe", "handler", "listener"}

register_heif_opener()  # for an iPhone's photographs


def address(image: Image.Image) -> str:
    """Upright, on white, and without the camera's record of who took it and where."""
    image.draft("RGB", (MAX_SIDE, MAX_SIDE))
    upright = ImageOps.exif_transpose(image)
    upright.thumbnail((MAX_SIDE, MAX_SIDE))
    flat = Image.new("RGB", upright.size, "white")
    clear = upright.convert("RGBA")
    flat.paste(clear, mask=clear)
    flat.save(out := BytesIO(), "WEBP", quality=75, method=1)
    return f"data:image/webp;base64,{b64encode(out.getvalue()).decode()}"


def addresses(data: bytes) -> Iterator[str]:
    """One for a picture, or for each page of a scan. Raises UnidentifiedImageError for another file."""
    if b"<svg" in data[:2000] and data.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
        yield _drawing(data)
        return
    image = Image.open(BytesIO(data), formats=FORMATS)
    if image.format != "TIFF":
        yield address(image)
        return
    for frame in islice(ImageSequence.Iterator(image), MAX_FRAMES):
        yield address(frame.copy())


def _drawing(data: bytes) -> str:
    """In an <img>, a browser runs and fetches nothing of an SVG. This is for one opened in a tab."""
    root = ElementTree.fromstring(data.strip())
    if root.tag != f"{_SVG}svg":
        raise ValueError("This is not a drawing.")
    for element in root.iter():
        element[:] = [child for child in element if _is_passive(child.tag)]
        for name, value in list(element.attrib.items()):
            is_outside = name.endswith("href") and not value.startswith(("#", "data:image/png"))
            if name.lower().startswith("on") or is_outside:
                del element.attrib[name]
    return f"data:image/svg+xml;base64,{b64encode(ElementTree.tostring(root)).decode()}"


def _is_passive(tag: str) -> bool:
    return tag.startswith(_SVG) and tag.removeprefix(_SVG) not in _ACTIVE
