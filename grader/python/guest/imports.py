"""What `import` means for a student's code."""

from __future__ import annotations

import builtins
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

Module = type(sys)
_import = builtins.__import__


class Inert(Module):  # type: ignore[misc, valid-type]
    """Stands in for a module, such as a drawing library, and for everything that comes out of it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter((self, self))  # `figure, axes = subplots()`

    def _itself(self, *args: Any, **kwargs: Any) -> Any:
        return self

    def _nothing(self, *args: Any) -> None:
        pass

    __call__ = __getitem__ = __enter__ = _itself
    __setitem__ = __exit__ = _nothing


def seed_random(names: tuple[str, ...] = ("random", "numpy.random")) -> None:
    """The same work gets the same marks, even if it shuffles."""
    for name in names:
        if seed := getattr(sys.modules.get(name), "seed", None):
            seed(0)


class Importer:
    """Finds the student's modules, the provided ones and the stubs, ahead of anything installed."""

    def __init__(self, setup: dict[str, Any], run: Callable[[Any], None]) -> None:
        self.run = run
        self.names: set[str] = set()
        self.admit(setup["provided"], {})
        self.stubs: list[str] = setup["stubs"]
        self.installed: list[str] | None = setup["installed"]
        self.builtins = {**vars(builtins), "__import__": self.student_import}
        self.builtins |= {"exit": sys.exit, "quit": sys.exit, "display": Inert("display")}

    def admit(self, names: Iterable[str], aliases: dict[str, str]) -> None:
        self.names |= {*names}
        self.folded = {name.rpartition(".")[2].lower(): name for name in sorted(self.names, reverse=True)}
        self.folded |= aliases
        self.packages = {name[:i] for name in self.names for i, c in enumerate(name) if c == "."}

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        is_package = name in self.packages or name.partition(".")[0] in self.stubs
        if is_package or name in self.names:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> Any:
        return Inert(spec.name) if spec.name.partition(".")[0] in self.stubs else None

    def exec_module(self, module: Any) -> None:
        if module.__name__ in self.names:
            self.run(module)

    def _exists(self, top: str) -> bool:
        if top in self.names or top in self.packages or top in self.stubs or top in sys.stdlib_module_names:
            return True
        if self.installed is not None:  # outside the image, pretend to have only what the image has
            return top in self.installed
        return any(finder.find_spec(top, None) for finder in sys.meta_path) and top.lower() not in self.folded

    def _own(self, name: str) -> Any:
        _import(found := self.folded[name.lower()])
        return sys.modules[found]

    def student_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """As usual, but a module of theirs is found in any letter case, and through any made-up package."""
        parts = name.split(".")
        within_package = level and globals and globals.get("__package__")
        is_misplaced = parts[0] in self.packages and name not in self.names | self.packages
        if within_package or (name and self._exists(parts[0]) and not is_misplaced):
            unseeded = tuple(m for m in ("random", "numpy.random") if m not in sys.modules)
            module = _import(name, globals, locals, fromlist, level if within_package else 0)
            seed_random(unseeded)
            return module
        if parts[-1].lower() in self.folded:
            module = self._own(parts[-1])
            for part in () if fromlist else reversed(parts[1:]):
                module = _holding({part: module})
            return module
        if fromlist and all(item.lower() in self.folded for item in fromlist):
            return _holding({item: self._own(item) for item in fromlist})
        raise ModuleNotFoundError(f"No module named {name!r} is available in grading", name=name)


def _holding(members: dict[str, Any]) -> Any:
    package = Module("package")
    vars(package).update(members)
    return package
