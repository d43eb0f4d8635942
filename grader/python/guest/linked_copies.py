"""Making two copies of a list behave as one list.

Each side keeps number -> (container, shadow), where the shadow is what the container held at the last
message. A message carries the containers that differ from their shadows. A link ends once nothing but
this table holds the container on either side, so a test's many short-lived lists cost nothing later.
"""

from __future__ import annotations

from _operator import is_
from sys import getrefcount

from .wire import Unsendable, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ContainerKind:
    """How to copy one kind of container. It calls only that kind's methods, and never a subclass's."""

    has_keys = False  # whether members are hashed

    def __init__(self, base: Any) -> None:
        self.base = base

    def header(self, box: Any) -> tuple[Any, ...]:
        """What `make` needs."""
        return ()

    def make(self, kind: Any, *header: Any) -> Any:
        """An empty container of this kind, or of a subclass."""
        return self.base.__new__(kind)

    def members(self, box: Any) -> list[Any]:
        return list(self.base.__iter__(box))

    def count_keys(self, members: list[Any]) -> int:
        return len(members)

    def shadow(self, box: Any, members: list[Any]) -> Any:
        return members

    def differs(self, box: Any, shadow: Any) -> bool:
        return self.base.__len__(box) != len(shadow) or not all(map(is_, self.base.__iter__(box), shadow))

    def refill(self, box: Any, members: list[Any]) -> None:
        self.base.clear(box)
        self.base.extend(box, members)


class _List(ContainerKind):
    def members(self, box: Any) -> list[Any]:
        return list.copy(box)


class _Set(ContainerKind):
    has_keys = True

    def shadow(self, box: Any, members: list[Any]) -> Any:
        return self.members(box)  # each side has its own order

    def refill(self, box: Any, members: list[Any]) -> None:
        set.clear(box)
        set.update(box, spread(members))
        # Members that collide swap places when they are added in the order that they were listed.
        if len(members) > 16:
            return
        for turn in range(1, len(members) + 1):
            if all(map(is_, set.__iter__(box), members)):
                break
            rotated = members[turn:] + members[:turn]
            set.clear(box)
            set.update(box, rotated if turn < len(members) else members[::-1])


class _Dict(ContainerKind):
    """Its members are the keys, and then the values."""

    has_keys = True

    def members(self, box: Any) -> list[Any]:
        return [*self.base.keys(box), *self.base.values(box)]

    def count_keys(self, members: list[Any]) -> int:
        return len(members) // 2

    def differs(self, box: Any, shadow: Any) -> bool:
        return 2 * dict.__len__(box) != len(shadow) or not all(map(is_, self.members(box), shadow))

    def refill(self, box: Any, members: list[Any]) -> None:
        half = len(members) // 2
        keys, before = spread(members[:half]), list(self.base.keys(box))
        if list(map(type, keys)) != list(map(type, before)) or keys != before:
            self.base.clear(box)  # only then, as a loop may be going through it
        store = self.base.__setitem__
        for key, value in zip(keys, members[half:], strict=True):
            store(box, key, value)


class _DefaultDict(_Dict):
    def header(self, box: Any) -> tuple[Any, ...]:
        return (self.base.default_factory.__get__(box),)

    def make(self, kind: Any, *header: Any) -> Any:
        box = self.base.__new__(kind)
        self.base.__init__(box, *header[:1])
        return box


class _Namespace(ContainerKind):
    has_keys = True
    as_dict = _Dict(dict)

    def _table(self, box: Any) -> Any:
        return self.base.__dict__["__dict__"].__get__(box)

    def members(self, box: Any) -> list[Any]:
        return self.as_dict.members(self._table(box))

    def count_keys(self, members: list[Any]) -> int:
        return len(members) // 2

    def differs(self, box: Any, shadow: Any) -> bool:
        return self.as_dict.differs(self._table(box), shadow)

    def refill(self, box: Any, members: list[Any]) -> None:
        if any(type(key) is not str or key.startswith("__") for key in members[: len(members) // 2]):
            raise Unsendable("a namespace with special attributes")  # numpy would read an address from one
        self.as_dict.refill(self._table(box), members)


class _Deque(ContainerKind):
    def header(self, box: Any) -> tuple[Any, ...]:
        return (self.base.maxlen.__get__(box),)

    def make(self, kind: Any, *header: Any) -> Any:
        box = self.base.__new__(kind)
        self.base.__init__(box, (), *header)
        return box


class _Bytes(ContainerKind):
    """A bytearray or an array.array, as one block."""

    def header(self, box: Any) -> tuple[Any, ...]:
        return () if self.base is bytearray else (self.base.typecode.__get__(box),)

    def make(self, kind: Any, *header: Any) -> Any:
        return self.base.__new__(kind, *header[:1])

    def members(self, box: Any) -> list[Any]:
        return [memoryview(box).tobytes()]

    def differs(self, box: Any, shadow: Any) -> bool:
        return bool(self.members(box) != shadow)

    def refill(self, box: Any, members: list[Any]) -> None:
        self.base.__delitem__(box, slice(None))
        extend = bytearray.extend if self.base is bytearray else self.base.frombytes
        extend(box, memoryview(members[0]))


CONTAINERS: dict[str, type[ContainerKind]] = {
    "builtins.list": _List,
    "builtins.dict": _Dict,
    "builtins.set": _Set,
    "builtins.bytearray": _Bytes,
    "array.array": _Bytes,
    "collections.deque": _Deque,
    "collections.Counter": _Dict,
    "collections.OrderedDict": _Dict,
    "collections.defaultdict": _DefaultDict,
    "types.SimpleNamespace": _Namespace,
}


class Link:
    __slots__ = ("box", "container", "overlaps", "shadow")

    def __init__(self, box: Any, container: ContainerKind) -> None:
        self.box, self.container = box, container
        self.shadow: Any = None
        self.overlaps = False  # it shares memory with another array here, and their copies do not

    def take_members(self) -> list[Any]:
        """What the container holds now, which the other side is about to be told."""
        members = self.container.members(self.box)
        self.shadow = self.container.shadow(self.box, members)
        return members

    def refill(self, members: list[Any]) -> None:
        self.container.refill(self.box, members)
        self.shadow = self.container.shadow(self.box, members)


class Links:
    def __init__(self) -> None:
        self.by_number: dict[int, Link] = {}
        self.numbers: dict[int, int] = {}  # by the container's id

    def add(self, number: int, box: Any, container: ContainerKind) -> Link:
        self.drop(number)
        self.numbers[id(box)] = number
        link = self.by_number[number] = Link(box, container)
        return link

    def drop(self, number: int) -> None:
        if link := self.by_number.pop(number, None):
            self.numbers.pop(id(link.box), None)

    def changed(self) -> list[int]:
        return [n for n, link in self.by_number.items() if link.container.differs(link.box, link.shadow)]

    def drop_unused(self) -> list[int]:
        """End the links that only this table needs, and return their numbers."""
        dropped: list[int] = []
        for number in list(self.by_number):  # an outer list comes before those in it, and so frees them
            if getrefcount(self.by_number[number].box) <= _ONLY_THE_TABLE:
                self.drop(number)
                dropped.append(number)
        return dropped


_unused = {0: Link([], _List(list))}
_ONLY_THE_TABLE = getrefcount(_unused[0].box)  # measured, since it depends on the interpreter
