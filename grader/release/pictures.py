"""The pictures that go out with a handout: those that its instructions and its skeletons' prose show."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from urllib.parse import unquote

from markdown_it import MarkdownIt

from grader.course.assignment import Assignment
from grader.course.skeleton import file_skeleton
from grader.course.sources import sources
from grader.errors import FairmarkError
from grader.files import Files
from grader.text import decode

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp")


class _AddressFinder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.addresses += [value for key, value in attrs if key in ("src", "href") and value]


def links_in(markdown: str, folder: str = "") -> list[str]:
    """The paths that some Markdown in this folder shows or links to."""
    parser = _AddressFinder()
    parser.feed(MarkdownIt().render(markdown))
    paths = (unquote(re.split("[#?]", address)[0]) for address in parser.addresses)
    return [posixpath.normpath(posixpath.join(folder, path)) for path in paths]


def _prose(assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Each released text, with its folder. A solution region's text is gone from it."""
    yield "", decode(assignment.handout)
    for path in assignment.spec.files:
        with suppress(FairmarkError):  # for the making of the skeleton to report
            for source in sources(path, file_skeleton(path, assignment.solution[path])):
                if not source.is_code:
                    yield posixpath.dirname(path), source.text


def shown_pictures(assignment: Assignment) -> Files:
    """Of the files beside the reference. Those under data/ or `provided:` go out in any case."""
    paths = {path for folder, text in _prose(assignment) for path in links_in(text, folder)}
    return {
        path: data
        for path, data in assignment.solution.items()
        if path in paths and path.lower().endswith(_PICTURES) and path not in assignment.spec.files
    }
