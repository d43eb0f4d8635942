"""What a container and a local process have in common."""

import os
import threading
from typing import NoReturn, Protocol

WRITE_SECONDS = 120  # for the command to take what is written to it
STARTING = threading.Lock()  # held while a container exists that would not yet end with its owner


def exit_with_sandboxes() -> NoReturn:
    """End this process at once. A sandbox that is only half made would outlive it, so wait for that."""
    STARTING.acquire(timeout=30)
    os._exit(1)


class Channel(Protocol):
    """A running command's standard input and output. Reads and writes raise OSError if it has gone."""

    scratch: list[str]  # the folders that it can write to; the first is for its files

    def write(self, data: bytes) -> None: ...

    def read(self, size: int, seconds: float) -> bytes:
        """At most `size` bytes, or none at the end of its output. Raises TimeoutError."""

    def post_mortem(self) -> tuple[str, str]:
        """Why it went ("memory", "itself" or "unknown"), and the end of its standard error."""

    def close(self) -> None:
        """Close its input. The command must take that as the signal to exit."""
