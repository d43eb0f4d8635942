"""A student's process, as the supervisor sees it."""

from __future__ import annotations

import sys

from . import streams, wire
from .relay import NONSENSE
from .streams import INPUT_EXIT, MAX_OUTPUT
from .top_level import MEMORY_EXIT
from .wire import send_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .server import Server

# How each message from a loading process starts: the libraries are in; a statement begins; the result.
READY, STEP, LOADED = b"R", b"S", b"L"


def become_student(server: Server, sink: int, limit_memory: Callable[[], None] | None = None) -> None:
    """In the new process: take on the streams and the limits, and load, announcing each step."""
    streams.take_over()
    sys.argv, sys.dont_write_bytecode = [""], True
    server.loader.install()
    if limit_memory:
        limit_memory()
    sys.setrecursionlimit(sys.getrecursionlimit() + 50)  # our own frames must not count against theirs
    send_frame(sink, READY)
    server.loader.progress.announce = lambda step, patience: send_frame(sink, STEP + bytes([patience]) + step)
    result = server.load()
    streams.flush()
    send_frame(sink, LOADED + result)


class Stopped(Exception):
    """The process has ended, or must. `outcome` is "timeout", "memory" or "crashed"."""

    def __init__(self, outcome: str, why: str, cause: str = "") -> None:
        self.outcome, self.why, self.cause = outcome, why, cause or outcome


def ended(code: int) -> Stopped:
    if code == MEMORY_EXIT:
        return Stopped("memory", "ran out of memory")
    if code == -9:
        return Stopped("memory", "was killed, most likely for using too much memory")
    why = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
    return Stopped("crashed", why, "input" if code == INPUT_EXIT else "")


class Child:
    pid: int

    def __init__(self) -> None:
        self.inbox = bytearray()
        self.output = b""
        self.output_room = MAX_OUTPUT + 1  # one byte over shows that there was more

    def send(self, payload: bytes) -> None:
        raise NotImplementedError

    def pump(self, seconds: float) -> bool:
        """Wait this long at most for bytes to move, and say if any did. Raises Stopped once it has gone."""
        raise NotImplementedError

    def kill(self) -> None:
        raise NotImplementedError

    def has_ended(self) -> bool:
        raise NotImplementedError

    def last_frames(self) -> bytes:
        """End the process, and return its stack as `faulthandler` prints it, where that can be had."""
        return b""

    def keep_output(self, data: bytes) -> None:
        kept = data[: self.output_room]
        self.output += kept
        self.output_room -= len(kept)

    def take_output(self) -> bytes:
        output, self.output = self.output, b""
        return output

    def has_frame(self) -> bool:
        if len(self.inbox) < wire.LENGTH.size:
            return False
        size: int = wire.LENGTH.unpack_from(self.inbox)[0]
        if size > wire.MAX_BYTES:
            raise Stopped("crashed", NONSENSE)
        return len(self.inbox) >= wire.LENGTH.size + size

    def take_frame(self) -> bytes | None:
        if not self.has_frame():
            return None
        end = wire.LENGTH.size + wire.LENGTH.unpack_from(self.inbox)[0]
        payload = bytes(memoryview(self.inbox)[wire.LENGTH.size : end])
        del self.inbox[:end]
        return payload
