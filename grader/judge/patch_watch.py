"""Seeing what a test patches in a module or class that the student's process has too.

`mock.patch`, `monkeypatch` and a plain `time.sleep = fake` all end in setting an attribute. So every loaded
module is given a class that notices, and `setattr` is wrapped for the sake of classes.
"""

import builtins
import logging
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from grader.judge.handles import StudentModule
from grader.judge.suite import Suite
from grader.python.guest.mirrors import is_handle
from grader.python.guest.patches import ABSENT, Patch, Patches
from grader.python.guest.wire import Unsendable

_PATCHERS = ("unittest.mock", "_pytest.monkeypatch")
_SENT_ANOTHER_WAY = {("sys", name) for name in ("stdout", "stderr", "argv", "path", "modules")}
_SENT_ANOTHER_WAY.add(("builtins", "_"))  # doctest keeps its last value there, for itself
_setattr, _delattr, _getattr, _type = setattr, delattr, getattr, type  # any of them may be patched


class PatchWatch:
    def __init__(self, suite: Suite, patches: Patches, can_export: Callable[[Any], bool]) -> None:
        self.suite, self.patches, self.can_export = suite, patches, can_export
        self.has_news = False
        self.unshared: dict[tuple[int, str], str] = {}  # patches of objects that the sandbox does not have
        self.modules_seen = 0

    def install(self) -> None:
        change = self._change

        class WatchedModule(ModuleType):
            def __setattr__(self, name: str, value: object) -> None:
                change(ModuleType.__setattr__, sys._getframe(1), self, name, value)

            def __delattr__(self, name: str) -> None:
                change(ModuleType.__delattr__, sys._getframe(1), self, name)

        def watched_setattr(owner: object, name: str, value: object, /) -> None:
            change(_setattr, sys._getframe(1), owner, name, value)

        def watched_delattr(owner: object, name: str, /) -> None:
            change(_delattr, sys._getframe(1), owner, name)

        self.watched_module = WatchedModule
        vars(builtins).update(setattr=watched_setattr, delattr=watched_delattr)
        self.watch_new_modules()

    def watch_new_modules(self) -> None:
        if self.modules_seen != sys.modules.__len__():
            self.modules_seen = sys.modules.__len__()
            for name, module in sys.modules.copy().items():
                if _type(module) is ModuleType and not name.startswith(("grader", "_pytest")):
                    module.__class__ = self.watched_module

    def _change(self, do: Callable[..., None], frame: FrameType, owner: Any, name: str, *value: Any) -> None:
        is_patcher = frame.f_globals.get("__name__") in _PATCHERS
        is_for_test = is_patcher or self.suite.is_test_code(frame.f_code.co_filename)
        if not is_for_test or is_handle(owner) or _type(owner) is StudentModule:
            return do(owner, name, *value)
        before = _getattr(owner, "__dict__", {}).get(name, ABSENT)
        do(owner, name, *value)
        now = _getattr(owner, "__dict__", {}).get(name, ABSENT)
        earlier = [patch for patch in self.patches.all if patch.owner is owner and patch.name == name]
        self.patches.all = [patch for patch in self.patches.all if patch not in earlier]
        self.patches.lift()
        try:
            self._record(Patch(owner, name, now, earlier[0].original if earlier else before), is_patcher)
        finally:
            self.patches.apply()

    def _record(self, patch: Patch, is_patcher: bool) -> None:
        owner, name = patch.owner, patch.name
        if issubclass(type(owner), ModuleType | type | logging.Logger):
            module = _place(owner)[0]
            if not self.suite.is_secret_module(module) and (module, name) not in _SENT_ANOTHER_WAY:
                self.has_news = True
                if patch.value is not patch.original:
                    self.patches.all.append(patch)
        elif is_patcher and (id(owner), name) in self.unshared:
            del self.unshared[id(owner), name]  # the second change undoes the first
        elif is_patcher:
            is_stream = owner is sys.stdin or owner is sys.stdout
            is_library = not self.suite.is_secret_module(type(owner).__module__)
            if is_stream or (is_library and not self.can_export(owner)):
                self.unshared[id(owner), name] = f"a patch of {type(owner).__name__}.{name}"

    def news(self) -> list[tuple[str, Any]]:
        if self.unshared:
            raise Unsendable(next(iter(self.unshared.values())))
        if not self.has_news:
            return []
        self.has_news = False
        held = [(patch, () if patch.value is ABSENT else (patch.value,)) for patch in self.patches.all]
        return [("patches", tuple((*_place(patch.owner), patch.name, value) for patch, value in held))]


def _place(owner: Any) -> tuple[str, str]:
    """The module, and the path within it."""
    if issubclass(type(owner), ModuleType):
        return owner.__name__, ""
    if isinstance(owner, logging.Logger):
        return "logging", f"logger {owner.name}"
    return owner.__module__, owner.__qualname__
