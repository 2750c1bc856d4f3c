"""Between Python's, NumPy's and pandas' values and the library's constants."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.dtypes import DType

if TYPE_CHECKING:
    from reckon._framework.tensor import Tensor

# Reckon has no such tensors, and these hold each of their values.
WIDER = {
    "int8": "int32",
    "int16": "int32",
    "uint16": "int32",
    "uint32": "int64",
    "uint64": "int64",
    "float16": "float32",
}
INT32 = np.iinfo(np.int32)
_SAME_IN_NUMPY = {np.dtype(each.as_numpy_dtype): each for each in dtypes.FROM_CORE.values() if each.is_numeric}


def _is_text(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _first_leaf(value: Any) -> Any:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return value


def _as_array(value: Any) -> NDArray[Any]:
    if value is None:
        raise ValueError("None cannot become a tensor.")
    try:
        # NumPy's own strings would lose their trailing zero bytes.
        array = np.asarray(value, dtype=object if _is_text(_first_leaf(value)) else None)
    except ValueError as error:
        raise ValueError(f"The rows of a tensor must be equally long. Pad them, or use tf.ragged. ({error})") from None
    if array.dtype.kind != "O" or array.size == 0 or any(map(_is_text, array.flat)):
        return array
    # Numbers or arrays in a column of objects, or in one of pandas' nullable types.
    numbers = np.array(array.tolist()) if not any(item is None for item in array.flat) else array
    if numbers.dtype.kind == "O":
        odd = next((item for item in numbers.flat if not isinstance(item, int | float | np.number)), value)
        raise TypeError(f"{odd!r:.100}, of type {type(odd).__name__}, cannot become a tensor or an element of one.")
    return numbers


def _natural_dtype(array: NDArray[Any], *, is_typed: bool) -> DType:
    if array.dtype.kind in "Mm":
        raise TypeError(f"Times ({array.dtype}) cannot become a tensor. Convert them to numbers or strings.")
    if is_typed or array.dtype.kind not in "iuf":
        return dtypes.as_dtype(WIDER.get(array.dtype.name, array.dtype))
    if array.dtype.kind == "f":
        return dtypes.float32
    return dtypes.int32 if INT32.min <= array.min() and array.max() <= INT32.max else dtypes.int64


def _can_become(array: NDArray[Any], natural: DType, wanted: DType, *, is_typed: bool) -> bool:
    if wanted is natural or array.size == 0:
        return True
    if wanted.is_floating:
        return natural.is_numeric or natural.is_bool
    if wanted.is_integer and natural.is_floating:
        return False
    if wanted.is_integer and not is_typed and natural.is_integer:
        return bool(wanted.min <= array.min() and array.max() <= wanted.max)
    return wanted is not dtypes.string and (natural.is_integer or natural.is_bool)


def _needing_no_checks(value: Any, wanted: DType | None) -> Tensor | None:
    """What loops convert all the time: a number beside floats, and an array that has its dtype already."""
    if wanted is dtypes.float32 and type(value) is float:
        value = np.array(value, np.float32)
    if type(value) is np.ndarray and value.ndim <= core.MAX_RANK:
        own = _SAME_IN_NUMPY.get(value.dtype)
        if own is not None and (wanted is None or wanted is own):
            return core.from_array(np.asarray(value, order="C"), own.core)
    return None


def from_value(value: Any, dtype: DType | None = None, hint: DType | None = None, *, casts: bool = False) -> Tensor:
    """A constant. It must have `dtype`, and has `hint` if that can hold it. With `casts`, any numbers will do."""
    if (ready := _needing_no_checks(value, dtype or hint)) is not None:
        return ready
    is_typed = hasattr(_first_leaf(value), "__array__")
    array = _as_array(value)
    natural = _natural_dtype(array, is_typed=is_typed)
    if dtype is None:
        fits = hint is not None and hint.is_bool == natural.is_bool
        dtype = hint if hint and fits and _can_become(array, natural, hint, is_typed=is_typed) else natural
    elif not _can_become(array, natural, dtype, is_typed=is_typed) and not (
        casts and is_typed and dtypes.string not in (natural, dtype)
    ):
        raise TypeError(f"{value!r:.100} cannot become a tensor of {dtype.name}. Use tf.cast to convert numbers.")
    if array.ndim > core.MAX_RANK:
        raise ValueError(f"A tensor has at most {core.MAX_RANK} axes, and this array has {array.ndim}.")

    if dtype is dtypes.string:
        items = array.ravel().tolist()
        if any(issubclass(kind, os.PathLike) for kind in set(map(type, items))):
            items = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in items]
        return core.from_strings(items, array.shape)
    kind = dtype.core
    if array.dtype == np.uint64 and array.size and array.max() > dtypes.int64.max and not dtype.is_floating:
        raise ValueError(f"{array.max()} does not fit int64, the widest integer that Reckon has.")
    return core.from_array(np.asarray(array, dtype.as_numpy_dtype, order="C"), kind)


def _with_usual_type(array: Any) -> NDArray[Any]:
    """The bindings give int64 as C's `long long`, whose scalars NumPy does not count as instances of np.int64."""
    usual: NDArray[Any] = array.view(np.int64) if array.dtype.char == "q" else array
    return usual


def view_of(handle: core.TensorHandle) -> NDArray[Any]:
    """Numbers are not copied, so the array cannot be written to."""
    if handle.dtype is core.DType.string:
        strings = handle.strings()
        return np.fromiter(strings, object, len(strings)).reshape(handle.shape)  # type: ignore[arg-type]
    return _with_usual_type(handle.view())


def take_from(handle: core.TensorHandle) -> Any:
    """The user's own array, or NumPy scalar, from a result that will not be used again. It is copied only if shared."""
    array: Any
    if handle.dtype is core.DType.string:
        array = view_of(handle)
    else:
        array = _with_usual_type(handle.writable_view()) if handle.is_sole_owner else view_of(handle).copy()
    return array if array.ndim else array[()]
