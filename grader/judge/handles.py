"""What a test holds in place of a student's object or exception."""

import builtins
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from grader.judge.showing import brief

if TYPE_CHECKING:
    from grader.judge.connection import Link

# These would end one of the test's own loops, or cannot be made from a message.
_NEVER_MIRRORED = (StopIteration, StopAsyncIteration, ExceptionGroup)


class StudentError(Exception):
    """An exception from the student's code. It is also an instance of the built-in class that theirs was."""

    kind = text = traceback = ""

    def __init__(self, kind: str, text: str, traceback: str) -> None:
        self.kind, self.text, self.traceback = kind, text, traceback

    def __str__(self) -> str:
        return self.text


def mirror(names: Sequence[str], known: dict[str, type[StudentError]]) -> type[StudentError]:
    """The class that stands for an exception class with these ancestors, its own name first."""
    kind = StudentError
    for name in reversed(names):
        if name not in known:
            native = getattr(builtins, name, None)
            usable = (
                isinstance(native, type) and issubclass(native, Exception) and native not in _NEVER_MIRRORED
            )
            try:
                known[name] = type(name, (kind, native) if usable else (kind,), {})  # type: ignore[arg-type]
            except (TypeError, ValueError):  # ancestors that cannot be combined
                known[name] = kind
        kind = known[name]
    return kind


class Handle:
    """An object that stays in the sandbox. Its own names are mangled, to hide none of the object's."""

    __slots__ = ("__label", "__link")
    __label: str
    __link: "Link"

    def __init__(self, link: "Link", label: str) -> None:
        object.__setattr__(self, "_Handle__link", link)
        object.__setattr__(self, "_Handle__label", label)

    def __repr__(self) -> str:
        return self.__label

    def __str__(self) -> Any:
        return self.__label if self.__link.stopped else self.__link.ask("str", self)

    def __instancecheck__(self, value: object) -> bool:
        return self.__link.ask("isinstance", value, self) is True

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # libraries ask for these, and the student must not get to answer
            raise AttributeError(name)
        return self.__link.attribute(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self.__link.ask("setattr", self, name, value)

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        return self.__link.ask("call", self, args, kwargs)

    def __getitem__(self, key: object) -> Any:
        return self.__link.ask("getitem", self, key)

    def __setitem__(self, key: object, value: object) -> None:
        self.__link.ask("setitem", self, key, value)

    def __delitem__(self, key: object) -> None:
        self.__link.ask("delitem", self, key)

    def __contains__(self, value: object) -> bool:
        return self.__link.contains(self, value)

    def __reversed__(self) -> Iterator[Any]:
        return self.__link.items(self.__link.ask("reversed", self))

    def __len__(self) -> Any:
        return self.__link.ask("len", self)

    def __iter__(self) -> Iterator[Any]:
        return self.__link.items(self.__link.ask("iter", self))

    def __next__(self) -> Any:
        return next(self.__link.items(self))

    def __hash__(self) -> int:
        return hash((Handle, id(self)))  # unlike any plain value's, so a lookup never has to compare the two

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Handle):
            self.__refuse(other)
        return self is other

    def __refuse(self, other: object) -> NoReturn:
        raise AssertionError(f"Expected a plain value, to compare with {brief(other)}, but got {self!r}.")

    __lt__ = __le__ = __gt__ = __ge__ = __refuse

    def __bool__(self) -> NoReturn:
        raise AssertionError(f"Expected True or False, but got {self!r}.")
