"""Students' ids, which also name their folders of reports on any system."""

import re
import unicodedata
from collections.abc import Iterable
from os.path import commonprefix

from grader.text import printable, words

MAX_ID_BYTES = 120
_UNSAFE = re.compile(r'[<>:"/\\|?*\t\n\ufffd]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_id(text: str) -> str:
    """The text itself, if it can be a folder's name."""
    text = _UNSAFE.sub("_", printable(text).encode()[:MAX_ID_BYTES].decode(errors="ignore"))
    return f"_{text}" if not text or _DEVICE.match(text) else text


def shared_start(names: Iterable[str], separators: str) -> str:
    """What all of these names begin with, up to and including a separator."""
    start = commonprefix(list(names))  # noqa: RUF071 (they are not paths)
    return start[: max(map(start.rfind, separators)) + 1]


def slug(name: str) -> str:
    """`Zoë O'Neil` gives `zoe-o-neil`."""
    return safe_id(unicodedata.normalize("NFC", "-".join(words(name)))[:60] or "student")
