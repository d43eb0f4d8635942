"""Where there is no `fork`, as on Windows: a new interpreter, and a new load, for each test."""

from __future__ import annotations

import marshal
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any

from . import wire
from .child import Child, become_student, ended
from .loader import Loader
from .server import Server


class Spawn(Child):
    def __init__(self, code: bytes, setup: dict[str, Any]) -> None:
        super().__init__()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*sys.orig_argv, "spawned"], stdin=pipe, stdout=pipe, stderr=pipe)
        self.pid = self.process.pid
        self.arrivals: queue.Queue[tuple[bool, bytes]] = queue.Queue(maxsize=16)
        for is_output, stream in enumerate((self.process.stdout, self.process.stderr)):
            threading.Thread(target=self._read, args=(stream, is_output), daemon=True).start()
        self.departures: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()
        self.send(code)
        self.send(marshal.dumps({**setup, "files": {}, "outer_files": {}}))

    def _read(self, stream: IO[bytes], is_output: bool) -> None:
        with stream, suppress(queue.Full):
            while data := os.read(stream.fileno(), 1 << 16):
                self.arrivals.put((is_output, data), timeout=600)
            self.arrivals.put((is_output, b""), timeout=600)

    def _write(self) -> None:
        """In a thread, since a process that does not read would block us for ever."""
        assert self.process.stdin
        with suppress(OSError):  # the reader reports the end
            while frame := self.departures.get():
                self.process.stdin.write(frame)
                self.process.stdin.flush()

    def send(self, payload: bytes) -> None:
        self.departures.put(wire.frame(payload))

    def pump(self, seconds: float) -> bool:
        try:
            is_output, data = self.arrivals.get(timeout=seconds)
        except queue.Empty:
            return False
        if is_output:
            self.keep_output(data)
        elif data:
            self.inbox += data
        else:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            self.kill()
            raise ended(self.process.returncode)
        return True

    def has_ended(self) -> bool:
        return self.process.returncode is not None

    def kill(self) -> None:
        self.departures.put(b"")
        self.process.kill()
        self.process.wait()


def main(code: bytes) -> None:
    source, sink = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    setup = marshal.loads(wire.read_frame(source))
    sys.path += setup["site"]
    server = Server(Loader(setup))
    become_student(server, sink)
    server.serve(source, sink)
