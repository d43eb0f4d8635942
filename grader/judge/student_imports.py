"""What `import area` means in a test: a handle on the student's module."""

import builtins
import importlib
import re
import sys
from importlib.util import resolve_name
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.course.test_files import docstrings_with_examples
from grader.judge.connection import Connection
from grader.judge.handles import StudentModule
from grader.judge.suite import HIDDEN
from grader.python.guest.plugin_base import examples_in, fill_globals

# With `from area import *`, these would let the code add tests, or change how they run.
_PYTEST_S_OWN = re.compile("(?i)test|pytest|set_?up|tear_?down")


class StudentImports:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.suite = connection, connection.suite
        self.packages = {name.partition(".")[0] for name in (*self.suite.wanted, *self.suite.stateful)}
        # A student's `textwrap` is for the tests alone: pytest goes on using the library's.
        self.shadowing = {
            name for name in self.packages if name in sys.stdlib_module_names or name in sys.modules
        }
        self.imported: set[str] = set()  # at the top of a file, or earlier in this test

    def install(self) -> None:
        self.usual_import, usual_reload = builtins.__import__, importlib.reload
        for name in self.suite.wanted.keys() | self.packages | self.suite.stateful:
            if name.partition(".")[0] not in self.shadowing:
                sys.modules[name] = self.connection.module_for(name)

        def reload(module: ModuleType) -> ModuleType:
            if type(module) is not StudentModule:
                return usual_reload(module)
            self.connection.ask("run_again", module.__name__)
            return module

        vars(builtins)["__import__"], vars(importlib)["reload"] = self._import, reload
        if "doctest" in self.suite.words:
            self._take_doctests_from_the_reference()

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        scope, full = globals or {}, name
        is_test = self.suite.is_test_code(scope.get("__file__") or "<doctest ")
        if level and is_test and scope.get("__package__"):
            full = resolve_name("." * level + name, scope["__package__"]).removeprefix(f"{HIDDEN[:-1]}.")
        top = full.partition(".")[0]
        is_theirs = (
            top in self.packages
            and (not level or full != name)
            and ((is_test and scope) or top not in self.shadowing)
        )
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
