"""The standard streams of a student's process."""

from __future__ import annotations

import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_OUTPUT = 16 << 10
INPUT_EXIT = 198
_MAX_READS = 1000


class _Output(io.RawIOBase):
    """Unbuffered up to the cap, so that a time-out loses nothing; past it, printing is nearly free."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.room = descriptor, MAX_OUTPUT + 1

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        if self.room > 0:
            self.room -= os.write(self.descriptor, bytes(data)[: self.room])
        return len(data)

    def close(self) -> None:
        """A wrapper that the student made, and then dropped, must not take the stream with it."""


class _NoInput(io.RawIOBase):
    """Always at its end. While the code loads, a loop that asks again and again is ended."""

    is_loading = True
    reads = 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        self.reads += 1
        if self.is_loading and self.reads > _MAX_READS:
            os._exit(INPUT_EXIT)
        return 0

    def close(self) -> None:
        """`exit()` closes it, and the next statement may ask for input."""


_outputs = (_Output(1), _Output(2))
_input = _NoInput()


def take_over() -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    stdin = io.TextIOWrapper(io.BufferedReader(_input), "utf-8")
    stdout, stderr = (
        io.TextIOWrapper(stream, "utf-8", "backslashreplace", write_through=True)  # type: ignore[type-var]
        for stream in _outputs
    )
    vars(sys).update(stdin=stdin, stdout=stdout, stderr=stderr)
    vars(sys).update(__stdin__=stdin, __stdout__=stdout, __stderr__=stderr)


def flush() -> None:
    """The student may have put buffered streams in place of ours."""
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105
            stream.flush()
        except Exception:
            pass


def reset_output() -> None:
    """A test begins."""
    _input.is_loading = False
    for stream in _outputs:
        stream.room = MAX_OUTPUT + 1
