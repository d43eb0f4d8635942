"""Bounded, tagged, data-only messages.

A frame is a four-byte length and that many bytes. A value is a one-byte tag and then either a length and
bytes, or a count and that many values. This module reads and writes built-in values and nothing else;
`endpoint` adds shared containers and handles.
"""

from __future__ import annotations

import marshal
import os
from _struct import Struct
from sys import intern, modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

MAX_BYTES = 32 << 20
MAX_ITEMS = 2_000_000  # a list of numbers counts as one
MAX_DEPTH = 100  # for plain messages
MAX_INT_BYTES = 1 << 20

LENGTH = Struct("<I")
HEAD = Struct("<ci")  # a tag, then a length, a count or a small integer
_FLOAT = Struct("<d")
_CONSTANTS = (False, True, None, NotImplemented, Ellipsis)
_PACKED = {int: (b"n", b"i", 4), float: (b"g", b"g", 8)}  # our tag, marshal's, and the bytes in a number
_BLOBS = {b"s", b"S", b"b", b"f", b"I", b"n", b"g"}
_HAVE_A_NAN = ("math", "numpy")
_pack, _unpack = HEAD.pack, HEAD.unpack_from


class WireError(Exception):
    """Bytes that are not a value, or a value that cannot be sent."""


class Unsendable(WireError):
    """A real value that is too large for the wire, or of a kind that may not cross it."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Unsendable(f"more than {MAX_BYTES >> 20} MB of data")


def frame(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


def send_frame(descriptor: int, payload: bytes) -> None:
    unsent = memoryview(frame(payload))
    while unsent:
        unsent = unsent[os.write(descriptor, unsent) :]


def _read_exactly(descriptor: int, size: int) -> bytes:
    chunks = []
    while size:
        chunk = os.read(descriptor, min(size, 1 << 20))
        if not chunk:
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def read_frame(descriptor: int) -> bytes:
    """The next frame from a sender that we trust. It waits for one."""
    (size,) = LENGTH.unpack(_read_exactly(descriptor, LENGTH.size))
    return _read_exactly(descriptor, size)


def _is_literal(text: str) -> bool:
    """Python keeps one copy of each word that is written in code, so `colour is "red"` can hold."""
    if not 1 < len(text) < 40 or not (text.isidentifier() or text.isalnum()):
        return False
    return intern(text[:1] + text[1:]) is text  # a copy, so that asking does not make it so


def _has_nan(numbers: list[float]) -> bool:
    total = sum(numbers)
    return total != total


def _owner_of_nan(nan: float) -> str:
    """A NaN equals nothing, so code says `x is numpy.nan`, and lists compare it by identity."""
    return next((name for name in _HAVE_A_NAN if getattr(modules.get(name), "nan", None) is nan), "")


class Writer:
    max_depth = MAX_DEPTH

    def __init__(self) -> None:
        self.out, self.items = bytearray(), 0

    def put(self, item: Any, depth: int = 0) -> None:
        kind = type(item)
        if kind is int:
            if -(1 << 31) <= item < 1 << 31:
                self.out += _pack(b"i", item)
            elif item.bit_length() < 8 * MAX_INT_BYTES:
                self.blob(b"I", item.to_bytes(item.bit_length() // 8 + 1, "little", signed=True))
            else:
                raise Unsendable(f"an integer of more than {MAX_INT_BYTES * 8:,} bits")
        elif kind is str:
            self.blob(b"S" if _is_literal(item) else b"s", item.encode("utf-8", "surrogatepass"))
        elif kind is tuple:
            if item:
                self.group(b"t", item, depth)
            else:
                self.out += b"t\0\0\0\0"
        elif item is None:
            self.out += b"k\2\0\0\0"
        elif kind is bool:
            self.out += _pack(b"k", item)
        elif kind is float:
            if item != item and (owner := _owner_of_nan(item)):
                self.out += _pack(b"x", _HAVE_A_NAN.index(owner))
            else:
                self.blob(b"f", _FLOAT.pack(item))
        elif kind is bytes:
            self.blob(b"b", item)
        elif item is NotImplemented or item is Ellipsis:
            self.out += _pack(b"k", _CONSTANTS.index(item))
        else:
            self.other(item, depth)

    def other(self, item: Any, depth: int) -> None:
        if type(item) is list:
            self.sequence(item, depth)
        elif type(item) is dict:
            self.group(b"d", [*item, *item.values()], depth)
        else:
            raise Unsendable(f"a {type(item).__name__}, which is not plain data")

    def blob(self, tag: bytes, data: bytes | bytearray) -> None:
        check_size(len(self.out) + len(data))
        self.out += _pack(tag, len(data))
        self.out += data

    def count(self, items: int, depth: int) -> None:
        self.items += items
        if self.items > MAX_ITEMS:
            raise Unsendable(f"more than {MAX_ITEMS:,} values")
        if depth > self.max_depth:
            raise Unsendable(f"a value that is nested more than {self.max_depth:,} deep")

    def group(self, tag: bytes, members: Sequence[Any], depth: int) -> None:
        self.count(len(members), depth)
        self.out += _pack(tag, len(members))
        for member in members:
            self.put(member, depth + 1)

    def sequence(self, members: list[Any], depth: int) -> None:
        """A list. One of small integers or of floats goes as one block."""
        if len(members) > 4 and (packed := _PACKED.get(type(members[0]))):
            tag, marker, width = packed
            try:
                # marshal writes a marker before each number, so this checks every type at C's speed.
                data = bytearray(marshal.dumps(members, 2))
            except ValueError:
                data = bytearray()
            is_uniform = data[5 :: width + 1] == marker * len(members)
            if is_uniform and not (tag == b"g" and len(members) < 100_000 and _has_nan(members)):
                del data[5 :: width + 1]
                del data[:5]
                self.blob(tag, data)
                return
        self.group(b"l", members, depth)

    def finish(self) -> bytes:
        check_size(len(self.out))
        return bytes(self.out)


class Reader:
    max_depth = MAX_DEPTH

    def __init__(self, data: bytes) -> None:
        self.data, self.position, self.items = data, 0, 0

    def take(self, depth: int = 0) -> Any:
        tag, size = _unpack(self.data, self.position)
        self.position += 5
        if tag == b"i":
            return size
        if tag == b"k":
            return _CONSTANTS[size]
        if tag == b"x":
            return getattr(modules.get(_HAVE_A_NAN[size]), "nan", float("nan"))
        if tag == b"t":
            return tuple(self.group(size, depth)) if size else ()
        if tag == b"l":
            return self.group(size, depth)
        if tag not in _BLOBS:
            return self.other(tag, size, depth)
        start = self.position
        self.position += size
        if size < 0 or self.position > len(self.data):
            raise WireError("a wrong length")
        if tag in b"ng":
            numbers = memoryview(self.data)[start : self.position]
            return numbers.cast("i").tolist() if tag == b"n" else numbers.cast("d").tolist()
        chunk = self.data[start : self.position]
        if tag == b"s":
            return chunk.decode("utf-8", "surrogatepass")
        if tag == b"S":
            return intern(chunk.decode())
        if tag == b"I":
            if size > MAX_INT_BYTES:
                raise WireError("an integer that is too long")
            return int.from_bytes(chunk, "little", signed=True)
        return chunk if tag == b"b" else _FLOAT.unpack(chunk)[0]

    def other(self, tag: bytes, size: int, depth: int) -> Any:
        if tag != b"d":
            raise WireError("an unknown tag")
        members = self.group(size, depth)
        return dict(zip(spread(members[: size // 2]), members[size // 2 :], strict=True))

    def count(self, size: int, depth: int) -> None:
        self.items += size
        if size < 0 or self.items > MAX_ITEMS or depth > self.max_depth:
            raise WireError("too many values, or too deep")

    def group(self, size: int, depth: int) -> list[Any]:
        self.count(size, depth)
        members = []
        for _ in range(size):
            members.append(self.take(depth + 1))
        return members

    def whole(self, most: int) -> list[Any]:
        """The message's values. Whatever the bytes are, this returns one or more, or raises WireError."""
        try:
            values = [self.take()]
            while self.position < len(self.data) and len(values) < most:
                values.append(self.take())
        except WireError:
            raise
        except Exception as error:
            raise WireError(f"bytes that are not a value ({type(error).__name__}: {error})") from None
        if self.position != len(self.data):
            raise WireError("a message of the wrong length")
        return values


def spread(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to share a hash, as a set of them takes quadratic time to build."""
    if len(keys) > 256:
        hashes = sorted(map(hash, keys))
        if any(a == b for a, b in zip(hashes, hashes[256:], strict=False)):
            raise Unsendable("more than 256 keys with one hash")
    return keys


def encode(value: object) -> bytes:
    """Plain data: None, numbers, text and bytes, in tuples, lists and dicts."""
    writer = Writer()
    writer.put(value)
    return writer.finish()


def decode(data: bytes) -> Any:
    return Reader(data).whole(1)[0]
