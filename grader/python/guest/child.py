"""A student's process, as the supervisor sees it."""

from __future__ import annotations

from . import wire
from .loader import MEMORY_EXIT
from .server import MAX_OUTPUT


class Stopped(Exception):
    """The process has ended, or must. `outcome` is "timeout", "memory" or "crashed"."""

    def __init__(self, outcome: str, why: str) -> None:
        self.outcome, self.why = outcome, why


def ended(code: int) -> Stopped:
    if code == MEMORY_EXIT:
        return Stopped("memory", "ran out of memory")
    if code == -9:
        return Stopped("memory", "was killed, most likely for using too much memory")
    return Stopped("crashed", f"was killed by signal {-code}" if code < 0 else f"exited with status {code}")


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
            raise Stopped("crashed", "wrote to the grader's channel")
        return len(self.inbox) >= wire.LENGTH.size + size

    def take_frame(self) -> bytes | None:
        if not self.has_frame():
            return None
        end = wire.LENGTH.size + wire.LENGTH.unpack_from(self.inbox)[0]
        payload = bytes(memoryview(self.inbox)[wire.LENGTH.size : end])
        del self.inbox[:end]
        return payload
