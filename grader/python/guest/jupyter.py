"""What code from Jupyter expects: IPython's syntax, the magics that matter to an answer, and `await`.

IPython's own code reads its syntax. `ipython_sources` sends that code in, so an image needs no IPython.
"""

from __future__ import annotations

import builtins
import os
import sys

from .imports import MARK, Importer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .progress import Progress

_HOLDS_PYTHON = ("time", "prun", "debug", "capture")
_SHELLS = ("bash", "sh", "script", "sx", "system", "!")
_INSTALLERS = ("pip", "pip3", "conda", "mamba")


class NoShell(Exception):
    """Jupyter could do this, and grading cannot."""


def needs_jupyter(error: BaseException, has_commands: bool) -> bool:
    """Whether the statement may well have run in the student's own Jupyter."""
    if type(error) is NameError:
        return error.name in ("_", "__", "___", "Out") or (error.name or "").removeprefix("_").isdigit()
    return isinstance(error, NoShell) or (has_commands and isinstance(error, FileNotFoundError))


class Syntax:
    def __init__(self, sources: dict[str, str]) -> None:
        package: Any = type(sys)("IPython.utils")

        def find(name: str, *rest: Any) -> Any:
            return package if name == package.__name__ else __import__(name, *rest)

        if not sources:
            raise ModuleNotFoundError("Reading IPython's syntax needs IPython: pip install ipython")
        for name, text in sources.items():
            module = sys.modules[f"_{name}"] = type(sys)(f"_{name}")
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": find}
            exec(compile(text, name, "exec", dont_inherit=True), vars(module))
            setattr(package, name, module)
        self.manager = package.inputtransformer2.TransformerManager()

    def cell(self, text: str) -> tuple[str, int]:
        """Less its prompts, indent and cell magic; and the number of the first line that is left."""
        lines = [line + "\n" for line in text.split("\n")]
        first_line = 1 + next((row for row, line in enumerate(lines) if line.strip()), 0)
        for transform in self.manager.cleanup_transforms:
            lines = transform(lines)
        words = lines[0].split() if lines else []
        if words and words[0].startswith("%%") and words[0][2:] in _HOLDS_PYTHON:
            body, skipped = self.cell("".join(lines[1:]))  # so that its statements stand or fall one by one
            return body, first_line + skipped
        for transform in self.manager.line_transforms:
            lines = transform(lines)
        return "".join(lines), first_line

    def block(self, text: str) -> str:
        return "".join(self.manager.do_token_transforms([line + "\n" for line in text.split("\n")]))


class Shell:
    """What `get_ipython()` returns. A magic that is not handled here is ignored."""

    def __init__(self, importer: Importer, progress: Progress, run_cells: Callable[..., None]) -> None:
        self.importer, self.setup = importer, importer.setup
        self.progress, self.run_cells = progress, run_cells

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        words = [word.strip("'\"") for word in line.split()]
        if name == "time":
            try:
                code = compile(line.strip(), "<timed>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<timed>", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if name == "run":
            self._run(line, caller.f_globals)
        elif name == "cd" and words and os.path.isdir(words[-1]):
            os.chdir(words[-1])
        elif name in (*_SHELLS, "mkdir", "cp", "mv"):
            self.system(line)
        elif name == "pwd":
            return os.getcwd()
        elif name in ("env", "set_env") and len(setting := line.replace("=", " ", 1).split(None, 1)) == 2:
            os.environ[setting[0]] = setting[1]
        elif name == "pylab":
            exec("import numpy, numpy as np\nfrom numpy import *", caller.f_globals)
            exec("import matplotlib.pyplot as plt\nfrom matplotlib.pyplot import *", caller.f_globals)
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            import shlex

            *options, path = shlex.split(line)
            appends = "-a" in options or "--append" in options
            self._write(path, body, appends, sys._getframe(1).f_globals)
        elif name in _SHELLS:
            self.system(body)
        elif name in _HOLDS_PYTHON:  # as a notebook that was exported to a script has it
            self._run_text(body, f"<%%{name}>", sys._getframe(1).f_globals)

    def magic(self, line: str) -> None:
        """Old exports of notebooks call this, mostly for `matplotlib inline`."""

    def system(self, command: str) -> None:
        """A shell command is never run: in a pre-check, it would run on the student's own machine."""
        if set(command.split()).isdisjoint(_INSTALLERS):
            self.progress.has_commands = True

    def getoutput(self, command: str) -> None:
        raise NoShell("Shell commands are not run in grading.")

    def _run(self, line: str, scope: dict[str, Any]) -> None:
        import shlex

        path = next(word for word in shlex.split(line) if not word.startswith("-"))
        wanted = {os.path.normpath(path + ending) for ending in ("", ".py", ".ipynb")}
        for place, cells, is_notebook in self.setup["sources"].values():
            if os.path.normpath(place) in wanted:
                self.run_cells(cells, scope, is_notebook)
                return
        with open(path if os.path.exists(path) else f"{path}.py", encoding="utf-8") as file:
            self._run_text(file.read(), path, scope)

    def _run_text(self, text: str, label: str, scope: dict[str, Any]) -> None:
        self.run_cells([(label, text, False)], scope, True)

    def _write(self, path: str, text: str, appends: bool, scope: dict[str, Any]) -> None:
        """A module that is written takes the place of one that was handed in."""
        with open(path, "a" if appends else "w", encoding="utf-8") as file:
            file.write(text)
        name = os.path.relpath(path, self.setup["home"]).removesuffix(".py").replace(os.sep, ".")
        if not path.endswith(".py") or name in self.setup["provided"]:
            return
        if name == scope.get(MARK):  # the notebook was handed in for the very file that it writes
            self._run_text(text, f"{path}, as the notebook writes it", scope)
        elif name not in sys.modules:
            with open(path, encoding="utf-8") as file:
                self.setup["sources"][name] = (path, [(path, file.read(), False)], False)
            self.importer.admit({name: path})


def run_in_loop(code: Any, scope: dict[str, Any]) -> None:
    """Run a statement that needs an event loop. Each has the same loop, as in Jupyter."""
    import asyncio

    async def run() -> None:
        if (waiting := eval(code, scope)) is not None:
            await waiting

    if not _loops:
        _loops.append(asyncio.new_event_loop())
    asyncio.set_event_loop(_loops[0])
    _loops[0].run_until_complete(run())


_loops: list[Any] = []
