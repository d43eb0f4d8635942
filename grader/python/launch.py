"""Starting the interpreter that will become the guest: in a container, or as a local process."""

import os
import sys

from grader.files import Files
from grader.python.boot import ARGUMENTS, ENVIRONMENT, guest_code
from grader.python.guest.clock import OWN_MEMORY_MB
from grader.python.runtime import Runtime
from grader.sandbox.channel import Channel
from grader.sandbox.local import LocalProcess

SCRATCH_MB = 64  # what the code may write, beyond the files that it is given
# What a local Python, or a compiler that it starts, needs of our own environment.
_INHERITED = (
    *("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "LD_LIBRARY_PATH", "PYTHONHOME"),
    *("JAVA_HOME", "SDKROOT", "DEVELOPER_DIR"),
)


def prepare(runtime: Runtime) -> None:
    """Do once, before forking, what each fork would otherwise do for itself. It is cheap to call again."""
    guest_code(runtime.python)
    if runtime.kind == "docker":
        from grader.sandbox import container

        container.prepare()


def launch(runtime: Runtime, memory_mb: int, files: Files, user: int | None = None) -> Channel:
    """With room for these files, and for code that takes `memory_mb`. `user` is for a local process."""
    if runtime.kind == "local":
        python = getattr(sys, "_base_executable", sys.executable)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        return LocalProcess([python, *ARGUMENTS], inherited | ENVIRONMENT, user)
    from grader.sandbox.container import Container, Sizes

    files_mb = sum(len(data) + 4096 for data in files.values()) >> 20
    # The guest holds up to three copies of the files while it reads them in.
    sizes = Sizes(memory_mb + OWN_MEMORY_MB + 3 * files_mb, SCRATCH_MB + files_mb)
    return Container(runtime.image, [*runtime.command, *ARGUMENTS], ENVIRONMENT, sizes)
