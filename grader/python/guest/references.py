"""One end's tables: its own objects that it has handed out, and its handles on the other's."""

from __future__ import annotations

import sys
from _collections_abc import AsyncGenerator, Coroutine, Generator, Mapping, Sequence

from . import values
from .linked_copies import Links
from .mirrors import Facts, facts_of, make_mirror
from .wire import WireError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    Ref = int | str

_ONLY_THE_TABLE = sys.getrefcount({0: object()}[0]) + 1


class References:
    step: int  # 1 or -1, so that the two ends never give out the same number
    sends_whole_arrays = False  # with a view of them. The rest of a test's array may hold the answers

    def __init__(self) -> None:
        self.links = Links()
        self.number = 0
        self.exported: dict[Ref, Any] = {}  # our objects that the other end holds
        self.refs: dict[int, Ref] = {}  # by the id of such an object
        self.sent: set[int] = set()  # the ids of those that it has been told about
        self.imported: dict[Ref, Any] = {}  # our handles on its objects
        self.numbered: set[Any] = set()  # the refs of those that last only as long as its process
        self.theirs: dict[int, Ref] = {}  # by the id of such a handle
        self.classes: dict[Ref, Facts] = {}
        self.hashes: dict[int, int] = {}  # of the handles that are keys in the message being read
        self.labels: dict[int, str] = {}
        self._sweep_at = 0

    # What each end does in its own way.

    def refuse(self, what: str) -> NoReturn:
        """End the test, as the wire cannot do this."""
        raise NotImplementedError

    def origin(self, kind: type) -> tuple[str, bool, tuple[type, ...]]:
        """A class's module; whether the other end may have the same class; and the parents to tell it of."""
        raise NotImplementedError

    def real_class(self, module: str, name: str) -> Any:
        """This end's class of that name, or None."""
        raise NotImplementedError

    def stands_for_itself(self, real: type) -> bool:
        """Whether a class that both ends have arrives as the real one."""
        raise NotImplementedError

    def module_name(self, module: Any) -> str:
        raise NotImplementedError

    def module_for(self, name: str) -> Any:
        raise NotImplementedError

    def library_function(self, item: Any) -> tuple[str, str] | None:
        """The module and name of a function that the other end should take from its own library."""
        return None

    def find_function(self, module: str, name: str) -> Any:
        raise WireError("a function by name")

    def check_export(self, item: Any) -> None:
        """Raises Unsendable if the other end may not have a handle on this."""

    def note_sending(self, ref: Ref | None) -> None:
        """A message holds this object of the other end's or, with None, something else that is not data."""

    def is_secret(self, error: BaseException) -> bool:
        return False

    def attributes(self, error: BaseException) -> list[tuple[str, Any]]:
        raise NotImplementedError

    def name_for(self, item: Any) -> str | None:
        return None

    def own_object(self, ref: Ref) -> Any:
        return self.exported[ref]

    def refuse_stale(self, handle: Any) -> NoReturn:
        self.refuse("uses an object that an earlier test was given")

    def extra_parents(self, facts: Facts, parents: tuple[type, ...]) -> tuple[type, ...]:
        return ()

    # The tables.

    def next_number(self) -> int:
        self.number += self.step
        return self.number

    def export(self, item: Any) -> Ref:
        if id(item) not in self.refs:
            ref = self.refs[id(item)] = self.name_for(item) or self.next_number()
            self.exported[ref] = item
        self.sent.add(id(item))
        return self.refs[id(item)]

    def adopt(self, ref: Ref, handle: Any) -> Any:
        if type(ref) not in (int, str):
            raise WireError("a reference that is no number or name")
        self.forget(ref)
        self.imported[ref], self.theirs[id(handle)] = handle, ref
        if type(ref) is int:
            self.numbered.add(ref)
        return handle

    def forget(self, ref: Ref) -> None:
        if ref in self.imported:
            key = id(self.imported.pop(ref))
            self.numbered.discard(ref)
            self.theirs.pop(key, None)
            self.labels.pop(key, None)

    def unused_handles(self) -> list[int]:
        """Let the other end free what we no longer hold. In a large table, look only as it doubles."""
        if len(self.numbered) < self._sweep_at:
            return []
        unused = [ref for ref in self.numbered if sys.getrefcount(self.imported[ref]) <= _ONLY_THE_TABLE]
        for ref in unused:
            self.forget(ref)
        self._sweep_at = 2 * len(self.numbered) if len(self.numbered) > 16 else 0
        return unused

    def release(self, ref: Ref) -> None:
        key = id(self.exported.pop(ref))
        del self.refs[key]
        self.sent.discard(key)

    # Classes and their instances.

    def learn_class(self, ref: Ref, module: str, name: str, is_shared: bool, *parts: Any) -> Facts:
        if ref not in self.classes:
            parents, special, base, fields = parts
            facts = Facts(self, ref, str.__str__(module), str.__str__(name))
            facts.parents = tuple(parent for parent in parents if type(parent) is Facts)
            facts.special = {str.__str__(method): is_defined is True for method, is_defined in special}
            facts.base = values.find_base(base)
            facts.fields = tuple(map(str.__str__, fields)) if facts.base is tuple else ()
            facts.real = self.real_class(module, name) if is_shared else None
            self.classes[ref] = facts
        return self.classes[ref]

    def class_for(self, facts: Facts) -> Any:
        if facts.real and self.stands_for_itself(facts.real):
            return facts.real
        return self.mirror_of(facts)

    def _parent(self, facts: Facts) -> Any:
        real = facts.real
        if real and (
            real is facts.base or (issubclass(real, BaseException) and self.stands_for_itself(real))
        ):
            return real
        return self.mirror_of(facts)

    def mirror_of(self, facts: Facts) -> Any:
        if type(facts) is not Facts:
            raise WireError("a class that is none")
        if facts.mirror is None:
            parents = tuple(parent for parent in map(self._parent, facts.parents) if parent is not object)
            if not any(type.__subclasscheck__(facts.base, parent) for parent in (*parents, object)):
                parents += (facts.base,)
            try:
                facts.mirror = make_mirror(facts, (*self.extra_parents(facts, parents), *parents))
            except TypeError:  # ancestors that cannot be combined here
                kept = [parent for parent in parents if type.__subclasscheck__(BaseException, parent)]
                facts.real = None
                if not kept and facts.base is not object:
                    kept = [facts.base]
                facts.mirror = make_mirror(facts, tuple(kept[:1]))
            self.adopt(facts.ref, facts.mirror)
            if hasattr(type(facts.real), "register"):
                facts.real.register(facts.mirror)  # an abstract class keeps its own list of subclasses
            for kind in (Generator, Coroutine, AsyncGenerator, Mapping, Sequence):  # `typing` asks the mirror
                if facts.real and issubclass(facts.real, kind):
                    kind.register(facts.mirror)
        return facts.mirror

    def instance(self, facts: Facts, data: Any) -> Any:
        """`data` is the plain value, or else a label."""
        real = facts.real
        if real and self.stands_for_itself(real) and hasattr(real, "__members__"):  # an enum that both have
            if facts.base is not object:
                return real(data)
            if data in real.__members__:
                return real[data]
        if facts.base is object:
            handle = object.__new__(self.mirror_of(facts))
            self.labels[id(handle)] = str.__str__(data)[:80]
            return handle
        if type(data) is not facts.base:
            raise WireError("data of the wrong kind")
        return facts.base.__new__(self.mirror_of(facts), data)

    def label(self, item: Any) -> str:
        """What a function or an enum's member is called."""
        if type(item).__name__ in ("function", "method", "builtin_function_or_method"):
            return str(getattr(item, "__name__", ""))
        return str(item._name_) if hasattr(type(item), "_member_map_") else ""

    def describe(self, handle: Any) -> str:
        """A handle in a few words, without asking the other end."""
        if isinstance(handle, type):
            return handle.__name__
        base = facts_of(type(handle)).base
        if base is not object:
            return f"{type(handle).__name__}({base.__repr__(handle)[:200]})"
        return self.labels.get(id(handle)) or f"<{type(handle).__name__}>"
