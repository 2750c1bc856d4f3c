"""Ops that join tensors, cut them up, and choose from them."""

from collections.abc import Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, as_sizes, get_static_value, static_int, static_ints
from reckon._framework.composites import RaggedTensor, as_int64, splits_from_lengths
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.slicing import subscript
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, is_dense, named, promote
from reckon._framework.variables import Variable
from reckon._ops.common import axis_of, indices_below, like, over_values, reshaped, row_ids, sizes_of
from reckon._ops.elementwise import cast


def _as_ragged(x: TensorLike, dtype: dtypes.DType) -> RaggedTensor:
    if isinstance(x, RaggedTensor):
        return x
    dense = convert_to_tensor(x, dtype)
    rows, width, *rest = sizes_of(dense, "tf.concat")
    return RaggedTensor(reshaped(dense, [rows * width, *rest]), indices_below(rows + 1) * width)


def _concat_ragged(values: Sequence[TensorLike], axis: int) -> RaggedTensor:
    first = next(x for x in values if isinstance(x, RaggedTensor))
    parts, axis = [_as_ragged(x, first.dtype) for x in values], axis % len(first.shape)
    inner = concat([part.values for part in parts], max(axis - 1, 0))
    if axis == 0:
        lengths = [part.row_splits[1:] - part.row_splits[:-1] for part in parts]
        return RaggedTensor(inner, splits_from_lengths(core.concat(lengths, 0)))
    if axis > 1:
        return RaggedTensor(inner, first.row_splits)
    order = core.argsort(core.concat([row_ids(part) for part in parts], 0), -1, False)
    return RaggedTensor(gather(inner, order), core.add_n([part.row_splits for part in parts]))


def concat(values: TensorLike, axis: TensorLike, name: str | None = None) -> Any:
    if isinstance(values, int):
        raise TypeError("tf.concat takes the tensors first and then the axis, as it has since TF 1.0.")
    parts = values if isinstance(values, list | tuple) else [values]
    if len(parts) == 1 and not isinstance(parts[0], RaggedTensor):
        return named(convert_to_tensor(parts[0]), name)
    along = static_int(axis, "`axis`")
    if any(isinstance(part, RaggedTensor) for part in parts):
        return _concat_ragged(parts, along)
    return named(core.concat(promote(*parts), along), name)


def stack(values: TensorLike, axis: int = 0, name: str | None = None) -> Tensor:
    along = static_int(axis, "`axis`")
    if along == 0 and not isinstance(values, list | tuple):
        return named(convert_to_tensor(values), name)
    return named(core.stack(promote(*values), along) if len(values) else convert_to_tensor([]), name)


def parallel_stack(values: TensorLike, name: str | None = None) -> Tensor:
    return stack(values, name=name)


def unstack(value: TensorLike, num: int | None = None, axis: int = 0, name: str | None = None) -> list[Tensor]:
    x = convert_to_tensor(value)
    if num is not None and x.ndim is None:
        return [named(core.squeeze(part, [axis]), name) for part in split(x, num, axis)]
    if num is not None:
        along = axis_of(x, axis, "tf.unstack")
        x = core.ensure_shape(x, [int(num) if each == along else None for each in range(len(x.shape))])
    return [named(part, name) for part in core.unstack(x, static_int(axis, "`axis`"))]


def split(
    value: TensorLike,
    num_or_size_splits: TensorLike,
    axis: TensorLike = 0,
    num: int | None = None,
    name: str | None = None,
) -> list[Tensor]:
    x, along, sizes = convert_to_tensor(value), static_int(axis, "`axis`"), as_index(num_or_size_splits)
    if sizes.ndim == 0:
        parts = core.split_evenly(x, static_int(sizes, "the number of parts"), along)
    elif (known := get_static_value(sizes)) is not None:
        parts = core.split(x, known.tolist(), along)
    else:
        sizes, length = as_int64(core.ensure_shape(sizes, [num])), core.dimension(x, along)
        sizes = core.where(sizes < 0, length - core.reduce_sum(sizes, [], False) - 1, sizes)
        starts = splits_from_lengths(sizes)
        parts = [core.gather(x, indices_below(sizes[i]) + starts[i], along, 0) for i in range(len(sizes))]
    return [named(part, name) for part in parts]


def slice_(input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None) -> Tensor:
    x, first = convert_to_tensor(input_), as_sizes(begin)
    block = core.slice(x, first, as_sizes(size))
    if (
        x.shape.sizes is not None
        and first.known is not None
        and not block.shape.is_fully_defined()
        and not is_dense(size)
    ):
        # What reaches to the end of its axis may be known although other sizes are not.
        ends = zip(x.shape.sizes, first.known, map(get_static_value, size), strict=True)
        block.set_shape(
            [whole - start if count == -1 and whole and start is not None else None for whole, start, count in ends]
        )
    return named(block, name)


def strided_slice(
    input_: TensorLike,
    begin: TensorLike,
    end: TensorLike,
    strides: TensorLike = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: object = None,
    name: str | None = None,
) -> Tensor:
    refuse_if_set("tf.strided_slice", "Write variable[...].assign(value).", var=var)
    steps = static_ints(strides, "`strides`") or [1] * len(begin)
    items: list[Any] = []
    for place, (start, stop, step) in enumerate(zip(begin, end, steps, strict=True)):
        bit = 1 << place
        if (ellipsis_mask | new_axis_mask) & bit:
            items.append(... if ellipsis_mask & bit else None)
        elif shrink_axis_mask & bit:
            items.append(start)
        else:
            items.append(slice(None if begin_mask & bit else start, None if end_mask & bit else stop, step))
    return named(subscript(convert_to_tensor(input_), tuple(items)), name)


def _gather_rows(params: RaggedTensor, ids: Tensor) -> Any:
    if ids.ndim == 0:
        return gather(params.values, core.range(params.row_splits[ids], params.row_splits[ids + 1], as_int64(1)))
    starts, stops = (core.gather(ends, ids, None, 0) for ends in (params.row_splits[:-1], params.row_splits[1:]))
    splits = splits_from_lengths(stops - starts)
    places = indices_below(splits[-1])
    shifts = core.gather(starts - splits[:-1], core.searchsorted(splits[1:], places, True), None, 0)
    return RaggedTensor(gather(params.values, places + shifts), splits)


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: object = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Any:
    """Indices are always validated."""
    along = None if axis is None else static_int(axis, "`axis`")
    if isinstance(params, RaggedTensor) or isinstance(indices, RaggedTensor):
        if along or batch_dims:
            refuse("tf.gather with a RaggedTensor and an `axis` or `batch_dims`", "Call to_tensor() first.")
        if isinstance(indices, RaggedTensor):
            return RaggedTensor(gather(params, indices.values, name=name), indices.row_splits)
        if as_index(indices).ndim not in (0, 1):
            refuse("tf.gather from a RaggedTensor with indices that are no scalar or vector", "Reshape them.")
        return _gather_rows(params, as_index(indices))
    if isinstance(params, Variable):
        return named(core.gather_from_variable(params._handle, as_index(indices), along, batch_dims), name)
    return named(core.gather(convert_to_tensor(params), as_index(indices), along, batch_dims), name)


def gather_nd(params: TensorLike, indices: TensorLike, batch_dims: int = 0, name: str | None = None) -> Tensor:
    coordinates = as_int64(indices)
    for axis in reversed(range(batch_dims)):
        sizes = sizes_of(coordinates, "tf.gather_nd")
        own = reshaped(indices_below(sizes[axis]), [sizes[axis]] + [1] * (len(sizes) - 1 - axis))
        coordinates = core.concat([core.broadcast_to(own, as_sizes([*sizes[:-1], 1])), coordinates], -1)
    return named(core.gather_nd(convert_to_tensor(params), coordinates), name)


def boolean_mask(tensor: TensorLike, mask: TensorLike, axis: TensorLike = None, name: str | None = None) -> Any:
    along = 0 if axis is None else static_int(axis, "`axis`")
    if isinstance(tensor, RaggedTensor) or isinstance(mask, RaggedTensor):
        refuse("tf.boolean_mask with a RaggedTensor", "Use tf.ragged.boolean_mask.")
    return named(core.boolean_mask(convert_to_tensor(tensor), cast(convert_to_tensor(mask), dtypes.bool_), along), name)


def where(condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None) -> Any:
    if x is None and y is None:
        return named(core.coordinates(cast(convert_to_tensor(condition), dtypes.bool_)), name)
    if x is None or y is None:
        raise ValueError("Give tf.where both `x` and `y`, or neither.")
    return over_values(
        lambda mask, *both: core.where(convert_to_tensor(mask), *promote(*both)), condition, x, y, name=name
    )


def unravel_index(indices: TensorLike, dims: TensorLike, name: str | None = None) -> Tensor:
    flat = as_index(indices)
    sizes = reshaped(like(dims, flat), [-1] + [1] * len(flat.shape))
    return named(flat // core.cumprod(sizes, 0, True, True) % sizes, name)
