"""The test's half of what it and the student's code would share in one process.

guest/surroundings.py is the other half, and says what goes each way.
"""

import decimal
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

from grader.judge.folders import Folders
from grader.judge.patch_watch import PatchWatch
from grader.judge.suite import Suite
from grader.python.guest.patches import Patches
from grader.python.guest.surroundings import class_name, random_state, set_random_state

_UNSHARED = {
    "module": "imports {}, and the tests look for that in sys.modules",
    "variable": "changes {} in os.environ",
    "folder": "changes the working folder",
    "stream": "replaces sys.{}",
}


def watched_state(suite: Suite) -> tuple[tuple[str, str], ...]:
    """What the tests look at, and the code may change only on its own side. Such a change stops the test."""
    found = [("folder", "")] if suite.words & {"getcwd", "cwd"} else []
    for line in suite.text.split("\n"):
        quoted = re.findall(r"""["']([\w.]+)["']""", line)
        if "assert" in line and "sys.modules" in line:
            found += [("module", name) for name in quoted if name not in (*sys.modules, *suite.wanted)]
        if "assert" in line and re.search(r"\bis\b|Is\(|==", line):
            found += [("stream", name) for name in re.findall(r"sys\.(stdout|stderr)\b(?!\.)", line)]
        if "environ" in line or "getenv" in line:
            found += [("variable", name) for name in quoted]
    return tuple(dict.fromkeys(found))


class Surroundings:
    def __init__(self, suite: Suite, patches: Patches, can_export: Callable[[Any], bool]) -> None:
        self.patch_watch, self.folders = PatchWatch(suite, patches, can_export), Folders(suite)
        self.shares_random = bool(re.search(r"\b(seed|setstate|set_state)\(", suite.text))
        self.environment: set[str] = set()  # the variables that tests have changed
        self.has_new_environment = False
        self.pending: list[tuple[str, Any]] = []
        self.warnings: list[Warning] = []
        # As they are when no test has touched them.
        self.streams = sys.stdout, sys.stderr
        self.arguments = sys.argv[:]
        self.filters = [*warnings.filters]
        # State that is looked at only if the tests name it: how to read it, and its usual value.
        optional: dict[str, tuple[str, Callable[[], Any]]] = {
            "modules": ("sys.modules", _stand_ins),
            "decimals": ("context(", _decimals),
            "numpy_errors": ("errstate(", lambda: tuple(__import__("numpy").geterr().items())),
        }
        self.optional = {
            name: (read, read()) for name, (sign, read) in optional.items() if sign in suite.text
        }
        self.told: dict[str, Any] = {}
        self.usual_limit = self.told_limit = sys.getrecursionlimit()
        self.shares_logging = suite.reads_logs
        self.watched = watched_state(suite)
        self.reads_descriptors = bool(suite.words & {"capfd", "capfdbinary"})
        # As the student's process was last told.
        self.is_capturing = False
        self.told_filters: tuple[Any, ...] | None = None
        self.told_arguments = self.arguments
        self.random: tuple[Any, Any] | None = None

    def note_environment(self, name: str) -> None:
        if not name.startswith("PYTEST_"):
            self.environment.add(name)
            self.has_new_environment = True

    def new_process(self, is_hidden: bool) -> None:
        """Start again with a student's process that has been told nothing."""
        self.is_capturing, self.told_filters = False, None
        self.told_arguments, self.told_limit = self.arguments, self.usual_limit
        self.told = {name: usual for name, (_, usual) in self.optional.items()}
        self.patch_watch.has_news = bool(self.patch_watch.patches.all)
        self.has_new_environment = bool(self.environment)
        self.pending = [("logging", True)] if self.shares_logging else []
        if self.watched:
            self.pending.append(("watched", self.watched))
        self.folders.start_again(is_hidden)

    def new_test(self, has_own_filters: bool) -> None:
        self.filters = [] if has_own_filters else [*warnings.filters]
        self.random = random_state() if self.shares_random else None

    def note_recursion_limit(self) -> None:
        """Before a request, as the wire raises the limit while it works."""
        if (limit := sys.getrecursionlimit()) != self.told_limit:
            self.told_limit = limit
            self.pending.append(("recursion_limit", limit))

    def is_watching(self) -> bool:
        """Whether the test would notice a module's top level running."""
        return bool(self.patch_watch.patches.all) or sys.stdout is not self.streams[0]

    def effects(self) -> tuple[Any, ...]:
        found, self.pending = self.pending, []
        found += self.patch_watch.news()
        found += self.folders.news()
        if self.has_new_environment:
            self.has_new_environment = False
            found.append(("environment", tuple((name, os.environ.get(name)) for name in self.environment)))
        if self.is_capturing != (sys.stdout is not self.streams[0] or sys.stderr is not self.streams[1]):
            self.is_capturing = not self.is_capturing
            found.append(("capturing", self.is_capturing))
        filters = None if warnings.filters == self.filters else _warning_filters()
        if filters != self.told_filters:
            self.told_filters = filters
            found.append(("warnings", filters))
        if sys.argv != self.told_arguments:
            self.told_arguments = sys.argv[:]
            found.append(("arguments", tuple(sys.argv)))
        for name, (read, _) in self.optional.items():
            if (now := read()) != self.told[name]:
                self.told[name] = now
                found.append((name, now))
        if self.shares_random and self.random != (state := random_state()):
            self.random = state
            found.append(("random", state))
        return tuple(found)

    def unshared(self, effects: tuple[Any, ...], output: bytes) -> str:
        """What the code has done, if anything, that the test would look for and not see."""
        for name, news in effects:
            if name == "unshared" and news in self.watched:
                return _UNSHARED[news[0]].format(news[1])
        if self.reads_descriptors and self.is_capturing:
            heard = sum(len(news) for name, news in effects if name in ("stdout", "stderr"))
            if len(output) > heard and "\ufffd".encode() not in output:
                return "writes straight to a file descriptor"
        return ""

    def take(self, name: str, news: Any) -> None:
        if name in ("stdout", "stderr"):
            getattr(sys, name).write(bytes.decode(news, errors="replace"))
        elif name == "warning" and type.__subclasscheck__(Warning, type(news)):
            self.warnings.append(news)
        elif name == "log" and self.shares_logging:
            _log(*news)
        elif name == "files":
            self.folders.take(*news)
        elif name == "random" and self.shares_random:
            set_random_state(*news)
            self.random = random_state()

    def warn(self) -> None:
        """Once the call is over, since a filter may turn a warning into an exception."""
        found, self.warnings = self.warnings, []
        for warning in found:
            warnings.warn(warning, stacklevel=1)


def _log(name: str, level: int, text: str, trace: str, is_asked_for: bool) -> None:
    logger, level = logging.getLogger(str.__str__(name)[:200]), int.__index__(level)
    if is_asked_for is True or logger.isEnabledFor(level):
        record = logger.makeRecord(logger.name, level, "", 0, str.__str__(text), (), None)
        record.exc_text = str.__str__(trace) or None
        logger.handle(record)


def _warning_filters() -> tuple[tuple[bool, str, str], ...]:
    """Whether each makes a warning an error, and the class and the text that it is for."""
    found = []
    for action, text, category, module, line in warnings.filters:
        if not module and not line:  # the others are applied here, once the call is over
            kinds = category if isinstance(category, tuple) else (category,)
            found += [(action == "error", class_name(kind), text.pattern if text else "") for kind in kinds]
    return tuple(found)


def _stand_ins() -> tuple[tuple[str, Any], ...]:
    """What is in `sys.modules` but is no module, such as a mock; or None, which forbids an import."""
    return tuple(pair for pair in sys.modules.items() if not issubclass(type(pair[1]), ModuleType | type))


def _decimals() -> tuple[int, str]:
    return decimal.getcontext().prec, decimal.getcontext().rounding
