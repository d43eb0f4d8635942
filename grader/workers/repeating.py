"""The one loop for whatever the site does again and again, away from any request."""

import logging
import threading
from collections.abc import Callable

from django.db import connection

log = logging.getLogger(__name__)


def repeat(chore: Callable[[], None], seconds: float, woken: threading.Event | None = None) -> None:
    """Do a chore in a thread of its own: now, and again `seconds` after each time, or as soon as `woken`."""
    woken = woken or threading.Event()

    def loop() -> None:
        last_fault = ""
        while True:
            woken.clear()
            try:
                chore()
            except Exception as error:  # what is still to do is in the database, so nothing is lost
                if repr(error) != last_fault:
                    log.exception("A background task failed, and will be tried again.")
                last_fault = repr(error)
                connection.close()
            woken.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()
