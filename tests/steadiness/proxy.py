"""A socket of our own in front of the Docker engine, which can be cut."""

import socket
import tempfile
import threading
from contextlib import ExitStack, suppress

from grader.sandbox import engine
from tests.support import missing


class Proxy(ExitStack):
    def __init__(self):
        super().__init__()
        self.engine = getattr(engine.client()._custom_adapter, "socket_path", None)
        if not self.engine:
            missing("The Docker engine is not on a Unix socket.")
        path = f"{self.enter_context(tempfile.TemporaryDirectory())}/engine.sock"
        self.url, self.requests, self.sockets = f"unix://{path}", bytearray(), []
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(path)
        self.listener.listen(64)
        self.accepting = threading.Thread(target=self._accept, daemon=True)
        self.accepting.start()
        self.callback(self.cut)

    def _accept(self):
        with suppress(OSError):
            while near := self.listener.accept()[0]:
                far = socket.socket(socket.AF_UNIX)
                self.sockets += [near, far]
                far.connect(self.engine)
                for ends in ((near, far, self.requests), (far, near, bytearray())):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    @staticmethod
    def _pump(source, sink, record):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                record += data
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        with suppress(OSError), self.listener:
            self.listener.shutdown(socket.SHUT_RDWR)
        self.accepting.join()
        for end in self.sockets:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)
