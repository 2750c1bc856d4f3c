"""Reads the arguments that TensorFlow takes as numbers, lists or tensors alike."""

import operator
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.refusal import refuse
from reckon._framework.shapes import Dimension, TensorShape
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, first_dense_in, is_dense


def get_static_value(tensor: TensorLike, partial: bool = False) -> Any:
    """The value, if it is known while the graph is built, and otherwise None."""
    if first_dense_in(tensor) is None:
        return tensor
    tensor = convert_to_tensor(tensor)
    if (known := core.static_value(tensor)) is not None:
        return known.numpy()
    # A size that is known can be picked from a shape that is not.
    if tensor.dtype in (dtypes.int32, dtypes.int64) and tensor.ndim == 0:
        size = (core.Sizes.of_scalars([tensor]).known or (None,))[0]
        return None if size is None else tensor.dtype.as_numpy_dtype(size)
    return None


def static(value: TensorLike, what: str) -> Any:
    """A Python number, string or list. `what` names the argument, for when its value is not known yet."""
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Dimension):
        return int(value)
    if isinstance(value, list | tuple | TensorShape):
        return [static(item, what) for item in value]
    known = get_static_value(value)
    if known is None:
        refuse(f"A tensor whose value is not known until the graph runs, as {what},", "Give a constant.")
    return np.asarray(known, object if isinstance(known, bytes) else None).tolist()


def _integer(value: Any, what: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"An integer is needed as {what}, not {value!r:.100}.") from None


def static_int(value: TensorLike, what: str) -> int:
    return _integer(static(value, what), what)


def static_text(value: TensorLike, what: str) -> Any:
    if not isinstance(text := static(value, what), str | bytes):
        raise TypeError(f"A string is needed as {what}, not {value!r:.100}.")
    return text


def static_ints(value: TensorLike, what: str) -> list[int]:
    """From one integer or several, such as axes. None gives none."""
    given = static(value, what)
    return [] if given is None else [_integer(each, what) for each in (given if isinstance(given, list) else [given])]


def as_index(value: TensorLike) -> Tensor:
    """Sizes, positions or ids, of whatever integer dtype they have."""
    return convert_to_tensor(value, dtype_hint=dtypes.int32)


def as_sizes(shape: TensorLike) -> core.Sizes:
    """From a TensorShape, a vector, or a list of integers and scalar tensors."""
    if is_dense(shape):
        vector = convert_to_tensor(shape)
        return core.Sizes.of_scalars([vector]) if vector.ndim == 0 else core.Sizes.of_vector(vector)
    sizes = (
        list(shape)
        if isinstance(shape, TensorShape) or first_dense_in(shape) is not None or np.ndim(shape)
        else [shape]
    )
    if any(size is None or (isinstance(size, Dimension) and size.value is None) for size in sizes):
        raise ValueError(f"The shape {shape} has a size that is not known yet. Use -1, or one of tf.shape(x).")
    if first_dense_in(sizes) is not None:
        return core.Sizes.of_scalars([as_index(size) for size in sizes])
    return core.Sizes.of_numbers([_integer(size, "a size") for size in sizes])


def as_seed(seed: TensorLike) -> int | None:
    return None if seed is None else static_int(seed, "a seed") % 2**64


def shape_of(x: Tensor) -> list[Any]:
    """Each size as an int if it is known, and otherwise as an int64 tensor."""
    return [core.dimension(x, axis) if size is None else size for axis, size in enumerate(x.shape.as_list())]


def reshaped(x: Tensor, sizes: TensorLike) -> Tensor:
    return core.reshape(x, as_sizes(sizes))
