"""The guest as a plain process: the same limits and verdicts, and no isolation."""

import os
import secrets
import select
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.python.boot import ARGUMENTS
from grader.python.runtime import ENVIRONMENT

_INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")


class LocalProcess:
    def __init__(self, user: int | None = None) -> None:
        self.scratch = [str(Path(tempfile.gettempdir(), f"fairmark-{secrets.token_hex(8)}"))]
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        identity: dict[str, Any] = {} if user is None else {"user": user, "group": user, "extra_groups": []}
        self.process = subprocess.Popen(
            [getattr(sys, "_base_executable", sys.executable), *ARGUMENTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            cwd=tempfile.gettempdir(),
            env={name: os.environ[name] for name in _INHERITED if name in os.environ} | ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for its owner, which then closes it in good order
            **identity,
        )

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def read(self, size: int, seconds: float) -> bytes:
        assert self.process.stdout
        if os.name == "posix" and not select.select([self.process.stdout], [], [], seconds)[0]:
            raise TimeoutError("the guest did not answer")
        return os.read(self.process.stdout.fileno(), size)

    def post_mortem(self) -> tuple[str, str]:
        self.errors.seek(0)
        return "unknown", self.errors.read(4000).decode(errors="replace")

    def close(self) -> None:
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            self.process.communicate(timeout=10)
        self.process.kill()
        self.process.wait()
        self.errors.close()
