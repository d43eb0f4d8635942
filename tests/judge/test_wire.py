"""The decoder, on whatever a sandbox may send: it gives a value or stops the test, and soon."""

import struct
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.spec import AssignmentSpec
from grader.judge.connection import Connection
from grader.judge.stops import Stop
from grader.judge.suite import Suite
from grader.python.guest import arrays, values, wire

SUITE = Suite(Assignment("a", AssignmentSpec("A", ("m.py",), (Question("q1"),)), {}, {}), Path("/nowhere"))
atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
plain = st.recursive(
    atoms | st.lists(st.integers(-9, 9) | st.floats(0, 1), min_size=5),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(atoms, inner),
    max_leaves=15,
)


def head(tag, size):
    return struct.pack("<ci", tag, size)


def group(tag, *members):
    return head(tag, len(members)) + b"".join(m if type(m) is bytes else wire.encode(m) for m in members)


def read(body):
    """As the reply to a request."""
    return Connection(SUITE).read(wire.encode(1) + body + wire.encode(()) * 4)[1]


@given(plain)
def test_round_trip(value):
    assert repr(wire.decode(wire.encode(value))) == repr(value)


NAMES = [
    *values.RECIPES,
    *values.CONTAINERS,
    *arrays.RECIPES,
    *arrays.CONTAINERS,
    "builtins.object",
    "os.system",
]
words = st.sampled_from([*NAMES, "builtins", "ValueError", "subprocess", "Popen", "__hash__", "O", "i8"])
leaves = (words | st.integers(-2, 3) | st.just(2**62) | st.none() | st.booleans()).map(wire.encode)
leaves |= st.builds(head, st.sampled_from([b"a", b"s", b"n", b"g", b"k"]), st.integers(-2, 9)) | st.binary(
    max_size=6
)
tags = st.sampled_from([bytes([tag]) for tag in b"tlvLUocemNhTCrKd"])
messages = st.recursive(
    leaves, lambda inner: st.builds(lambda t, m: group(t, *m), tags, st.lists(inner, max_size=8))
)


@settings(max_examples=500)
@given(messages)
def test_any_message_gives_a_value_or_a_stop(body):
    with suppress(Stop):
        assert not callable(read(body))


@settings(max_examples=300)
@given(st.sampled_from(NAMES), st.lists(leaves | messages, max_size=6))
def test_no_recipe_makes_anything_but_its_value(name, parts):
    with suppress(Stop):
        assert not callable(read(group(b"v", name, *parts)))


OBJECTS = group(b"v", "numpy.dtype", "O")
SMALL = group(
    b"L",
    -1,
    "numpy.ndarray",
    group(b"t", group(b"v", "numpy.dtype", "i8"), (1,), "C"),
    [(1,), True, bytes(8)],
)


def view_of_small(dtype, length, step):
    header = group(b"t", group(b"v", "numpy.dtype", dtype), (length,), "C", SMALL, 0, (step,))
    return group(b"L", -2, "numpy.ndarray", header, [(length,), True, bytes(length * step)])


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(head(b"t", 1) * 10_000 + head(b"i", 0), id="deep"),
        pytest.param(head(b"l", 2**31 - 1), id="long"),
        pytest.param(head(b"s", 2**31 - 1) + b"short", id="cut"),
        pytest.param(group(b"v", "decimal.Decimal", "1e999999999"), id="decimal"),
        pytest.param(head(b"I", 2 << 20) + bytes(2 << 20), id="integer"),
        pytest.param(
            group(b"v", "builtins.frozenset", *(n * (2**61 - 1) for n in range(5000))), id="one-hash"
        ),
        pytest.param(group(b"r", 1), id="nothing-was-handed-out"),
        pytest.param(group(b"N", 1, "os", "system"), id="function-by-name"),
        pytest.param(group(b"v", "numpy.scalar", OBJECTS, wire.encode(bytes(8))), id="bytes-as-a-pointer"),
        pytest.param(view_of_small("O", 1, 8), id="array-as-pointers"),
        pytest.param(view_of_small("i8", 9, 8), id="past-the-end"),
        pytest.param(head(b"i", 0) * 2, id="trailing"),
    ],
)
def test_bombs_are_refused(body):
    with pytest.raises(Stop):
        read(body)


def test_the_harmless_parts_of_those_bombs_are_read():
    assert read(view_of_small("i4", 2, 4)).tolist() == [0, 0]
