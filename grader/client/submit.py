"""Hand work in to a Fairmark service, and wait for its public results.

It talks to the service with the standard library alone, so that a handout can carry it.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from getpass import getpass
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from grader.client.zips import zipped
from grader.course.settings import is_loopback
from grader.errors import FairmarkError
from grader.reports.saving import save
from grader.text import listed, printable

WAIT = 600  # seconds
MAX_UPLOAD = 25 << 20
TRIES = 5
CONNECT_SECONDS, ANSWER_SECONDS = 10, 120


class Unreachable(FairmarkError):
    """The service did not answer. It may on another try."""


class LacksEarlierFiles(FairmarkError):
    """Nothing was handed in, as the service wants to know whether to keep these."""

    def __init__(self, lacking: list[str]) -> None:
        super().__init__(f"Your last attempt had {listed(lacking)}, and this one does not.")


class _TimedHttps(HTTPSConnection):
    def connect(self) -> None:
        """A plain HTTP service may meet a handshake with silence, so that gets less time than an answer."""
        self.timeout = CONNECT_SECONDS
        try:
            super().connect()
        except TimeoutError:
            raise TimeoutError(
                f"no HTTPS connection in {CONNECT_SECONDS} s. Check the address, and that it serves HTTPS"
            ) from None
        self.sock.settimeout(ANSWER_SECONDS)


class _Handler(HTTPSHandler):
    def https_open(self, req: Request) -> HTTPResponse:
        return self.do_open(_TimedHttps, req)


def _warn(text: str) -> None:
    print(printable(" ".join(text.split())), file=sys.stderr, flush=True)


class Client:
    def __init__(self, server: str, token: str) -> None:
        try:
            parts = urlsplit(server.strip() if "://" in server else f"https://{server.strip()}")
            host, _ = parts.hostname or "", parts.port
        except ValueError:
            host = ""
        if not host or parts.scheme not in ("http", "https"):
            raise FairmarkError(f"{server!r} is not a server's address, such as https://grading.example.edu.")
        if "://" not in server and is_loopback(host) and parts.port != 443:  # as `fairmark serve` listens
            parts = parts._replace(scheme="http")
        if parts.scheme == "http" and not is_loopback(host):
            raise FairmarkError(f"{server} would carry your token unencrypted. Use its https:// address.")
        if not (token and token.isascii() and token.isprintable()):
            raise FairmarkError("Set FAIRMARK_TOKEN to a token from the site's Account page.")
        self.site, self.token = f"{parts.scheme}://{parts.netloc}", token
        self.opener = build_opener(_Handler, ProxyHandler({} if is_loopback(host) else None))

    def _ask(self, path: str, data: bytes | None = None) -> dict[str, Any]:
        request = Request(self.site + path, data, {"Content-Type": "application/octet-stream"})
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with self.opener.open(request, timeout=ANSWER_SECONDS) as response:
                status, body = response.status, response.read()
        except HTTPError as error:
            status, body = error.code, error.read()
        except (OSError, HTTPException) as error:
            raise Unreachable(f"{self.site} does not answer: {getattr(error, 'reason', error)}.") from None
        if status >= 500:
            raise Unreachable(f"{self.site} is in trouble (HTTP {status}).")
        try:
            answer = dict(json.loads(body))
        except (ValueError, TypeError):
            answer = {}
        if status == 409 and "lacking" in answer:
            raise LacksEarlierFiles(answer["lacking"])
        if "receipt" not in answer:
            unknown = f"{self.site} did not answer as Fairmark does (HTTP {status}). Check the address."
            raise FairmarkError(answer.get("error", unknown))
        return answer

    def send(self, assignment: str, name: str, data: bytes, earlier: str | None = None) -> dict[str, Any]:
        """Trying again is safe: the same work gets the same receipt."""
        path = (
            f"/api/assignments/{quote(assignment, safe='')}/submit?name={quote(os.fsencode(name), safe='')}"
        )
        if earlier:
            path += f"&earlier={earlier}"
        for tried in range(1, TRIES + 1):
            try:
                return self._ask(path, data)
            except Unreachable as error:
                problem = error
            if tried < TRIES:
                _warn(f"{problem} Trying again ({tried + 1} of {TRIES}).")
                time.sleep(2**tried / 8)
        raise FairmarkError(f"{problem} There is no receipt, so submit again.")

    def result(
        self, receipt: dict[str, Any], wait: float, show: Callable[[str], None] = lambda line: None
    ) -> dict[str, Any] | None:
        """None if there is none in time. `show` gets a line for each test as it ends."""
        end, answer = time.monotonic() + wait, receipt
        shown: set[str] = set()
        while "pause" in answer:
            for line in answer.get("so_far", ()):
                if line not in shown:
                    shown.add(line)
                    show(line)
            if (left := end - time.monotonic()) <= 0:
                return None
            time.sleep(min(answer["pause"], left))
            try:
                answer = self._ask(f"/api/receipts/{receipt['receipt']}")
            except Unreachable as error:
                if "receipt" in answer:  # once for each outage
                    _warn(f"{error} Your work is handed in. Still waiting for its result.")
                answer = {"pause": 2}
        return answer


def _packed(path: Path, assignment: str | None) -> tuple[str, str, bytes]:
    """The assignment, and the name and bytes of the one file to send."""
    if path.is_dir():
        from grader.client.manifest import read_manifest
        from grader.client.work import read_own

        manifest = read_manifest(path)
        return assignment or manifest.name, manifest.packed, zipped(read_own(path, manifest).files)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_UPLOAD + 1)
    except OSError as error:
        raise FairmarkError(f"{path} cannot be read: {error.strerror}.") from None
    if not assignment:
        raise FairmarkError(f"Say which assignment {path.name} is for, with --assignment NAME.")
    return assignment, path.name, data


def _send_or_ask(client: Client, assignment: str, name: str, data: bytes) -> dict[str, Any]:
    try:
        return client.send(assignment, name, data, "ask")
    except LacksEarlierFiles as lack:
        print(printable(str(lack)))
    choices = {"k": "keep", "keep": "keep", "d": "drop", "drop": "drop"}
    with suppress(EOFError):
        answer = input("Keep the earlier files in this attempt, or drop them? [keep/drop/cancel] ")
        if earlier := choices.get(answer.strip().lower()):
            return client.send(assignment, name, data, earlier)
    raise FairmarkError("Nothing was handed in. Submit again, and answer keep or drop.")


def submit(
    path: Path,
    server: str | None,
    assignment: str | None,
    junit: Path | None,
    wait: float = WAIT,
    earlier: str | None = None,
) -> int:
    """Send a handout's folder or one file. The exit code is 0 if every public test passed, bonus apart."""
    from grader.client.ci import inert

    def show(text: str) -> None:
        print(inert(printable(text)), flush=True)

    if not (server := server or os.environ.get("FAIRMARK_SERVER")):
        raise FairmarkError("Say where to submit, with --server URL or FAIRMARK_SERVER.")
    assignment, name, data = _packed(path, assignment)
    if len(data) > MAX_UPLOAD:
        raise FairmarkError(f"The work is larger than {MAX_UPLOAD >> 20} MB, the limit. Nothing was sent.")
    token = os.environ.get("FAIRMARK_TOKEN") or (getpass("Token: ") if sys.stdin.isatty() else "")
    client = Client(server, token.strip())
    if earlier is None and sys.stdin.isatty():
        receipt = _send_or_ask(client, assignment, name, data)
    else:  # with nobody to ask, the service keeps the earlier files that the assignment asks for
        receipt = client.send(assignment, name, data, earlier)
    show(receipt["text"])
    if wait <= 0:
        return 0
    try:
        result = client.result(receipt, wait, show)
    except FairmarkError as error:
        show(str(error))
        result = None
    if result is None:
        print("\nYour work is handed in, but there is no result yet. It will be on the receipt's page.")
        return 2
    show(f"\n{result['report']}")
    if junit:
        save(junit, result["junit"].encode())
    if result["state"] == "not_graded":
        return 2
    return 0 if result["passed"] else 1
