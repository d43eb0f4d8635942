"""Bounded, tagged, data-only messages.

A frame is a four-byte length and that many bytes. A value is a one-byte tag and then either a length and
bytes, or a count and that many values. Decoding builds built-in values and nothing else.
"""

from __future__ import annotations

from _struct import Struct

from .linked_copies import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .linked_copies import Boxes

MAX_BYTES = 32 << 20
MAX_ITEMS = 2_000_000
MAX_DEPTH = 100
MAX_INT_BYTES = 1 << 17

LENGTH = Struct("<I")
_HEAD = Struct("<ci")  # a tag, then a length, a count or a small integer
_FLOAT = Struct("<d")
_CONSTANTS = (False, True, None)
_COLLECTIONS: dict[type, bytes] = {list: b"l", tuple: b"t", set: b"e", frozenset: b"z", dict: b"d"}
_AS_LISTS = {"deque", "array", "dict_keys", "dict_values", "dict_items", "odict_keys", "odict_values"}


class WireError(Exception):
    """A value that cannot be sent, or bytes that are not a value."""


def frame(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


def read_frame(read: Callable[[int], bytes], limit: int = 1 << 31) -> bytes:
    """The next frame from a blocking stream."""

    def exactly(size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (chunk := read(min(size - len(data), 1 << 20))):
                raise EOFError
            data += chunk
        return bytes(data)

    (size,) = LENGTH.unpack(exactly(LENGTH.size))
    if size > limit:
        raise WireError(f"a message of more than {limit >> 20} MB")
    return exactly(size)


def _refuse(value: object) -> Any:
    raise WireError(f"a {type(value).__name__}, which is not plain data")


def plain_value(value: Any) -> Any:
    """The built-in value that a subclass or a look-alike stands for; failing that, the value itself."""
    kind = type(value)
    for base, copy in ((int, int.__index__), (float, float.__float__), (str, str.__str__)):
        if issubclass(kind, base):
            return copy(value)
    for container in (bytes, complex, *_COLLECTIONS):
        if issubclass(kind, container):
            return container(value)
    package = str(kind.__module__).partition(".")[0]
    if kind is bytearray:
        return bytes(value)
    if package in ("builtins", "collections", "array") and kind.__name__ in _AS_LISTS:
        return list(value)
    if package == "numpy" and hasattr(kind, "tolist"):
        return value.tolist()
    if package == "sympy":
        if kind.__name__ in ("BooleanTrue", "BooleanFalse"):
            return bool(value)
        if getattr(value, "is_Integer", False):
            return int(value)
        if getattr(value, "is_Float", False):
            return float(value)
        if getattr(value, "is_Rational", False):
            from fractions import Fraction

            return Fraction(value.p, value.q)
    return value


def encode(
    value: object, foreign: Callable[[Any], Any] = _refuse, limit: int = MAX_BYTES, boxes: Boxes | None = None
) -> bytes:
    """`foreign` turns an object that is not data into data that stands for it."""
    out = bytearray()
    head = _HEAD.pack
    items = 0

    def blob(tag: bytes, data: bytes) -> None:
        if len(out) + len(data) > limit:
            raise WireError(f"more than {limit >> 20} MB of data")
        out.extend(head(tag, len(data)))
        out.extend(data)

    def group(tag: bytes, members: Any, depth: int) -> None:
        nonlocal items
        items += len(members)
        _check(items, depth)
        out.extend(head(tag, len(members)))
        for member in members:
            put(member, depth + 1)

    def collection(item: Any, plain: Any, depth: int) -> None:
        kind = type(plain)
        if boxes and id(item) in boxes.numbers:
            out.extend(head(b"a", boxes.numbers[id(item)]))
            return
        if (origin := boxes.origin(item, plain) if boxes else None) is not None:
            out.extend(head(b"o", 2))
            put(origin, depth)
        group(
            _COLLECTIONS[kind],
            [part for pair in plain.items() for part in pair] if kind is dict else plain,
            depth,
        )
        if boxes and kind in KINDS:
            boxes.add(item if isinstance(item, KINDS) or type(origin) is tuple else plain)

    def put(item: Any, depth: int) -> None:
        kind = type(item)
        if kind is int:
            if -(1 << 31) <= item < 1 << 31:
                out.extend(head(b"i", item))
            else:
                blob(b"I", item.to_bytes(item.bit_length() // 8 + 1, "little", signed=True))
        elif kind is str:
            blob(b"s", item.encode("utf-8", "surrogatepass"))
        elif kind in _COLLECTIONS:
            collection(item, item, depth)
        elif kind is bool or item is None:
            out.extend(head(b"k", 2 if item is None else item))
        elif kind is float:
            blob(b"f", _FLOAT.pack(item))
        elif kind is bytes:
            blob(b"b", item)
        elif kind is complex:
            group(b"c", (item.real, item.imag), depth)
        elif kind is range:
            group(b"r", (item.start, item.stop, item.step), depth)
        elif (kind.__module__, kind.__name__) == ("fractions", "Fraction"):
            group(b"q", (item.numerator, item.denominator), depth)
        elif (kind.__module__, kind.__name__) == ("decimal", "Decimal"):
            group(b"m", (str(item),), depth)
        elif type(plain := plain_value(item)) in _COLLECTIONS:
            collection(item, plain, depth)
        elif type(plain) is not kind:
            put(plain, depth)
        else:
            group(b"h", (foreign(item),), depth)

    put(value, 0)
    if len(out) > limit:
        raise WireError(f"more than {limit >> 20} MB of data")
    return bytes(out)


def _check(items: int, depth: int) -> None:
    if items > MAX_ITEMS:
        raise WireError(f"more than {MAX_ITEMS:,} values")
    if depth > MAX_DEPTH:
        raise WireError(f"a value that holds itself, or is nested more than {MAX_DEPTH} deep")


def _spread(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to share a hash, as a set of them takes quadratic time to build."""
    if len(keys) > 256:
        hashes = sorted(map(hash, keys))
        if any(a == b for a, b in zip(hashes, hashes[256:], strict=False)):
            raise WireError("more than 256 keys with one hash")
    return keys


def _number(tag: bytes, parts: list[Any]) -> Any:
    kinds = [type(part) for part in parts]
    if tag == b"c" and kinds == [float, float]:
        return complex(*parts)
    if tag == b"q" and kinds == [int, int]:
        from fractions import Fraction

        return Fraction(*parts)
    if tag == b"m" and kinds == [str]:
        from decimal import Decimal

        if abs((number := Decimal(parts[0])).adjusted()) < MAX_INT_BYTES:
            return number
    raise WireError("bytes that are not a value")


def decode(data: bytes, foreign: Callable[[Any], Any] = _refuse, boxes: Boxes | None = None) -> Any:
    """`foreign` turns what the other side's `foreign` gave into an object."""
    head = _HEAD.unpack_from
    position = items = 0

    def take(depth: int) -> Any:
        nonlocal position, items
        tag, size = head(data, position)
        position += _HEAD.size
        if tag == b"i":
            return size
        if size < 0:
            raise WireError("a negative length")
        if tag == b"k":
            return _CONSTANTS[size]
        if tag == b"a" and boxes:
            boxes.has_aliases = True
            return boxes.all[size]
        if tag in b"sbfI":
            chunk = data[position : (position := position + size)]
            if tag == b"I":
                if size > MAX_INT_BYTES:
                    raise WireError(f"an integer of more than {MAX_INT_BYTES * 8:,} bits")
                return int.from_bytes(chunk, "little", signed=True)
            if tag == b"s":
                return chunk.decode("utf-8", "surrogatepass")
            return chunk if tag == b"b" else _FLOAT.unpack(chunk)[0]
        items += size
        _check(items, depth)
        members = [take(depth + 1) for _ in range(size)]
        if tag == b"t":
            return tuple(members)
        if tag in b"lde":
            box: Any = members
            if tag == b"d":
                box = dict(zip(_spread(members[::2]), members[1::2], strict=True))
            elif tag == b"e":
                box = set(_spread(members))
            if boxes:
                boxes.add(box)
            return box
        if tag == b"z":
            return frozenset(_spread(members))
        if tag == b"o" and boxes:
            return boxes.restore(*members)
        if tag == b"h":
            return foreign(*members)
        if tag == b"r":
            items += len(numbers := range(*members))  # it costs this much as soon as a test walks it
            _check(items, depth)
            return numbers
        return _number(tag, members)

    try:
        value = take(0)
    except WireError:
        raise
    except Exception as error:
        raise WireError(f"bytes that are not a value ({type(error).__name__})") from None
    if position != len(data):
        raise WireError("a message of the wrong length")
    return value
