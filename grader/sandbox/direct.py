"""The three requests that every submission makes, sent straight to the engine's Unix socket.

In a newly forked process, the Docker library and the HTTP stack below it cost several times as much. All
other requests, and all other kinds of connection, go through the library.
"""

import json
import socket
from typing import Any

from grader.sandbox import engine

STREAMS = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}


def client() -> Any:
    """Something with the library's `create_container_from_config`, `attach_socket` and `start`."""
    return _DirectClient() if engine.facts().socket_path else engine.client()


class _DirectClient:
    def create_container_from_config(self, settings: dict[str, Any]) -> Any:
        with _post("create", json.dumps(settings).encode()) as connection:
            return json.loads(_rest(connection))

    def attach_socket(self, container: str, streams: dict[str, int]) -> socket.socket:
        query = "&".join(f"{name}={value}" for name, value in streams.items())
        return _post(f"{container}/attach?{query}", headers="Connection: Upgrade\r\nUpgrade: tcp\r\n")

    def start(self, container: str) -> None:
        _post(f"{container}/start").close()


def _post(path: str, body: bytes = b"", headers: str = "") -> socket.socket:
    """The connection, read up to the end of the answer's headers. Raises OSError unless it succeeded."""
    facts, connection = engine.facts(), socket.socket(socket.AF_UNIX)
    # In HTTP/1.0, an answer's body is never in chunks: it is all that comes until the connection closes.
    request = (
        f"POST /v{facts.api_version}/containers/{path} HTTP/1.0\r\nHost: docker\r\n{headers}"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    try:
        connection.settimeout(engine.TIMEOUT_SECONDS)
        connection.connect(facts.socket_path)
        connection.sendall(request.encode() + body)
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (waiting := connection.recv(4096, socket.MSG_PEEK)):
                raise ConnectionError("the engine hung up")
            headers_so_far, end, _ = (head + waiting).partition(b"\r\n\r\n")
            head += connection.recv(len(headers_so_far + end) - len(head))
        if head.split()[1:2] not in ([b"101"], [b"200"], [b"201"], [b"204"]):
            raise OSError(_rest(connection).decode(errors="replace").strip())
    except BaseException:
        connection.close()
        raise
    return connection


def _rest(connection: socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))
