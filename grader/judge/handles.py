"""What a test holds in place of a student's module or exception. guest/mirrors.py has other objects."""

import sys
from collections.abc import Iterator, MutableMapping
from functools import cached_property
from types import ModuleType
from typing import Any

from grader.python.guest.endpoint import Endpoint


class StudentError(Exception):
    """A base of every exception class that the student defines. Built-in exceptions arrive as themselves.

    with pytest.raises(StudentError) as raised:
        bank.Account().withdraw(5)
    assert raised.value.kind == "Overdrawn"
    """

    @cached_property
    def kind(self) -> str:
        """The name of the student's class, such as "Overdrawn"."""
        return type(self).__name__

    @cached_property
    def text(self) -> str:
        """Its message, as in `assert "balance" in raised.value.text`."""
        return str(self)


_endpoints: dict[int, tuple[Endpoint, str]] = {}  # by a StudentModule's id
_OWN = {"__name__", "__spec__", "__loader__", "__package__", "__path__", "__class__"}
# Python looks for special names in every loaded module. Only these callers mean to ask the student's.
_CURIOUS = ("unittest.mock", "_pytest.monkeypatch", "inspect", "pydoc", "__main__")


class StudentModule(ModuleType):
    """A module in the sandbox."""

    def __init__(self, endpoint: Endpoint, name: str, is_package: bool) -> None:
        super().__init__(name)
        _endpoints[id(self)] = endpoint, name
        if is_package:
            super().__setattr__("__path__", [])

    def __getattribute__(self, name: str) -> Any:
        if name in _OWN:
            return super().__getattribute__(name)
        if name == "__dict__":
            return _Globals(self)
        if name.startswith("__"):
            caller = sys._getframe(1)
            is_test = "@pytest_ar" in caller.f_globals or caller.f_globals.get("__name__") in _CURIOUS
            if (not is_test and name != "__all__") or caller.f_code.co_name == "getmodule":
                raise AttributeError(name)
        return _endpoints[id(self)][0].attribute(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing a test module within the student's package sets an attribute too. That must stay here.
        if not sys._getframe(1).f_code.co_filename.endswith(("_bootstrap>", "pathlib.py")):
            _endpoints[id(self)][0].ask("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        _endpoints[id(self)][0].ask("delattr", self, name)

    def __dir__(self) -> Any:
        return [name for name in _endpoints[id(self)][0].ask("dir", self) if name != "__file__"]

    def __repr__(self) -> str:
        return _endpoints[id(self)][1]


class _Globals(MutableMapping[str, Any]):
    """`vars(module)`, which fetches only what is looked at."""

    def __init__(self, module: StudentModule) -> None:
        self.module, self.endpoint = module, _endpoints[id(module)][0]

    def __getitem__(self, name: str) -> Any:
        try:
            return self.endpoint.attribute(self.module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self.module, name, value)

    def __delitem__(self, name: str) -> None:
        delattr(self.module, name)

    def __iter__(self) -> Iterator[str]:
        return iter(dir(self.module))

    def __len__(self) -> int:
        return len(dir(self.module))
