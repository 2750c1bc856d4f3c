"""Ops that join tensors, cut them up, and choose from them."""

from functools import partial
from typing import Any

import _reckon as core
from reckon._framework import dtypes, ragged_ops
from reckon._framework.arguments import as_index, as_sizes, get_static_value, reshaped, static_int, static_ints
from reckon._framework.composites import RaggedTensor, as_int64, splits_from_lengths
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.rows import count_up
from reckon._framework.slicing import subscript
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote, with_promoted
from reckon._framework.variables import Variable
from reckon._ops.common import axis_of, like, over_values, sizes_of, with_rank
from reckon._ops.elementwise import cast


def _as_lines(x: Tensor, axis: int) -> Tensor:
    """For a tensor of unknown rank: with three axes, of which `axis` is the middle one."""
    sizes = core.shape(x)
    before, after = (core.reduce_prod(side, [], False) for side in (sizes[:axis], sizes[axis:][1:]))
    return reshaped(x, [before, core.dimension(x, axis), after])


def _from_lines(lines: Tensor, original: Tensor, axis: int) -> Tensor:
    sizes = core.shape(original)
    return reshaped(lines, core.concat([sizes[:axis], core.shape(lines)[1:2], sizes[axis:][1:]], 0))


def _join(parts: list[Tensor], axis: int) -> Tensor:
    rank = next((part.ndim for part in parts if part.ndim is not None), None)
    if rank is None and parts:
        return _from_lines(core.concat([_as_lines(part, axis) for part in parts], 1), parts[0], axis)
    return core.concat([with_rank(part, rank or 0) if part.ndim is None else part for part in parts], axis)


def concat(values: TensorLike, axis: TensorLike, name: str | None = None) -> Any:
    if isinstance(values, int):
        raise TypeError("tf.concat takes the tensors first and then the axis, as it has since TF 1.0.")
    parts = values if isinstance(values, list | tuple) else [values]
    if len(parts) == 1 and not isinstance(parts[0], RaggedTensor):
        return named(convert_to_tensor(parts[0]), name)
    along = static_int(axis, "`axis`")
    if any(isinstance(part, RaggedTensor) for part in parts):
        return ragged_ops.concat(parts, along)
    return named(with_promoted(lambda *tensors: _join(list(tensors), along), *parts), name)


def stack(values: TensorLike, axis: int = 0, name: str | None = None) -> Tensor:
    along = static_int(axis, "`axis`")
    if along == 0 and not isinstance(values, list | tuple):
        return named(convert_to_tensor(values), name)
    if any(isinstance(part, RaggedTensor) for part in values):
        from reckon import ragged

        return ragged.stack(values, along, name)  # type: ignore[no-any-return]
    parts = promote(*values)
    if any(part.ndim is None for part in parts):
        return named(_join([core.expand_dims(part, along) for part in parts], along), name)
    return named(core.stack(parts, along) if parts else convert_to_tensor([]), name)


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
    if x.ndim is None:
        parts = [_from_lines(lines, x, along) for lines in split(_as_lines(x, along), sizes, 1, num)]
    elif sizes.ndim == 0:
        parts = core.split_evenly(x, static_int(sizes, "the number of parts"), along)
    elif (known := get_static_value(sizes)) is not None:
        parts = core.split(x, known.tolist(), along)
    else:
        sizes, length = as_int64(core.ensure_shape(sizes, [num])), core.dimension(x, along)
        sizes = core.where(sizes < 0, length - core.reduce_sum(sizes, [], False) - 1, sizes)
        starts = splits_from_lengths(sizes)
        parts = [core.gather(x, count_up(sizes[i]) + starts[i], along, 0) for i in range(len(sizes))]
    return [named(part, name) for part in parts]


def slice_(input_: TensorLike, begin: TensorLike, size: TensorLike, name: str | None = None) -> Tensor:
    x, first = convert_to_tensor(input_), as_sizes(begin)
    if x.ndim is not None and first.known is not None and isinstance(size, list | tuple) and len(size) == x.ndim:
        # What reaches to the end of its axis may be known although other sizes are not.
        for axis, (whole, start, count) in enumerate(zip(x.shape.as_list(), first.known, size, strict=False)):
            if isinstance(count, int) and count == -1 and None not in (whole, start) and whole >= start:
                size = [*size[:axis], whole - start, *size[axis + 1 :]]
    return named(core.slice(x, first, as_sizes(size)), name)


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
            return indices.with_values(gather(params, indices.values, name=name))
        return ragged_ops.gather(params, as_index(indices))
    if isinstance(params, Variable):
        return named(core.gather_from_variable(params._handle, as_index(indices), along, batch_dims), name)
    return named(core.gather(convert_to_tensor(params), as_index(indices), along, batch_dims), name)


def gather_nd(params: TensorLike, indices: TensorLike, batch_dims: int = 0, name: str | None = None) -> Tensor:
    coordinates = as_int64(indices)
    for axis in reversed(range(batch_dims)):
        sizes = sizes_of(coordinates, "tf.gather_nd")
        own = reshaped(count_up(sizes[axis]), [sizes[axis]] + [1] * (len(sizes) - 1 - axis))
        coordinates = core.concat([core.broadcast_to(own, as_sizes([*sizes[:-1], 1])), coordinates], -1)
    return named(core.gather_nd(convert_to_tensor(params), coordinates), name)


def boolean_mask(tensor: TensorLike, mask: TensorLike, axis: TensorLike = None, name: str | None = None) -> Any:
    along = 0 if axis is None else static_int(axis, "`axis`")
    if isinstance(tensor, RaggedTensor) or isinstance(mask, RaggedTensor):
        if along or isinstance(mask, RaggedTensor) or convert_to_tensor(mask).ndim != 1:
            refuse("tf.boolean_mask with a RaggedTensor, other than to choose rows,", "Use tf.ragged.boolean_mask.")
        return ragged_ops.mask_rows(tensor, convert_to_tensor(mask))
    return named(core.boolean_mask(convert_to_tensor(tensor), cast(convert_to_tensor(mask), dtypes.bool_), along), name)


def where(condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None) -> Any:
    if x is None and y is None:
        return named(core.coordinates(cast(convert_to_tensor(condition), dtypes.bool_)), name)
    if x is None or y is None:
        raise ValueError("Give tf.where both `x` and `y`, or neither.")
    return over_values(
        lambda mask, *both: with_promoted(partial(core.where, convert_to_tensor(mask)), *both),
        condition,
        x,
        y,
        name=name,
    )


def unravel_index(indices: TensorLike, dims: TensorLike, name: str | None = None) -> Tensor:
    places = as_index(indices)
    sizes = reshaped(like(dims, places), [-1] + [1] * len(places.shape))
    return named(places // core.cumprod(sizes, 0, True, True) % sizes, name)
