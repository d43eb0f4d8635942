"""The student's half of what a test and their code would share in one process.

The test's patches, environment, files and random state come in. Printing, warnings, log records, files and
random state go out. judge/surroundings.py is the other half.
"""

from __future__ import annotations

import io
import os
import sys

from . import values
from .patches import ABSENT, Patch, Patches
from .shared_folder import SharedFolder
from .wire import Unsendable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_CAPTURED = 8 << 20  # bytes printed in one call, for a test that reads them
MAX_EVENTS = 100_000


def random_state() -> tuple[Any, Any]:
    """Of `random` and of numpy's own generator, each as plain data or None."""
    python, numpy = sys.modules.get("random"), sys.modules.get("numpy.random")
    of_numpy = None
    if numpy:
        name, keys, *rest = numpy.get_state()
        of_numpy = (name, keys.tobytes(), *rest)
    return (python.getstate() if python and hasattr(python, "getstate") else None), of_numpy


def set_random_state(of_python: Any, of_numpy: Any) -> None:
    if of_python:
        values.import_library("random").setstate(of_python)
    if of_numpy and "numpy" in sys.modules:
        numpy, (name, keys, position, *rest) = sys.modules["numpy"], of_numpy
        if position in range(625):  # numpy does not check it
            numpy.random.set_state((name, numpy.frombuffer(keys, "uint32"), position, *rest))


def class_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _own_state(kind: str, name: str) -> Any:
    if kind == "module":
        return name in sys.modules
    if kind == "stream":
        return getattr(sys, name)
    return os.environ.get(name) if kind == "variable" else os.stat(".").st_ino


class _Captured(io.RawIOBase):
    """Keeps what is printed for the test, and passes it on for the report."""

    def __init__(self, owner: GuestSurroundings, name: str) -> None:
        self.owner, self.name, self.stream = owner, name, getattr(sys, name)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def write(self, data: Any) -> int:
        owner, data = self.owner, bytes(data)
        owner.captured += len(data)
        if owner.captured <= MAX_CAPTURED:
            if not owner.events or owner.events[-1][0] != self.name:
                owner.events.append((self.name, bytearray()))
            owner.events[-1][1].extend(data)
            self.stream.write(data.decode(errors="replace"))
        return len(data)

    def close(self) -> None:
        """A wrapper that the student made, and then dropped, must not take the stream with it."""


class GuestSurroundings:
    def __init__(self, patches: Patches, find_owner: Callable[[str, str], Any]) -> None:
        self.patches, self.find_owner = patches, find_owner
        self.events: list[tuple[str, Any]] = []
        self.captured = 0
        self.streams: tuple[Any, Any] | None = None  # the usual ones, while the test captures
        self.catcher: Any = None
        self.filters: Any = None  # see `_warning_filters` in judge/surroundings.py
        self.displaced: dict[str, Any] = {}  # the modules that the test has put stand-ins for
        self.folders: dict[str, SharedFolder] = {}
        self.random: tuple[Any, Any] | None = None
        self.watched: tuple[tuple[str, str], ...] = ()  # see `watched_state` in judge/surroundings.py
        self.usual: list[Any] = []

    def start(self, originals: Any) -> None:
        """Once the code has loaded. `originals` are the files that it was given."""
        self.folders["work"] = SharedFolder(os.getcwd())
        self.folders["work"].start(originals)

    def effects(self) -> tuple[Any, ...]:
        if self.captured > MAX_CAPTURED or len(self.events) > MAX_EVENTS:
            raise Unsendable(f"more than {MAX_CAPTURED >> 20} MB of output, or {MAX_EVENTS:,} warnings")
        found = [(name, bytes(data) if type(data) is bytearray else data) for name, data in self.events]
        self.events, self.captured = [], 0
        for name, folder in self.folders.items():
            if (changes := folder.changes()) or folder.is_partial:
                found.append(("files", (name, changes, folder.is_partial)))
        if self.random and self.random != (state := random_state()):
            self.random = state
            found.append(("random", state))
        for each, usual in zip(self.watched, self.usual, strict=True):
            if _own_state(*each) != usual:
                found.append(("unshared", each))
        return tuple(found)

    def note_own_state(self) -> None:
        """Once the test's changes are made. Any other is the code's."""
        # A module that the tests look for counts as the code's doing, even if it came with the load.
        self.usual = [False if kind == "module" else _own_state(kind, name) for kind, name in self.watched]

    # One method for each thing that the test can send.

    def take_patches(self, patches: tuple[Any, ...]) -> None:
        self.patches.all = []
        for module, path, name, held in patches:
            if (owner := self.find_owner(module, path)) is not None:
                value, original = held[0] if held else ABSENT, vars(owner).get(name, ABSENT)
                self.patches.all.append(Patch(owner, name, value, original))

    def take_environment(self, changes: tuple[Any, ...]) -> None:
        for name, value in changes:
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def take_watched(self, watched: tuple[tuple[str, str], ...]) -> None:
        self.watched = watched

    def take_arguments(self, arguments: tuple[str, ...]) -> None:
        sys.argv[:] = arguments

    def take_recursion_limit(self, limit: int) -> None:
        sys.setrecursionlimit(limit + 50)  # with room for our own frames

    def take_random(self, state: tuple[Any, Any]) -> None:
        set_random_state(*state)
        self.random = random_state()

    def take_root(self, root: str) -> None:
        """Give the test's folders the same paths here, so that any path that it passes is good."""
        os.makedirs(f"{root}/tmp", exist_ok=True)
        if not os.path.lexists(f"{root}/work"):
            os.symlink(self.folders["work"].root, f"{root}/work")
        self.folders["tmp"] = SharedFolder(f"{root}/tmp")

    def take_files(self, news: tuple[str, Any]) -> None:
        self.folders[news[0]].take(news[1])

    def take_file(self, file: tuple[str, bytes]) -> None:
        """One of the tests' own, whose path is an argument."""
        if not os.path.exists(file[0]):
            os.makedirs(os.path.dirname(file[0]) or ".", exist_ok=True)
            with open(file[0], "wb") as stream:
                stream.write(file[1])

    def take_directory(self, path: str) -> None:
        os.chdir(os.path.join(self.folders["work"].root, path))

    def take_capturing(self, is_on: bool) -> None:
        if is_on and not self.streams:
            self.streams = sys.stdout, sys.stderr
            sys.stdout, sys.stderr = (
                io.TextIOWrapper(_Captured(self, name), "utf-8", "backslashreplace", "", write_through=True)
                for name in ("stdout", "stderr")
            )
        elif self.streams and not is_on:
            (sys.stdout, sys.stderr), self.streams = self.streams, None

    def take_warnings(self, filters: Any) -> None:
        warnings = values.import_library("warnings")
        self.filters, is_on = filters, filters is not None
        if is_on and not self.catcher:
            self.catcher = warnings.catch_warnings()
            self.catcher.__enter__()
            warnings.simplefilter("always")
            warnings.showwarning = self._note_warning
        elif self.catcher and not is_on:
            self.catcher.__exit__(None, None, None)
            self.catcher = None

    def _note_warning(self, warning: Warning, *_: object) -> None:
        """One that the test makes an error is raised here, where the code can catch it."""
        re = values.import_library("re")
        classes = [class_name(kind) for kind in type(warning).__mro__]
        for is_error, kind, pattern in self.filters:
            if kind in classes and re.match(pattern, str(warning), re.IGNORECASE):
                if is_error:
                    raise warning
                break
        self.events.append(("warning", warning))

    def take_logging(self, _: bool) -> None:
        logging = values.import_library("logging")
        root_level = logging.root.level

        def emit(record: Any) -> None:
            own_level = logging.getLogger(record.name).getEffectiveLevel()
            is_asked_for = record.levelno >= (root_level if own_level == 1 else own_level)
            trace = logging.Formatter().formatException(record.exc_info) if record.exc_info else ""
            self.events.append(
                ("log", (record.name, record.levelno, record.getMessage(), trace, is_asked_for))
            )

        handler = logging.Handler()
        handler.emit = emit
        logging.root.addHandler(handler)
        logging.root.setLevel(1)  # the test may want more than the code asked for

    def take_modules(self, stand_ins: tuple[tuple[str, Any], ...]) -> None:
        for name, module in self.displaced.items():
            if module is ABSENT:
                sys.modules.pop(name, None)
            else:
                sys.modules[name] = module
        self.displaced = {name: sys.modules.get(name, ABSENT) for name, _ in stand_ins}
        sys.modules.update(stand_ins)

    def take_numpy_errors(self, settings: tuple[tuple[str, str], ...]) -> None:
        values.import_library("numpy").seterr(**dict(settings))

    def take_decimals(self, settings: tuple[int, str]) -> None:
        context = values.import_library("decimal").getcontext()
        context.prec, context.rounding = settings
