"""Writing and reading a message that holds more than plain data.

Each kind of thing is a tag and a group of values. The sender numbers what it shares: the worker counts
up, and the student's process counts down. What exists as soon as the code has loaded has a name instead.

    v  a value of the closed list    recipe, parts...
    L  a container, to be linked     number, kind, header, members
    a  a linked container again      (its number stands in place of the count)
    U  a linked container changed    number, members
    o  an object, for a handle       ref, class, data, link number, members
    c  a class                       ref, module, name, is shared, parents, special methods, base, fields
    e  an exception                  ref, class, args, attributes, text, cause
    m  a module                      name
    N  a function of a library       ref, module, name
    h  the sender's object again     ref
    T  the sender's class again      ref
    C  a class as a value            the class
    r  the receiver's own object     ref
    K  an object as a key            the object, its hash
"""

from __future__ import annotations

import sys

from . import values
from .mirrors import is_handle, special_methods
from .notes import text_of
from .wire import HEAD, Reader, Unsendable, WireError, Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .linked_copies import ContainerKind, Link
    from .references import References

MAX_DEPTH = 2000
COMMON = ("builtins.list", "builtins.dict", "builtins.set")  # sent as their place here
_COMMON_KINDS: dict[type, int] = {list: 0, dict: 1, set: 2}
_SLOTS = ("errno", "strerror", "filename", "filename2", "name", "path", "code", "value")  # of exceptions
_COPIES = {int: int.__index__, float: float.__float__, complex: complex.__complex__, str: str.__str__}
_Module = type(sys)


def _plain_copy(base: Any, item: Any) -> Any:
    """The data in an instance of a subclass, without running any of the subclass's code."""
    return _COPIES[base](item) if base in _COPIES else base(base.__iter__(item))


def _native(kind: Any) -> Any:
    """The built-in exception that this class descends from."""
    order = type.__dict__["__mro__"].__get__(kind)
    return next(each for each in order if each.__module__ == "builtins" and issubclass(each, BaseException))


class MessageWriter(Writer):
    max_depth = MAX_DEPTH

    def __init__(self, endpoint: References) -> None:
        super().__init__()
        self.endpoint = endpoint
        self.in_key = False
        self.copied_arrays: list[Any] = []

    def other(self, item: Any, depth: int) -> None:
        endpoint, kind, key = self.endpoint, type(item), id(item)
        if key in endpoint.theirs:
            endpoint.note_sending(endpoint.theirs[key])
            self.group(b"r", (endpoint.theirs[key],), depth)
        elif key in endpoint.sent:
            self._object(item, depth)
        elif key in endpoint.links.numbers:
            self.out += HEAD.pack(b"a", endpoint.links.numbers[key])
        elif kind in _COMMON_KINDS:
            self._link(item, _COMMON_KINDS[kind], COMMON[_COMMON_KINDS[kind]], depth)
        elif is_handle(item):
            endpoint.refuse_stale(item)
        else:
            endpoint.note_sending(None)
            self._uncommon(item, kind, depth)

    def _uncommon(self, item: Any, kind: type, depth: int) -> None:
        name = values.name_of(kind)
        if values.container(name):
            if name.startswith("numpy."):
                return self._array(item, name, depth)
            return self._link(item, name, name, depth)
        if parts := values.take_apart(name, item):
            was_key, self.in_key = self.in_key, self.in_key or kind is frozenset
            self.group(b"v", parts, depth)
            self.in_key = was_key
            return None
        if issubclass(kind, _Module) and (module := self.endpoint.module_name(item)):
            return self.group(b"m", (module,), depth)
        if place := self.endpoint.library_function(item):
            return self.group(b"N", (self.endpoint.export(item), *place), depth)
        return self._object(item, depth)

    def head(self, tag: bytes, count: int, depth: int) -> None:
        self.count(count, depth)
        self.out += HEAD.pack(tag, count)

    def _array(self, array: Any, name: str, depth: int) -> None:
        """A view arrives as a view, if the array that it shows is linked or may be sent too."""
        from . import arrays

        links, owner = self.endpoint.links, arrays.owner_of(array)
        if owner is not None:
            may_send = self.endpoint.sends_whole_arrays and arrays.is_worth_sending(owner, array)
            if may_send or id(owner) in links.numbers:
                self._link(array, name, name, depth, arrays.place_in(owner, array))
                return
        self._link(array, name, name, depth)
        for other in self.copied_arrays[-20:]:  # comparing every pair would take quadratic time
            if arrays.overlap(array, other):
                for each in (array, other):
                    links.by_number[links.numbers[id(each)]].overlaps = True
        self.copied_arrays.append(array)

    def _link(self, box: Any, kind: int | str, name: str, depth: int, place: tuple[Any, ...] = ()) -> None:
        container: Any = values.container(name)
        number = self.endpoint.next_number()
        self.head(b"L", 4, depth)
        self.put(number)
        self.put(kind)
        self.put(None if type(kind) is int else container.header(box) + place, depth + 1)
        self.members(self.endpoint.links.add(number, box, container), depth + 1)

    def members(self, link: Link, depth: int) -> None:
        members = link.take_members()
        was_key = self.in_key
        if link.container.has_keys:
            keys = link.container.count_keys(members)
            self.head(b"t", 2, depth)
            self.in_key = True
            self.sequence(members[:keys], depth)
            members = members[keys:]
        self.in_key = False
        self.sequence(members, depth)
        self.in_key = was_key

    def change(self, number: int) -> None:
        self.head(b"U", 2, 0)
        self.put(number)
        self.members(self.endpoint.links.by_number[number], 1)

    def _object(self, item: Any, depth: int) -> None:
        kind = type(item)
        if issubclass(kind, type):
            self.head(b"C", 1, depth)
            return self._class(item, depth + 1)
        if self.in_key and kind.__hash__ not in (None, object.__hash__):  # type: ignore[comparison-overlap]
            self.head(b"K", 2, depth)  # the receiver cannot stop to ask for it
            self.in_key = False
            self._object(item, depth + 1)
            self.in_key = True
            return self.put(hash(item))
        if id(item) in self.endpoint.sent:
            return self.group(b"h", (self.endpoint.export(item),), depth)
        if issubclass(kind, BaseException):
            return self._exception(item, depth)
        self.endpoint.check_export(item)
        base = values.plain_base(kind)
        container = values.container(values.name_of(base))
        self.head(b"o", 5, depth)
        self.put(self.endpoint.export(item))
        self._class(kind, depth + 1)
        if container:
            number = self.endpoint.next_number()
            self.put(container.header(item), depth + 1)
            self.put(number)
            return self.members(self.endpoint.links.add(number, item, container), depth + 1)
        self.put(self.endpoint.label(item) if base is object else _plain_copy(base, item), depth + 1)
        self.put(None)
        return self.put(None)

    def _class(self, kind: Any, depth: int) -> None:
        endpoint = self.endpoint
        if id(kind) in endpoint.theirs:
            raise Unsendable(f"a {kind.__name__} that is half the test's and half the code's")
        if id(kind) in endpoint.sent:
            return self.group(b"T", (endpoint.export(kind),), depth)
        module, is_shared, parents = endpoint.origin(kind)
        base = values.plain_base(kind)
        self.head(b"c", 8, depth)
        for part in (endpoint.export(kind), module, kind.__qualname__, is_shared):
            self.put(part)
        self.head(b"t", len(parents), depth)
        for parent in parents:
            self._class(parent, depth + 1)
        self.put(tuple(special_methods(kind, base).items()))
        self.put(values.name_of(base))
        return self.put(_fields(kind) if base is tuple else ())

    def _exception(self, error: Any, depth: int) -> None:
        self.head(b"e", 6, depth)
        self.put(self.endpoint.export(error))
        self._class(type(error), depth + 1)
        if self.endpoint.is_secret(error):
            parts: tuple[Any, ...] = ((), (), "", None)
        else:
            native = _native(type(error))
            slots = [(name, getattr(error, name, None)) for name in _SLOTS if hasattr(native, name)]
            attributes = [pair for pair in slots if pair[1] is not None] + self.endpoint.attributes(error)
            parts = (error.args, tuple(attributes), text_of(error), error.__cause__)
        for part in parts:
            self.put(part, depth + 1)


def _fields(kind: type) -> tuple[str, ...]:
    """A namedtuple's, less any that a subclass has made into something else."""
    names = getattr(kind, "_fields", ())
    is_sound = type(names) is tuple and all(type(name) is str for name in names)
    if is_sound and all(type(getattr(kind, name, None)).__name__ == "_tuplegetter" for name in names):
        return names
    return ()


class MessageReader(Reader):
    """Every part is a claim of the sender's. A false one ends in an exception, and so in a WireError."""

    max_depth = MAX_DEPTH

    def __init__(self, data: bytes, endpoint: References) -> None:
        super().__init__(data)
        self.endpoint = endpoint

    def other(self, tag: bytes, size: int, depth: int) -> Any:
        endpoint = self.endpoint
        if tag == b"a":
            return endpoint.links.by_number[size].box
        if tag in b"Loe":  # these are known before their parts are read, which may refer to them
            self.count(size, depth)
            readers = {b"L": self._link, b"o": self._object, b"e": self._exception}
            return readers[tag](depth + 1)
        parts = self.group(size, depth)
        if tag == b"r":
            return endpoint.own_object(parts[0])
        if tag == b"h":
            return endpoint.imported[parts[0]]
        if tag == b"T":
            return endpoint.classes[parts[0]]
        if tag == b"c":
            return endpoint.learn_class(*parts)
        if tag == b"C":
            return endpoint.class_for(parts[0])
        if tag == b"U":
            if (link := endpoint.links.by_number[parts[0]]).overlaps:
                raise Unsendable("a change to one of two arrays that overlap")
            return _refill(link, parts[1])
        if tag == b"K":
            endpoint.hashes[id(parts[0])] = int.__index__(parts[1])
            return parts[0]
        if tag == b"v":
            return _rebuilding(values.build, parts[0], parts[1:])
        if tag == b"m":
            return endpoint.module_for(str.__str__(parts[0]))
        if tag == b"N":
            return endpoint.adopt(parts[0], endpoint.find_function(*parts[1:]))
        raise WireError("an unknown tag")

    def _link(self, depth: int) -> Any:
        number, kind, header = self.take(depth), self.take(depth), self.take(depth)
        container: Any = values.container(COMMON[kind] if type(kind) is int else kind)
        box = _rebuilding(container.make, container.base, *header or ())
        _refill(self.endpoint.links.add(number, box, container), self.take(depth))
        return box

    def _object(self, depth: int) -> Any:
        endpoint = self.endpoint
        ref, facts, data, number = self.take(depth), self.take(depth), self.take(depth), self.take(depth)
        container: ContainerKind | None = values.container(values.name_of(facts.base))
        if container:
            handle = endpoint.adopt(ref, container.make(endpoint.mirror_of(facts), *data))
            _refill(endpoint.links.add(number, handle, container), self.take(depth))
            return handle
        self.take(depth)
        if ref in endpoint.imported:  # it has a name, and an earlier test met it
            return endpoint.imported[ref]
        return endpoint.adopt(ref, endpoint.instance(facts, data))

    def _exception(self, depth: int) -> Any:
        ref, facts, args = self.take(depth), self.take(depth), self.take(depth)
        kind = self.endpoint.class_for(facts)
        native = _native(kind)
        is_group = issubclass(native, BaseExceptionGroup)
        error = self.endpoint.adopt(ref, native.__new__(kind, *(args[:2] if is_group else ())))
        try:  # noqa: SIM105
            native.__init__(error, *args)
        except TypeError:
            pass  # a subclass gave it other arguments
        BaseException.args.__set__(error, args)  # type: ignore[attr-defined]
        attributes, text, cause = self.take(depth), self.take(depth), self.take(depth)
        if cause is not None:
            error.__cause__ = cause
        for name, value in attributes:
            if name in _SLOTS and hasattr(native, name):
                getattr(native, name).__set__(error, value)
            elif name in ("__context__", "__suppress_context__"):
                getattr(BaseException, name).__set__(error, value)
            elif name == "__notes__":
                vars(error)[name] = [str.__str__(note) for note in list.copy(value)]
            elif not str.startswith(name, "__") and not hasattr(BaseException, name):
                vars(error)[str.__str__(name)] = value
        if kind is facts.mirror:
            vars(error)["__text__"] = str.__str__(text)
        return error


def _refill(link: Link, members: Any) -> None:
    if link.container.has_keys:
        members = list.__add__(*members)
    if type(members) is not list:
        raise WireError("members that are not a list")
    _rebuilding(link.refill, members)


def _rebuilding(step: Any, *parts: Any) -> Any:
    """If a well-formed value cannot be built here, the fault may be ours. So it must cost no marks."""
    try:
        return step(*parts)
    except Unsendable:
        raise
    except Exception as error:
        raise Unsendable(f"a value that could not be copied ({type(error).__name__})") from None
