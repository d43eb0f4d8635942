"""Getting the guest into a bare interpreter, over its standard input."""

import marshal
import platform
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path

_BOOTSTRAP = """
import marshal, os, sys
from _frozen_importlib import ModuleSpec
if os.name == "nt":
    import msvcrt
    for descriptor in 0, 1: msvcrt.setmode(descriptor, os.O_BINARY)
def read(size):
    data = b""
    while len(data) < size: data += os.read(0, size - len(data)) or os._exit(0)
    return data
code = read(int.from_bytes(read(4), "little"))
modules = marshal.loads(code)
class Guest:
    def find_spec(name, *_):
        if name.partition(".")[0] == "_fairmark": return ModuleSpec(name, Guest, is_package="." not in name)
    def create_module(spec): pass
    def exec_module(module):
        body = modules.get(module.__name__, "")
        exec(marshal.loads(body) if type(body) is bytes else body, vars(module))
sys.meta_path.insert(0, Guest)
__import__("_fairmark." + (sys.argv[1:] or ["supervisor"])[0], fromlist=["main"]).main(code)
"""

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # the same work gets the same marks, even if it iterates over a set of strings
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "USER": "student",  # the sandbox's user has no entry in /etc/passwd
}
ARGUMENTS = ["-S", "-P", "-c", _BOOTSTRAP]


@cache
def guest_code(python: str) -> bytes:
    """Bytecode for an interpreter of our own version, and source for any other. Marshal only ever goes in."""
    paths = {f"_fairmark.{path.stem}": path for path in (Path(__file__).parent / "guest").glob("[!_]*.py")}
    if python == platform.python_version():
        code = {name: SourceFileLoader(name, str(path)).get_code(name) for name, path in paths.items()}
        return marshal.dumps({name: marshal.dumps(module) for name, module in code.items()}, 4)
    return marshal.dumps({name: path.read_text("utf-8") for name, path in paths.items()}, 4)
