"""A command as a plain process, with no isolation."""

import os
import secrets
import select
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.sandbox.channel import WRITE_SECONDS

_TEMPORARY = tempfile.gettempdir()  # as it is now: a judge later gives its tests one of their own


class LocalProcess:
    """A Channel. The command makes its own scratch folder, and removes it."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], user: int | None = None
    ) -> None:
        self.scratch = [str(Path(_TEMPORARY, f"fairmark-{secrets.token_hex(8)}"))]
        self.errors = tempfile.TemporaryFile(dir=_TEMPORARY)  # noqa: SIM115
        identity: dict[str, Any] = {} if user is None else {"user": user, "group": user, "extra_groups": []}
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            cwd=_TEMPORARY,
            env=environment,
            start_new_session=True,  # Ctrl-C is for its owner, which then closes it in good order
            **identity,
        )
        if self.process.stdin and os.name == "posix":
            os.set_blocking(self.process.stdin.fileno(), False)

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self.process.stdin.fileno(), rest) :]
            except BlockingIOError:
                if not select.select([], [self.process.stdin], [], WRITE_SECONDS)[1]:
                    raise TimeoutError("the command did not read") from None

    def read(self, size: int, seconds: float) -> bytes:
        assert self.process.stdout
        if os.name == "posix" and not select.select([self.process.stdout], [], [], seconds)[0]:
            raise TimeoutError("the command did not answer")
        return os.read(self.process.stdout.fileno(), min(size, 1 << 16))

    def post_mortem(self) -> tuple[str, str]:
        self.errors.seek(0)
        return "unknown", self.errors.read(4000).decode(errors="replace")

    def close(self) -> None:
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            self.process.communicate(timeout=10)
        self.process.kill()
        self.process.wait()
        self.errors.close()
