"""The three requests that every submission makes, sent straight to the engine's Unix socket.

In a newly forked process, the Docker library and the HTTP stack below it cost several times as much. All
other requests, and all other kinds of connection, go through the library.
"""

import json
import socket
from http.client import HTTPException, HTTPResponse
from typing import Any

from grader.sandbox import engine

STREAMS = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}


def client() -> Any:
    """Something with the library's `create_container_from_config`, `attach_socket` and `start`."""
    return _DirectClient() if engine.facts().socket_path else engine.client()


class _DirectClient:
    def create_container_from_config(self, settings: dict[str, Any]) -> Any:
        with _connect() as connection:
            return json.loads(_post(connection, "create", json.dumps(settings)))

    def attach_socket(self, container: str, streams: dict[str, int]) -> socket.socket:
        """The container has not started, so nothing of its output is read with the engine's answer."""
        query = "&".join(f"{name}={value}" for name, value in streams.items())
        connection = _connect()
        try:
            _post(
                connection, f"{container}/attach?{query}", headers="Connection: Upgrade\r\nUpgrade: tcp\r\n"
            )
        except BaseException:
            connection.close()
            raise
        return connection

    def start(self, container: str) -> None:
        with _connect() as connection:
            _post(connection, f"{container}/start")


def _connect() -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(engine.TIMEOUT_SECONDS)
    connection.connect(engine.facts().socket_path)
    return connection


def _post(connection: socket.socket, path: str, body: str = "", headers: str = "") -> bytes:
    """The body of the engine's answer. Raises OSError unless it succeeded. `body` must be ASCII."""
    request = (
        f"POST /v{engine.facts().api_version}/containers/{path} HTTP/1.1\r\nHost: docker\r\n{headers}"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    connection.sendall(request.encode("ascii"))
    try:
        with HTTPResponse(connection) as answer:
            answer.begin()
            if answer.status >= 300:
                raise OSError(answer.read().decode(errors="replace").strip())
            return answer.read() if answer.status == 201 else b""
    except HTTPException as error:
        raise ConnectionError(f"the engine's answer was cut short ({error!r})") from None
