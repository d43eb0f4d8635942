"""Where a handout's check.py starts."""

import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from grader.client.command_line import run
from grader.client.streams import outlive_readers
from grader.errors import FairmarkError
from grader.text import printable

if TYPE_CHECKING:
    import pytest


def configure_pytest(config: "pytest.Config", folder: Path) -> None:
    import pytest

    from grader.client.manifest import read_kit
    from grader.client.work import read_own
    from grader.judge.pytest_plugin import configure

    try:
        manifest, assignment = read_kit(folder)
        configure(config, assignment, read_own(folder, manifest), folder)
    except FairmarkError as error:
        raise pytest.UsageError(printable(str(error))) from None


def main(handout: str, arguments: list[str]) -> int:
    outlive_readers()
    for stream in (sys.stdout, sys.stderr):  # a Windows console or pipe may lack a character
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(100_000)  # looking for garbage among the imports takes a tenth of a run
    atexit.register(gc.freeze)
    try:
        return run("python check.py", arguments, Path(handout))
    except FairmarkError as error:
        print(printable(str(error)), file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
