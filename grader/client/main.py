"""Where a handout's check.py starts."""

import atexit
import gc
import sys
from pathlib import Path

from grader.client.command_line import run
from grader.client.streams import outlive_readers
from grader.errors import FairmarkError
from grader.text import printable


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
