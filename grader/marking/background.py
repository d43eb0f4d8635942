"""Threads that convert files for the site, so that no request has to."""

import logging
import threading
from collections.abc import Callable, Hashable
from queue import Empty, LifoQueue

from django.db import connection

from grader.documents.converter import Converter
from grader.errors import FairmarkError

IDLE_SECONDS = 120  # after which a thread gives up its converter's process
Errand = Callable[[Converter], None]
log = logging.getLogger(__name__)


class Background:
    """The newest errand is run first, as someone is likeliest to be waiting for it."""

    def __init__(self, threads: int) -> None:
        self._unstarted = threads
        self._queue: LifoQueue[tuple[Hashable, Errand]] = LifoQueue()
        self._unfinished: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()

    def start(self, name: Hashable, errand: Errand) -> threading.Event:
        """Queue an errand, unless one of that name is unfinished. The event is set when it ends."""
        with self._lock:
            if name not in self._unfinished:
                self._unfinished[name] = threading.Event()
                self._queue.put((name, errand))
            for _ in range(self._unstarted):
                threading.Thread(target=self._work, daemon=True).start()
            self._unstarted = 0
            return self._unfinished[name]

    def _work(self) -> None:
        converter = Converter()
        while True:
            try:
                name, errand = self._queue.get(timeout=IDLE_SECONDS)
            except Empty:
                converter.close()
                continue
            try:
                errand(converter)
            except FairmarkError as error:
                log.warning("Work could not be prepared for markers. %s", error)
            except Exception:
                log.exception("Work could not be prepared for markers.")
            connection.close()
            with self._lock:
                self._unfinished.pop(name).set()
