"""What `import` means for a student's code."""

from __future__ import annotations

import builtins
import os
import sys
from _frozen_importlib import BuiltinImporter, FrozenImporter, ModuleSpec
from _frozen_importlib_external import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

MARK = "__fairmark__"  # in the globals of the student's modules and the provided ones
# Tools around the work and not in it. They import and do nothing, unless the assignment has them.
GRADERS = ("nbgrader", "otter")  # even then
TOOLS = (*GRADERS, "google", "IPython", "ipywidgets", "matplotlib", "seaborn")
_DISPLAYS = ("display", "clear_output", "HTML", "Image", "Latex", "Markdown", "Math")
GENERATORS = ("random", "numpy.random")
_unseeded = set(GENERATORS)

ModuleType = type(sys)
_import = builtins.__import__


class Inert(ModuleType):  # type: ignore[misc, valid-type]
    """Stands in for a module, such as a drawing library, and for everything that comes out of it."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__" and self.__name__ == "IPython.display":
            return _DISPLAYS
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter((self, self))  # `figure, axes = subplots()`

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_decorating = len(args) == 1 and type(args[0]) is type(seed_random)
        return args[0] if is_decorating else self

    def _itself(self, *args: Any) -> Any:
        return self

    def _nothing(self, *args: Any) -> None:
        pass

    __getitem__ = __enter__ = _itself
    __setitem__ = __exit__ = _nothing


def seed_random() -> None:
    """The same work gets the same marks, even if it shuffles. Once is enough, so a student's seed stands."""
    for name in [name for name in _unseeded if name in sys.modules]:
        module = sys.modules[name]
        if MARK not in vars(module) and hasattr(module, "seed"):
            _unseeded.remove(name)
            module.seed(0)


def imported_names(text: str, package: str = "") -> Iterator[str]:
    """The dotted names that the import lines of some code may mean. Some will be no module."""
    for line in text.split("\n"):
        if "import " not in line:
            continue
        before, found, after = line.partition("#")[0].partition("import ")
        words = before.split()
        names = [part.split()[0] for part in after.strip("()\\ ").split(",") if part.strip()]
        if found and not words:
            yield from names
        elif found and len(words) == 2 and words[0] == "from":
            source = words[1].lstrip(".")
            if level := len(words[1]) - len(source):
                source = f"{package.rsplit('.', level - 1)[0]}.{source}".strip(".")
            yield from filter(None, (source, *(f"{source}.{name}".lstrip(".") for name in names)))


class _LibraryOnly:
    def __init__(self, importer: Importer) -> None:
        self.importer = importer

    def __enter__(self) -> None:
        self.names = self.importer.names
        self.importer.names = self.names - sys.stdlib_module_names
        shadows = self.names & sys.stdlib_module_names
        self.hidden = {name: sys.modules.pop(name, None) for name in shadows}
        sys.modules.update({name: each for name, each in self.importer.displaced.items() if name in shadows})

    def __exit__(self, *error: object) -> None:
        self.importer.names = self.names
        for name, own in self.hidden.items():
            if library := sys.modules.pop(name, None):
                self.importer.displaced[name] = library
            if own:
                sys.modules[name] = own


class Importer:
    """Finds the student's modules, the provided ones and the stubs, ahead of anything installed."""

    def __init__(self, setup: dict[str, Any], run: Callable[[Any], None]) -> None:
        self.setup, self.run = setup, run
        self.stubs: list[str] = setup["stubs"]
        self.names: set[str] = set()
        self.packages: set[str] = set()
        self.wanted = {name.partition(".")[0] for name in setup.get("entries", ())}
        self.folded: dict[str, str] = {}  # a module's last name, in lower case, to its full name
        self.displaced: dict[str, Any] = {}  # the library's modules whose names the student's have
        self.admit({name: path for name, (path, _) in setup["provided"].items()})

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        builtins.__import__ = self.student_import

    def admit(self, paths: dict[str, str]) -> None:
        """Make these modules importable. As in Python, they hide all but the interpreter's own."""
        for name, path in paths.items():
            if BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name):
                continue
            self.names.add(name)
            self.folded.setdefault(name.rpartition(".")[2].lower(), name)
            self.packages.update(name[:end] for end, letter in enumerate(name) if letter == ".")
            if path.endswith("__init__.py"):
                self.packages.add(name)
            for each in {name, *self.wanted.intersection(name.split(".")[:1])}:
                if each in sys.modules and (each == name or self.is_library(each)):
                    self.displaced[each] = sys.modules.pop(each)

    def library_only(self) -> _LibraryOnly:
        """For our own imports: within this, `fractions` is the library's even if the student has one."""
        return _LibraryOnly(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        is_stub = name.partition(".")[0] in self.stubs
        if not is_stub and name not in self.names and name not in self.packages:
            return None
        if not is_stub and name not in self.names and name not in self.wanted and self.is_library(name):
            return None  # a mere folder hides no library, unless the assignment asks for that folder
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        if is_stub or name in self.packages:
            spec.submodule_search_locations = [os.path.join(self.setup["home"], *name.split("."))]
        return spec

    def create_module(self, spec: ModuleSpec) -> Any:
        return Inert(spec.name) if spec.name.partition(".")[0] in self.stubs else None

    def exec_module(self, module: Any) -> None:
        if module.__name__ in self.names:
            self.run(module)

    def is_installed(self, top: str) -> bool:
        """Whether it is one of the assignment's packages. Outside the image, others may lie beside them."""
        if top in GRADERS:
            return False
        if self.setup["installed"] is not None:
            return top in self.setup["installed"]
        return top not in sys.stdlib_module_names and bool(PathFinder.find_spec(top, self.setup["site"]))

    def is_library(self, top: str) -> bool:
        return top in sys.stdlib_module_names or top == "__main__" or self.is_installed(top)

    def _is_importable(self, name: str) -> bool:
        if type(sys.modules.get(name, sys)) not in (ModuleType, Inert) and name not in self.names:
            return True  # a test has put a stand-in there
        top = name.partition(".")[0]
        if name in self.names or name in self.packages or top in self.stubs or self.is_library(top):
            return True
        if top in self.packages or name.rpartition(".")[2].lower() in self.folded:
            return False
        # The code may have written a module, or added a folder to the path.
        return bool(PathFinder.find_spec(top, [p for p in sys.path if p not in self.setup["site"]]))

    def _own(self, name: str) -> Any:
        _import(found := self.folded[name.lower()])
        return sys.modules[found]

    def student_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """As usual, but a module of theirs is found in any letter case, and through any made-up package."""
        if not globals or MARK not in globals:
            return _import(name, globals, locals, fromlist, level)
        parts = name.split(".")
        if level and (package := globals.get("__package__")):
            base = package.rsplit(".", level - 1)[0]
            meant = [f"{base}.{each}" for each in ([name] if name else fromlist)]
            strays = [each for each in meant if each not in self.names and each not in self.packages]
            if not any(each.rpartition(".")[2].lower() in self.folded for each in strays):
                return _import(name, globals, locals, fromlist, level)
        elif name and self._is_importable(name):
            module = _import(name, globals, locals, fromlist, 0)
            seed_random()
            return module
        if parts[0] in TOOLS and parts[0].lower() not in self.folded:
            return Inert(name)  # not in sys.modules, where a real library would take it for the real thing
        if parts[-1].lower() in self.folded:
            module = self._own(parts[-1])
            if not fromlist:  # `import a.b.c` gives `a`
                for part in reversed(parts[1:]):
                    module = _holding({part: module})
            return module
        if fromlist and all(item.lower() in self.folded for item in fromlist):
            return _holding({item: self._own(item) for item in fromlist})
        raise ModuleNotFoundError(f"No module named {name!r} is available in grading", name=name)


def _holding(members: dict[str, Any]) -> Any:
    package = ModuleType("package")
    vars(package).update(members)
    return package
