"""Each of a student's files is converted once, and the result is kept in the gradebook."""

import logging
import threading
import time
from collections.abc import Mapping, Sequence
from weakref import WeakValueDictionary

import msgspec
from django.db.models.functions import Length

from grader.documents.concealing import Concealer
from grader.documents.converter import Converter, ConverterError
from grader.documents.document import Document
from grader.documents.plain_text import MAX_CHARACTERS, PROSE, as_typed, suffix_of
from grader.files import digest
from grader.gradebook.database import writing
from grader.gradebook.models import Blob
from grader.marking.models import StoredDocument

FORMAT = 1  # raise it when files are to be converted afresh
PATIENCE = 40  # seconds, after which no more of one student's files are begun
log = logging.getLogger(__name__)
_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()  # by key, while a thread has one


class Conversions:
    """One attempt's files. `files` gives each path's digest, and `hidden` the names to take out."""

    def __init__(self, files: Mapping[str, str], hidden: Sequence[str] = ()) -> None:
        self.files, self.hidden = files, tuple(hidden)
        self._typed: dict[str, Document | None] = {}

    def missing(self, paths: Sequence[str]) -> list[str]:
        """Those that have yet to be converted. Plain text never needs to be."""
        self._read_as_typed([path for path in paths if suffix_of(path) in PROSE])
        keys = {path: self._key(path) for path in paths if not self._is_plain(path)}
        if not keys:
            return []
        stored = set(StoredDocument.objects.filter(key__in=keys.values()).values_list("key", flat=True))
        return [path for path, key in keys.items() if key not in stored]

    def document(self, path: str) -> Document | None:
        """It parses nothing. Code or Markdown that is not converted is given as typed."""
        if self._is_plain(path):
            return self._typed[path]
        data = StoredDocument.objects.filter(key=self._key(path)).values_list("data", flat=True).first()
        converted = msgspec.msgpack.decode(data, type=Document) if data else None
        if converted and converted.blocks:
            return converted
        self._read_as_typed([path])
        return self._typed[path] or converted

    def convert(self, paths: Sequence[str], converter: Converter) -> None:
        """This can take a minute, so it is not for a web request. A fault of ours is only logged."""
        give_up = time.monotonic() + PATIENCE
        for path in self.missing(paths):
            key = self._key(path)
            with _locks.setdefault(key, threading.Lock()):  # another thread may be converting the same file
                if time.monotonic() > give_up or StoredDocument.objects.filter(key=key).exists():
                    continue
                data = bytes(Blob.objects.get(digest=self.files[path]).data)
                try:
                    document = converter.convert(suffix_of(path), data, self.hidden)
                except ConverterError as error:
                    log.warning("%s", error)
                    return
                with writing():
                    StoredDocument(key, msgspec.msgpack.encode(document)).save()

    def _key(self, path: str) -> str:
        return digest(FORMAT, self.files[path], suffix_of(path), self.hidden)

    def _is_plain(self, path: str) -> bool:
        if suffix_of(path) not in PROSE:
            return False
        self._read_as_typed([path])
        return self._typed[path] is not None

    def _read_as_typed(self, paths: Sequence[str]) -> None:
        if not (unread := [path for path in paths if path not in self._typed]):
            return
        blobs = Blob.objects.filter(digest__in=[self.files[path] for path in unread])
        small = dict(
            blobs.alias(size=Length("data")).filter(size__lte=MAX_CHARACTERS).values_list("digest", "data")
        )
        for path in unread:
            self._typed[path] = None
            if (data := small.get(self.files[path])) is not None:
                self._typed[path] = as_typed(suffix_of(path), bytes(data), Concealer(self.hidden))
