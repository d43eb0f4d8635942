"""What long commands show while they work. It goes to stderr, and is a bar only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.text import printable

BAR_SECONDS, LOG_SECONDS = 0.1, 10  # between updates


def say(text: str) -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[object], None]]:
    """Gives a function to call as each item is saved."""
    done, last = 0, time.monotonic()
    bar = None
    if total and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        # With a thread to refresh it, workers could not be forked.
        bar = Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task = bar.add_task(title, total=total)
        bar.start()

    def advance(_: object) -> None:
        nonlocal done, last
        done += 1
        if time.monotonic() - last > (BAR_SECONDS if bar else LOG_SECONDS):
            last = time.monotonic()
            if bar:
                bar.update(task, completed=done, refresh=True)
            else:
                warn(f"{title}: {done:,} of {total:,}")

    try:
        yield advance
    except KeyboardInterrupt:
        warn(f"Stopped, with {done:,} of {total:,} saved. Run the same command again to go on.")
        raise
    finally:
        if bar:
            bar.stop()
