"""What code from Jupyter expects: IPython's syntax, the magics that matter to an answer, and `await`.

The syntax is IPython's own doing. The worker sends its two source files, so an image needs no IPython.
"""

from __future__ import annotations

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loader import Loader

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
    """What `get_ipython()` returns. A magic that is not here only shows or sets up something."""

    def __init__(self, loader: Loader) -> None:
        self.loader = loader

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
            self.loader.write_file(path, body, appends, sys._getframe(1).f_globals)
        elif name in _SHELLS:
            self.system(body)
        elif name in _HOLDS_PYTHON:  # as a notebook that was exported to a script has it
            self.loader.run_text(body, f"<%%{name}>", sys._getframe(1).f_globals)

    def magic(self, line: str) -> None:
        """Old exports of notebooks call this, mostly for `matplotlib inline`."""

    def system(self, command: str) -> None:
        """A shell command is never run: in a pre-check, it would run on the student's own machine."""
        if set(command.split()).isdisjoint(_INSTALLERS):
            self.loader.has_commands = True

    def getoutput(self, command: str) -> None:
        raise NoShell("Shell commands are not run in grading.")

    def _run(self, line: str, scope: dict[str, Any]) -> None:
        import shlex

        path = next(word for word in shlex.split(line) if not word.startswith("-"))
        self.loader.run_file(path, scope)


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
