"""Starting a judge process. This imports next to nothing, so that a pre-check can start one at once."""

import os
import subprocess
import sys
from pathlib import Path

import grader
from grader.python.boot import ENVIRONMENT

_START = "import sys; sys.path[:] = sys.argv[1:]; from grader.judge.serving import main; main()"
_PERSONAL = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_CURRENT_TEST", "PYTHONWARNINGS", "PYTHONOPTIMIZE")
_early: list["subprocess.Popen[bytes]"] = []


def start_early() -> None:
    """Have a process import pytest now, while the caller gets its first job ready."""
    _early.append(_start())


def take() -> "subprocess.Popen[bytes]":
    return _early.pop() if _early else _start()


def _start() -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if name not in _PERSONAL}
    # Not the working folder: a student's select.py may be there.
    ours, paths = str(Path(grader.__file__).parents[1]), map(os.path.abspath, sys.path)
    safe = [path for path in paths if path == ours or path != os.getcwd()]
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, *safe, ours],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=environment | ENVIRONMENT,
        start_new_session=True,  # Ctrl-C is for its owner, whose going it notices
    )
