"""numpy's and pandas' values on the wire. It is imported only once one of them appears.

Raw bytes are never read as objects: a dtype that holds objects travels as a list of values.
"""

from __future__ import annotations

import math
import sys
from _operator import is_
from typing import Any

import numpy

from .linked_copies import ContainerKind
from .wire import MAX_BYTES, Unsendable, WireError, check_size

_SMALL_BYTES = 1 << 18


def _pandas() -> Any:
    return __import__("pandas")


def _is_raw(dtype: Any) -> bool:
    return not dtype.hasobject


def _raw_dtype(dtype: Any) -> Any:
    if not isinstance(dtype, numpy.dtype) or not _is_raw(dtype):
        raise WireError("bytes in place of objects")
    return dtype


class _Array(ContainerKind):
    """An ndarray or a matrix. Its header may go on with `place_in`, for one that shows part of another."""

    def header(self, box: Any) -> tuple[Any, ...]:
        if box.dtype.hasobject and box.dtype.names:
            raise Unsendable("a structured array that holds objects")
        return box.dtype, box.shape, "F" if box.flags.fnc else "C"

    def make(self, kind: Any, *header: Any) -> Any:
        dtype, shape, order, *place = header
        check_size(math.prod(map(int.__index__, shape)) * max(dtype.itemsize, 1))
        array = _view(dtype, shape, *place) if place else numpy.zeros(shape, dtype, order)
        return array if self.base is numpy.ndarray else array.view(self.base)

    def members(self, box: Any) -> list[Any]:
        box = numpy.asarray(box)
        check_size(box.nbytes)
        items = [box.tobytes()] if _is_raw(box.dtype) else box.ravel().tolist()
        return [box.shape, box.flags.writeable, *items]

    def differs(self, box: Any, shadow: Any) -> bool:
        now = _Array.members(self, box)
        if box.dtype.kind == "O":
            return now[:2] != shadow[:2] or not all(map(is_, now[2:], shadow[2:]))
        return bool(now != shadow)

    def refill(self, box: Any, members: list[Any]) -> None:
        shape, writeable, *items = members
        if shape != box.shape:
            box.resize(box.reshape(shape).shape, refcheck=False)  # `reshape` refuses another size
        if _is_raw(box.dtype):
            new = numpy.frombuffer(items[0], box.dtype) if box.nbytes else box
        else:
            new = numpy.fromiter(items, object, len(items))
        if box.flags.writeable:
            numpy.asarray(box)[...] = new.reshape(box.shape)
        if writeable is False:
            box.flags.writeable = False


class _MaskedArray(_Array):
    """Its members are an array's, and then the mask and the fill value."""

    def members(self, box: Any) -> list[Any]:
        return [*super().members(box), self._mask(box), box.fill_value]

    @staticmethod
    def _mask(box: Any) -> bytes | None:
        return None if box.mask is numpy.ma.nomask else box.mask.tobytes()

    def differs(self, box: Any, shadow: Any) -> bool:
        return super().differs(box, shadow[:-2]) or self._mask(box) != shadow[-2]

    def refill(self, box: Any, members: list[Any]) -> None:
        *data, mask, box.fill_value = members
        super().refill(box, data)
        if mask is not None:
            box.mask = numpy.frombuffer(mask, numpy.ma.make_mask_descr(box.dtype)).reshape(box.shape)


def owner_of(array: Any) -> Any:
    """The array whose memory this one shows part of, or None."""
    owner, base = None, array.base
    while base is not None:  # `as_strided` puts an object of its own in the chain
        if type(base) is numpy.ndarray:
            owner = base
        base = getattr(base, "base", None)
    if owner is None or not owner.flags.forc or not _is_raw(owner.dtype) or not array.size:
        return None
    return owner


def place_in(owner: Any, array: Any) -> tuple[Any, ...]:
    return owner, array.ctypes.data - owner.ctypes.data, array.strides


def is_worth_sending(owner: Any, array: Any) -> bool:
    """One row of a large table goes as a copy, or each call would carry the whole table."""
    return bool(owner.nbytes <= min(max(_SMALL_BYTES, 2 * array.nbytes), MAX_BYTES // 4))


def overlap(array: Any, other: Any) -> bool:
    return bool(numpy.may_share_memory(array, other, max_work=1000))  # type: ignore[arg-type]


def _view(dtype: Any, shape: Any, base: Any, offset: int, strides: Any) -> Any:
    _raw_dtype(base.dtype if type(base) is numpy.ndarray else None)
    last = offset + sum(max(0, (n - 1) * step) for n, step in zip(shape, strides, strict=True))
    first = offset + sum(min(0, (n - 1) * step) for n, step in zip(shape, strides, strict=True))
    if first < 0 or last + _raw_dtype(dtype).itemsize > base.nbytes:
        raise WireError("a view outside its array")
    if base.flags.forc:
        return numpy.ndarray(shape, dtype, base, offset, strides)
    return _view_with_gaps(base, dtype, shape, offset, strides)


def _view_with_gaps(base: Any, dtype: Any, shape: Any, offset: int, strides: Any) -> Any:
    """Of an array such as `a[:, 1:]`, whose copy on the other side has no gaps, and so has other strides.

    If no strides can reach these elements, it is a copy. That is also what `ravel` would have given here.
    """
    copy = numpy.ndarray(shape, dtype, numpy.ascontiguousarray(base), offset, strides)
    if dtype != base.dtype or not copy.size or any(step % base.itemsize for step in (offset, *strides)):
        return copy
    offset, *strides = (step // base.itemsize * 8 for step in (offset, *strides))
    places = numpy.ndarray(shape, "int64", _places(base.shape, base.strides), offset, strides)
    first = int(places.flat[0])
    steps = [int(places.take(1, axis).flat[0]) - first if n > 1 else 0 for axis, n in enumerate(shape)]
    if not numpy.array_equal(places, first + _places(shape, steps)):
        return copy
    corner = numpy.unravel_index(offset // 8, base.shape)
    return numpy.lib.stride_tricks.as_strided(base[tuple(slice(i, None) for i in corner)], shape, steps)


def _places(shape: Any, strides: Any) -> Any:
    """How many bytes each element lies from the first."""
    places = numpy.zeros(shape, "int64")
    for indexes, step in zip(numpy.indices(shape, sparse=True), strides, strict=True):
        places += indexes * step
    return places


def _column(values: Any) -> Any:
    """What a Series or an Index holds, as an array that nothing else shares."""
    if isinstance(values.dtype, numpy.dtype):
        return values.to_numpy(copy=True)
    return values.array


def _series(values: Any, index: Any, name: Any) -> Any:
    return _pandas().Series(values, index=index, name=name, dtype=values.dtype, copy=True)


class _Frame(ContainerKind):
    """A DataFrame or a Series."""

    def make(self, kind: Any, *header: Any) -> Any:
        return self.base()

    def members(self, box: Any) -> list[Any]:
        if box.ndim == 1:
            return [_column(box), box.index, box.name]
        return [box.index, box.columns, *(_column(column) for _, column in box.items())]

    def shadow(self, box: Any, members: list[Any]) -> Any:
        return box.copy(deep=True), self._names(box)

    @staticmethod
    def _names(box: Any) -> str:
        return repr([box.name if box.ndim == 1 else None, *((axis.names, axis.dtype) for axis in box.axes)])

    def differs(self, box: Any, shadow: Any) -> bool:
        return not box.equals(shadow[0]) or self._names(box) != shadow[1]

    def refill(self, box: Any, members: list[Any]) -> None:
        if box.ndim == 1:
            new = _series(*members)
            box.__init__(new, name=new.name)
            return
        index, columns, *arrays = members
        numbered = {number: _series(array, None, None) for number, array in enumerate(arrays)}
        new = _pandas().DataFrame(numbered, index=range(len(index)))
        new.index, new.columns = index, columns
        box.__init__(new)


# How to link each, and where its class is.
CONTAINERS = {
    "numpy.ndarray": (_Array, "numpy.ndarray"),
    "numpy.matrix": (_Array, "numpy.matrix"),
    "numpy.MaskedArray": (_MaskedArray, "numpy.ma.MaskedArray"),
    "pandas.DataFrame": (_Frame, "pandas.DataFrame"),
    "pandas.Series": (_Frame, "pandas.Series"),
}


def take_apart(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, numpy.dtype):
        if value.kind == "T":
            return "numpy.dtype", "T"
        return "numpy.dtype", value.descr if value.names else value.str
    if isinstance(value, numpy.generic) and _is_raw(value.dtype):
        return "numpy.scalar", value.dtype, value.tobytes()
    if type(value).__name__ == "MaskedConstant":
        return ("numpy.masked",)
    if "pandas" in sys.modules:
        return _take_pandas_apart(value, _pandas())
    return None


def _take_pandas_apart(value: Any, pandas: Any) -> tuple[Any, ...] | None:
    if value is pandas.NA or value is pandas.NaT:
        return "pandas.missing", value is pandas.NA
    if isinstance(value, pandas.Timestamp):
        return "pandas.Timestamp", value.to_datetime64(), value.tz
    if isinstance(value, pandas.Timedelta):
        return "pandas.Timedelta", value.to_timedelta64()
    if isinstance(value, pandas.Period):
        return "pandas.Period", value.ordinal, value.freqstr
    if isinstance(value, pandas.Interval):
        return "pandas.Interval", value.left, value.right, value.closed
    if isinstance(value, pandas.RangeIndex):
        return "pandas.RangeIndex", value.start, value.stop, value.step, value.name
    if isinstance(value, pandas.MultiIndex):
        return "pandas.MultiIndex", tuple(value.levels), tuple(value.codes), tuple(value.names)
    if isinstance(value, pandas.Index):
        is_time = isinstance(value, pandas.DatetimeIndex | pandas.TimedeltaIndex)
        return "pandas.Index", _column(value), value.name, value.freqstr if is_time else None
    if isinstance(value, pandas.CategoricalDtype):
        return "pandas.CategoricalDtype", value.categories, value.ordered
    if isinstance(value, pandas.api.extensions.ExtensionDtype):
        return "pandas.dtype", str(value)
    if isinstance(value, pandas.Categorical):
        return "pandas.Categorical", value.codes.copy(), value.dtype
    if isinstance(value, pandas.api.extensions.ExtensionArray):
        return "pandas.array", tuple(value.to_numpy(object)), value.dtype
    return None


def _scalar(dtype: Any, data: bytes) -> Any:
    return numpy.frombuffer(data, dtype)[0] if _raw_dtype(dtype).itemsize else dtype.type()


def _timestamp(utc: Any, zone: Any) -> Any:
    moment = _pandas().Timestamp(utc)
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(zone)


def _index(values: Any, name: Any, step: str | None) -> Any:
    index = _pandas().Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    return index if step is None else type(index)(index, freq=step)


def _range_index(start: int, stop: int, step: int, name: Any) -> Any:
    if len(range(start, stop, step)) > MAX_BYTES:
        raise Unsendable(f"a table of more than {MAX_BYTES:,} rows")
    return _pandas().RangeIndex(start, stop, step, name=name)


RECIPES: dict[str, Any] = {
    "numpy.dtype": numpy.dtype,
    "numpy.scalar": _scalar,
    "numpy.masked": lambda: numpy.ma.masked,
    "pandas.missing": lambda is_na: _pandas().NA if is_na else _pandas().NaT,
    "pandas.Timestamp": _timestamp,
    "pandas.Timedelta": lambda length: _pandas().Timedelta(length),
    "pandas.Period": lambda ordinal, step: _pandas().Period(ordinal=ordinal, freq=step),
    "pandas.Interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "pandas.RangeIndex": _range_index,
    "pandas.MultiIndex": lambda levels, codes, names: _pandas().MultiIndex(levels, codes, names=names),
    "pandas.Index": _index,
    "pandas.CategoricalDtype": lambda categories, ordered: _pandas().CategoricalDtype(categories, ordered),
    "pandas.dtype": lambda name: _pandas().api.types.pandas_dtype(str.__str__(name)),
    "pandas.Categorical": lambda codes, dtype: _pandas().Categorical.from_codes(codes, dtype=dtype),
    "pandas.array": lambda items, dtype: _pandas().array(list(items), dtype=dtype),
}
