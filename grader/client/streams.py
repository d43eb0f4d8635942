"""Output that nobody reads any more, as after `| head`, is dropped, and the work goes on."""

import errno
import io
import sys
from typing import Any


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows's word for it
                raise
            return len(data)


def outlive_readers() -> None:
    for name in ("stdout", "stderr"):
        old = getattr(sys, name)
        if old and old is getattr(sys, f"__{name}__") and not old.isatty():
            old.flush()
            pipe = _Pipe(old.fileno(), "w", closefd=False)
            eager = old.line_buffering or old.write_through
            new = io.TextIOWrapper(io.BufferedWriter(pipe), old.encoding, old.errors, line_buffering=eager)
            setattr(sys, name, new)
