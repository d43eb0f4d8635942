"""What `import area` means in a test: a handle on the student's module."""

import builtins
import importlib
import importlib.util
import re
import runpy
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name
from pathlib import PurePath
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.course.test_files import docstrings_with_examples
from grader.judge.connection import Connection
from grader.judge.handles import StudentModule
from grader.judge.suite import HIDDEN
from grader.python.guest.mirrors import RealType, compares_types
from grader.python.guest.plugin_base import examples_in, fill_globals

# With `from area import *`, these would let the code change how the tests run.
_PYTEST_S_OWN = re.compile("pytest|(?i:(set_?up|tear_?down)(_?module|_function)?$)|__")


def _wrap(module: ModuleType, name: str, ours: Callable[..., Any]) -> None:
    usual = getattr(module, name)

    def either(*args: Any, **kwargs: Any) -> Any:
        found = ours(*args, **kwargs)
        return usual(*args, **kwargs) if found is None else found

    vars(module)[name] = either


class StudentImports:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.suite = connection, connection.suite
        self.packages = {name.partition(".")[0] for name in (*self.suite.wanted, *self.suite.stateful)}
        # A student's `textwrap` is for the tests alone: pytest goes on using the library's.
        self.shadowing = {
            name for name in self.packages if name in sys.stdlib_module_names or name in sys.modules
        }
        self.compares_types = compares_types(self.suite.text)
        self.imported: set[str] = set()  # at the top of a file, or earlier in this test

    def install(self) -> None:
        self.usual_import = builtins.__import__
        vars(builtins)["__import__"] = self._import
        self.put_back()
        _wrap(importlib, "reload", self._reload)
        _wrap(importlib, "import_module", self._import_module)
        _wrap(importlib.util, "spec_from_file_location", self._spec_from_file)
        _wrap(runpy, "run_module", self._run_script)
        _wrap(runpy, "run_path", self._run_script)
        if "pyplot" in self.suite.words and "matplotlib" in sys.modules:  # its figures are the code's
            pyplot = self.connection.module_for("matplotlib.pyplot")
            sys.modules["matplotlib.pyplot"] = vars(sys.modules["matplotlib"])["pyplot"] = pyplot
        if "doctest" in self.suite.words:
            self._take_doctests_from_the_reference()

    def put_back(self) -> None:
        """Into `sys.modules`, from which a test may have taken one, to import it afresh."""
        for name in self.suite.wanted.keys() | self.packages | self.suite.stateful:
            if name.partition(".")[0] not in self.shadowing:
                sys.modules[name] = self.connection.module_for(name)

    # The other ways to import. Each returns None for a module that is not the student's.

    def _reload(self, module: ModuleType) -> ModuleType | None:
        if type(module) is not StudentModule:
            return None
        self.connection.ask("run_again", module.__name__)
        return module

    def _import_module(self, name: str, package: object = None) -> Any:
        if name not in self.suite.wanted or name in self.shadowing:
            return None
        return self._student_module(name, ["__name__"], {})

    def _by_path(self, place: object) -> str | None:
        path = PurePath(str(place)).as_posix()
        return next((name for name, own in self.suite.wanted.items() if f"/{path}".endswith(f"/{own}")), None)

    def _spec_from_file(self, name: str, location: object = None, **_: object) -> ModuleSpec | None:
        if not (wanted := self._by_path(location)):
            return None
        loader: Any = SimpleNamespace(
            create_module=lambda spec: self.connection.module_for(wanted),
            exec_module=lambda module: self._student_module(wanted, (), {}),
        )
        return ModuleSpec(name, loader)

    def _run_script(
        self, target: object, init_globals: object = None, run_name: object = None, **_: Any
    ) -> Any:
        if not (wanted := target if target in self.suite.wanted else self._by_path(target)):
            return None
        self.connection.use(str(wanted))
        return self.connection.ask("run_script", wanted, init_globals or {}, run_name or wanted)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        scope, full = globals or {}, name
        is_test = self.suite.is_test_code(scope.get("__file__") or "<doctest ")
        if level and is_test and scope.get("__package__"):
            full = resolve_name("." * level + name, scope["__package__"]).removeprefix(f"{HIDDEN[:-1]}.")
        top = full.partition(".")[0]
        is_absolute = not level or full != name
        # Where the student's module has a library's name, only a test means the student's.
        means_library = top in self.shadowing and not (is_test and scope)
        is_theirs = top in self.packages and is_absolute and not means_library
        if is_theirs and not self._is_tests_own(full):
            return self._student_module(full, fromlist or (), scope)
        module = self.usual_import(name, globals, locals, fromlist, level)
        if is_test:
            self.connection.surroundings.patch_watch.watch_new_modules()
        return module

    def _is_tests_own(self, name: str) -> bool:
        """Tests may lie within the student's package, as geo/tests/helpers.py does."""
        path = name.replace(".", "/")
        found = (folder + path + ending for folder in ("", HIDDEN) for ending in (".py", "/__init__.py"))
        is_shared = name in self.suite.provided | self.suite.stateful | self.packages
        return not is_shared and any(each in self.suite.files for each in found)

    def _student_module(self, name: str, fromlist: Any, scope: dict[str, Any]) -> Any:
        connection, wanted = self.connection, self.suite.wanted
        parts = name.split(".")
        chain = [".".join(parts[: count + 1]) for count in range(len(parts))]
        for each in (*chain, *(f"{name}.{member}" for member in fromlist)):
            if each in wanted:
                connection.use(each)
        if not any(f"{each}.".startswith(f"{name}.") for each in wanted):
            connection.ask("import", name)  # a helper of the student's own
        module = connection.module_for(name)
        if not connection.is_collecting and name in wanted:
            was_removed = name not in sys.modules and parts[0] not in self.shadowing
            if was_removed or (name not in self.imported and connection.surroundings.is_watching()):
                connection.ask("run_again", name)
            if was_removed:
                sys.modules[name] = module
        self.imported.add(name)
        if self.compares_types:
            scope.setdefault("type", RealType)
        if "*" in fromlist:
            names = self._star_names(module, scope)
            return SimpleNamespace(**{each: getattr(module, each) for each in names}, __all__=names)
        return module if fromlist else connection.module_for(parts[0])

    def _star_names(self, module: Any, scope: dict[str, Any]) -> list[str]:
        """Those that the tests use. One may hide a name of the test's only if the reference's does."""
        names = getattr(module, "__all__", None) or [name for name in dir(module) if name[0] != "_"]
        reference = b"\n".join(self.suite.assignment.solution.values()).decode(errors="replace")
        defined = {a or b for a, b in re.findall(r"(?m)^(?:(?:def|class) (\w+)|(\w+) ?=)", reference)}

        def is_safe(name: str) -> bool:
            return not reference or name in defined or not (name in scope or hasattr(builtins, name))

        used = [name for name in names if type(name) is str and name in self.suite.words]
        return [name for name in used if is_safe(name) and not _PYTEST_S_OWN.match(name)]

    def _take_doctests_from_the_reference(self) -> None:
        """Or `doctest.testmod(area)` would pass any code that has no examples."""
        import doctest

        usual_find = doctest.DocTestFinder.find

        def find(finder: Any, module: Any, *args: Any, **kwargs: Any) -> list[Any]:
            if type(module) is not StudentModule:
                return usual_find(finder, module, *args, **kwargs)
            name, assignment = module.__name__, self.suite.assignment
            source = assignment.solution.get(self.suite.wanted.get(name, ""))
            if source is None:  # a pre-check, where the student's own file is all that there is
                self.connection.refuse("looks for the reference's doctests")
            found = examples_in(name, {key: text for key, text, _ in docstrings_with_examples(name, source)})
            for examples in found:
                fill_globals(examples, module)
            return found

        doctest.DocTestFinder.find = find  # type: ignore[method-assign, assignment]
