"""Ops that make tensors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import arrays, dtypes
from reckon._framework.arguments import as_index, as_sizes, reshaped, static_int, static_ints
from reckon._framework.composites import RaggedTensor, as_int64
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.effects import control_dependencies, group
from reckon._framework.nest import map_structure
from reckon._framework.refusal import refuse_if_set
from reckon._framework.rows import count_up, flat
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, is_dense, named, promote
from reckon._ops.common import elementwise, like, sizes_of
from reckon._ops.elementwise import cast

_NARROW_TO_WIDE = [dtypes.uint8, dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64]


def constant(value: TensorLike, dtype: Any = None, shape: Any = None, name: str | None = None) -> Tensor:
    if hasattr(value, "__array__") and not is_dense(value) and dtype is not None:
        tensor = arrays.from_value(value, as_dtype(dtype), casts=True)
    else:
        tensor = convert_to_tensor(value, dtype)
    if shape is None:
        return named(tensor, name)
    sizes = static_ints(shape, "the shape of a constant")
    elements = np.ravel(np.asarray(tensor))
    if elements.size not in (1, math.prod(sizes)):
        raise TypeError(f"{elements.size} elements do not make a constant of shape {sizes}.")
    array = elements.reshape(sizes) if elements.size != 1 else np.broadcast_to(elements.reshape(()), sizes)
    return named(convert_to_tensor(array, tensor.dtype), name)


def zeros(shape: TensorLike, dtype: Any = dtypes.float32, name: str | None = None, layout: object = None) -> Tensor:
    refuse_if_set("tf.zeros", layout=layout)
    return named(core.zeros(as_sizes(shape), as_dtype(dtype or dtypes.float32).core), name)


def ones(shape: TensorLike, dtype: Any = dtypes.float32, name: str | None = None, layout: object = None) -> Tensor:
    refuse_if_set("tf.ones", layout=layout)
    return named(core.ones(as_sizes(shape), as_dtype(dtype or dtypes.float32).core), name)


def fill(dims: TensorLike, value: TensorLike, name: str | None = None, layout: object = None) -> Tensor:
    refuse_if_set("tf.fill", layout=layout)
    return named(core.fill(as_sizes(dims), convert_to_tensor(value)), name)


def zeros_like(input: TensorLike, dtype: Any = None, name: str | None = None, layout: object = None) -> Any:
    refuse_if_set("tf.zeros_like", layout=layout)
    return elementwise(lambda x: core.broadcast_like(zeros([], dtype or x.dtype), x), input, name=name)


def ones_like(input: TensorLike, dtype: Any = None, name: str | None = None, layout: object = None) -> Any:
    refuse_if_set("tf.ones_like", layout=layout)
    return elementwise(lambda x: core.broadcast_like(ones([], dtype or x.dtype), x), input, name=name)


def range_(
    start: TensorLike, limit: TensorLike = None, delta: TensorLike = 1, dtype: Any = None, name: str | None = None
) -> Tensor:
    given = (0, start, delta) if limit is None else (start, limit, delta)
    bounds = [convert_to_tensor(bound, dtype_hint=dtype) for bound in given]
    widest: DType = as_dtype(dtype or max((bound.dtype for bound in bounds), key=_NARROW_TO_WIDE.index))
    # A constant stays one, so that the length is known.
    with core.eager_scope():
        bounds = [cast(bound, widest) if bound._handle.has_value else bound for bound in bounds]
    return named(core.range(*(cast(bound, widest) for bound in bounds)), name)


def linspace(start: TensorLike, stop: TensorLike, num: TensorLike, name: str | None = None, axis: int = 0) -> Tensor:
    first, last = (end if end.dtype.is_floating else cast(end, dtypes.float64) for end in promote(start, stop))
    count = as_int64(num)
    span = core.expand_dims(last - first, axis)
    sizes: list[Any] = [1] * len(span.shape)
    sizes[axis] = count
    steps = reshaped(count_up(count), sizes)
    gaps = core.maximum(count - 1, like(1, count))
    points = core.expand_dims(core.broadcast_like(first, last - first), axis) + (
        span / cast(gaps, span.dtype) * cast(steps, span.dtype)
    )
    exact_end = core.expand_dims(core.broadcast_like(last, last - first), axis)
    return named(core.where(core.equal(steps, gaps), exact_end, points), name)


def eye(
    num_rows: TensorLike,
    num_columns: TensorLike = None,
    batch_shape: TensorLike = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    matrix = one_hot(count_up(num_rows), num_rows if num_columns is None else num_columns, dtype=dtype)
    if batch_shape is not None:
        matrix = core.broadcast_to(matrix, as_sizes([*batch_shape, *sizes_of(matrix, "eye")]))
    return named(matrix, name)


def meshgrid(*args: TensorLike, indexing: str = "xy", name: str | None = None) -> list[Tensor]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f'`indexing` must be "xy" or "ij", not {indexing!r}.')
    if indexing == "xy" and len(args) > 1:
        second, first, *rest = meshgrid(args[1], args[0], *args[2:], indexing="ij", name=name)
        return [first, second, *rest]
    vectors = [flat(convert_to_tensor(each)) for each in args]
    sizes = as_sizes([core.size(vector) for vector in vectors])
    lines = [reshaped(vector, [-1] + [1] * (len(args) - 1 - axis)) for axis, vector in enumerate(vectors)]
    return [named(core.broadcast_to(line, sizes), name) for line in lines]


def one_hot(
    indices: TensorLike,
    depth: TensorLike,
    on_value: TensorLike = None,
    off_value: TensorLike = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Any:
    given = promote(*(value for value in (on_value, off_value) if value is not None))
    kind = as_dtype(dtype or (given[0].dtype if given else dtypes.float32))
    on: Any = None if on_value is None else convert_to_tensor(on_value, kind)
    off: Any = None if off_value is None else convert_to_tensor(off_value, kind)
    along = -1 if axis is None else static_int(axis, "`axis`")
    if isinstance(indices, RaggedTensor):
        inner = one_hot(indices.values, depth, on, off, along - (along > 0), kind, name)
        return RaggedTensor(inner, indices.row_splits)
    return named(core.one_hot(as_index(indices), as_index(depth), on, off, along, kind.core), name)


def sequence_mask(
    lengths: TensorLike, maxlen: TensorLike = None, dtype: Any = dtypes.bool_, name: str | None = None
) -> Tensor:
    counts = as_index(lengths)
    width: Any = None if maxlen is None else as_int64(maxlen)
    whole = counts if counts.dtype.is_integer else as_int64(counts)
    return named(core.sequence_mask(whole, width, as_dtype(dtype or dtypes.bool_).core), name)


def identity(input: TensorLike, name: str | None = None) -> Any:
    if hasattr(input, "_components"):
        return input._with_components([part if part is None else identity(part) for part in input._components()])
    x = convert_to_tensor(input)
    return named(x, name) if name and not core.executing_eagerly() else core.identity(x, "")


def identity_n(input: Sequence[TensorLike], name: str | None = None) -> list[Any]:
    return [identity(x, name) for x in input]


def stop_gradient(input: TensorLike, name: str | None = None) -> Any:
    if hasattr(input, "_components"):
        return map_structure(stop_gradient, input, expand_composites=True)
    return named(core.stop_gradient(convert_to_tensor(input)), name)


def tuple_(tensors: Sequence[Any], control_inputs: Sequence[Any] | None = None, name: str | None = None) -> list[Any]:
    """The same tensors, none of which is done before all are."""
    values = [x if x is None or isinstance(x, Operation) else identity(x) for x in tensors]
    with control_dependencies([*values, *(control_inputs or ())]):
        return [group(x) if isinstance(x, Operation) else x if x is None else identity(x, name) for x in values]
