"""Each of a student's files is converted once, and the result is kept in the gradebook."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import msgspec
from django.db.models.functions import Length

from grader.documents.concealing import Concealer
from grader.documents.converter import Converter
from grader.documents.document import Document
from grader.documents.plain_text import MAX_CHARACTERS, PROSE, as_typed, suffix_of
from grader.files import digest
from grader.gradebook.database import writing
from grader.gradebook.models import Blob
from grader.marking.models import StoredDocument

FORMAT = 1  # raise it when files are to be converted afresh
PATIENCE = 40  # seconds, after which no more of one student's files are begun
_in_progress: set[str] = set()
_finished = threading.Condition()


class Conversions:
    """Some of one attempt's files. `files` gives each path's digest, and `hidden` the names to take out."""

    def __init__(self, files: Mapping[str, str], hidden: Sequence[str] = ()) -> None:
        self.files, self.hidden = files, tuple(hidden)

    def key(self, path: str) -> str:
        return digest(FORMAT, self.files[path], suffix_of(path), self.hidden)

    def missing(self) -> list[str]:
        """The paths that have yet to be converted. Plain text never needs to be."""
        keys = {path: self.key(path) for path in self.files}
        stored = set(StoredDocument.objects.filter(key__in=keys.values()).values_list("key", flat=True))
        unstored = [path for path in self.files if keys[path] not in stored]
        return [path for path in unstored if suffix_of(path) not in PROSE or not self._as_typed(path)]

    def document(self, path: str) -> Document | None:
        """It parses nothing. Code or Markdown that is not converted is given as typed."""
        data = StoredDocument.objects.filter(key=self.key(path)).values_list("data", flat=True).first()
        converted = msgspec.msgpack.decode(data, type=Document) if data else None
        if converted and converted.blocks:
            return converted
        return self._as_typed(path) or converted

    def convert(self, converter: Converter) -> None:
        """This can take a minute, so it is not for a web request."""
        give_up = time.monotonic() + PATIENCE
        for path in self.missing():
            key = self.key(path)
            with _alone(key):
                if time.monotonic() > give_up or StoredDocument.objects.filter(key=key).exists():
                    continue
                data = bytes(Blob.objects.get(digest=self.files[path]).data)
                document = converter.convert(suffix_of(path), data, self.hidden)
                with writing():
                    StoredDocument(key, msgspec.msgpack.encode(document)).save()

    def _as_typed(self, path: str) -> Document | None:
        blobs = Blob.objects.filter(digest=self.files[path]).annotate(size=Length("data"))
        small = blobs.filter(size__lte=MAX_CHARACTERS).first()
        return as_typed(suffix_of(path), bytes(small.data), Concealer(self.hidden)) if small else None


@contextmanager
def _alone(key: str) -> Iterator[None]:
    """Wait for any other thread that is converting the same file."""
    with _finished:
        _finished.wait_for(lambda: key not in _in_progress)
        _in_progress.add(key)
    try:
        yield
    finally:
        with _finished:
            _in_progress.remove(key)
            _finished.notify_all()
