import struct
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.python.guest import wire

atoms = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.fractions(),
)
values = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.lists(inner), st.lists(inner).map(tuple), st.dictionaries(atoms, inner), st.sets(atoms)
    ),
    max_leaves=15,
)


def head(tag, size):
    return struct.pack("<ci", tag, size)


@given(values)
def test_round_trip(value):
    copy = wire.decode(wire.encode(value))
    assert (copy, type(copy)) == (value, type(value))


tokens = st.builds(head, st.sampled_from([bytes([tag]) for tag in b"iIksbfltdezhrcqm?"]), st.integers(-1, 4))


@settings(max_examples=1000)
@given(st.lists(tokens | st.binary(max_size=8), max_size=12).map(b"".join))
def test_any_bytes_give_plain_data_or_a_wire_error(data):
    with suppress(wire.WireError):
        assert wire.encode(wire.decode(data))


@pytest.mark.parametrize(
    "data",
    [
        head(b"l", 1) * 10_000 + head(b"i", 0),
        head(b"l", 2**31 - 1),
        head(b"s", 2**31 - 1) + b"short",
        head(b"r", 3) + head(b"i", 0) + head(b"i", 2**31 - 1) + head(b"i", 1),
        head(b"m", 1) + head(b"s", 11) + b"1e999999999",
        head(b"I", 1 << 20) + bytes(1 << 20),
        wire.encode([n * (2**61 - 1) for n in range(5000)]).replace(b"l", b"e", 1),
        head(b"h", 1) + head(b"i", 0),
        head(b"i", 0) * 2,
    ],
    ids=["deep", "long", "cut", "range", "decimal", "integer", "one-hash", "handle", "trailing"],
)
def test_bombs_are_refused(data):
    with pytest.raises(wire.WireError):
        wire.decode(data)
