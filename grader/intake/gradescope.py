"""Gradescope's export: numbered folders, and one file that says whose they are."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import yaml
from dateutil import parser

from grader.errors import FairmarkError
from grader.intake.archives import DAMAGE
from grader.intake.entries import TreeEntry
from grader.intake.lms import Author, Part
from grader.intake.names import safe_id, slug
from grader.text import printable

METADATA = "submission_metadata.yml"
MAX_BYTES = 200 << 20
MAX_DEPTH = 100


def gradescope(entries: list[TreeEntry]) -> Iterator[Part]:
    """A group's folder is given to each member."""
    metadata = next((entry for entry in entries if entry.name == METADATA), None)
    if metadata is None:
        return
    if metadata.size > MAX_BYTES:
        raise FairmarkError(f"{METADATA} is larger than the limit of {MAX_BYTES >> 20} MB.")
    times, submitters = {}, defaultdict[str, dict[str, dict[str, str]]](lambda: defaultdict(dict))
    try:
        for path, text in _scalars(metadata.read()):
            match path:
                case (folder, "created_at"):
                    with suppress(ValueError, OverflowError):
                        times[folder] = parser.parse(text)
                case (folder, "submitters", place, key):
                    submitters[folder][place][key] = printable(text).strip()
    except (yaml.YAMLError, *DAMAGE):
        raise FairmarkError(f"{METADATA} is damaged. Export the submissions from Gradescope again.") from None
    for entry in entries:
        people = submitters[entry.name].values()
        for person in people:
            name, email, number = (person.get(key, "") for key in ("name", "email", "sid"))
            key = email.lower() or number or f"{slug(name)}-{entry.name}"
            logins, group = tuple(filter(None, (email, number))), entry.name if len(people) > 1 else ""
            author = Author(key, name or key, safe_id(key), {"gradescope": key}, logins, group)
            yield Part(entry, author, "" if entry.children else entry.name, entry.name, times.get(entry.name))


def _scalars(data: bytes) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each shallow value with its keys. Streamed, as the file also holds every result that there ever was."""
    path: list[str] = []
    places: list[int] = []  # how many nodes each open collection has had
    mappings: list[bool] = []
    anchors: dict[str | None, str] = {}
    for event in yaml.parse(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.CollectionEndEvent):
            del path[-1], places[-1], mappings[-1]
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = event.value
            text = anchors.get(event.anchor, "")
            if path:
                places[-1] += 1
                if mappings[-1] and places[-1] % 2:
                    path[-1] = text.lstrip(":")
                elif not mappings[-1]:
                    path[-1] = str(places[-1])
                elif len(path) <= 4 and not isinstance(event, yaml.CollectionStartEvent):
                    yield tuple(path), text
            if isinstance(event, yaml.CollectionStartEvent):
                if len(path) > MAX_DEPTH:
                    raise FairmarkError(f"{METADATA} is nested more than {MAX_DEPTH} deep.")
                path.append("")
                places.append(0)
                mappings.append(isinstance(event, yaml.MappingStartEvent))
