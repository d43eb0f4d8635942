"""Convert files in a process of their own, with limits on time and memory.

A small file can keep a parser busy for ever. A bad file never raises: its Document has a `problem`.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

import msgspec

from grader.documents.document import Document
from grader.errors import FairmarkError

MAX_BYTES = 50 << 20
MAX_SECONDS = 15.0  # of the processor, for one file
MAX_WAIT = 120.0  # by the clock
MAX_MEMORY = 1536 << 20
_KEPT_VARIABLES = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")  # and so no password


class ConverterError(FairmarkError):
    """Our fault, and not the file's. It is worth trying again."""


class Order(msgspec.Struct):
    suffix: str
    data: bytes
    hidden: Sequence[str]  # see concealing.spellings
    seconds: float


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(4) + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Empty if the other side has ended."""
    size = int.from_bytes(stream.read(4))
    message = stream.read(size)
    return message if len(message) == size else b""


class Converter:
    """For one thread. Its process starts with the first file, and lasts until `close`."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self.seconds = seconds
        self._process: subprocess.Popen[bytes] | None = None

    def convert(self, suffix: str, data: bytes, hidden: Sequence[str] = ()) -> Document:
        if len(data) > MAX_BYTES:
            return Document(problem=f"It is larger than {MAX_BYTES >> 20} MB, and is not shown. Download it.")
        is_new = self._process is None
        process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        watch = threading.Timer(MAX_WAIT, process.kill)
        watch.daemon = True
        watch.start()
        try:
            if not is_new or receive(process.stdout):
                send(process.stdin, msgspec.msgpack.encode(Order(suffix, data, hidden, self.seconds)))
                if answer := receive(process.stdout):
                    return msgspec.msgpack.decode(answer, type=Document)
            code = process.wait()
        except OSError:
            code = 1
        finally:
            watch.cancel()
        self.close()
        # Status 1 is Python's own, as for a library that is not installed.
        if sys.platform != "win32" and code in (1, -signal.SIGKILL, -signal.SIGTERM):
            raise ConverterError("The process that reads students' documents did not start, or was stopped.")
        return Document(problem="It takes too long or too much memory to show. Download it.")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError, ValueError):
                process.communicate()


def _start() -> "subprocess.Popen[bytes]":
    variables = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    variables["OPENBLAS_NUM_THREADS"] = "1"  # each of its threads would take a share of the memory
    command = [sys.executable, "-P", "-m", "grader.documents.child"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=variables)
