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
        self.output = bytearray()

    def send(self, payload: bytes) -> None:
        raise NotImplementedError

    def pump(self, seconds: float) -> None:
        """Wait this long at most for bytes to move. Raises Stopped once the process has gone."""
        raise NotImplementedError

    def kill(self) -> None:
        raise NotImplementedError

    def keep_output(self, data: bytes) -> None:
        self.output += data[: MAX_OUTPUT + 1 - len(self.output)]  # one byte over shows that there was more

    def take_frame(self) -> bytes | None:
        if len(self.inbox) < wire.LENGTH.size:
            return None
        end = wire.LENGTH.size + wire.LENGTH.unpack_from(self.inbox)[0]
        if end > wire.MAX_BYTES + wire.LENGTH.size:
            raise Stopped("crashed", "wrote to the grader's channel")
        if len(self.inbox) < end:
            return None
        payload = bytes(self.inbox[wire.LENGTH.size : end])
        del self.inbox[:end]
        return payload
