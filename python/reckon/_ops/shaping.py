"""Ops that report a shape or change one."""

import functools
from collections.abc import Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, as_sizes, get_static_value, reshaped, static_ints
from reckon._framework.composites import RaggedTensor, SparseTensor, as_int64
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse
from reckon._framework.rows import checked, count_up, flat
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, is_dense, named
from reckon._ops import ragged_axes
from reckon._ops.common import axis_of, like, over_values, sizes_of, with_rank
from reckon._ops.making import fill


def _as_type(sizes: Tensor, out_type: Any, name: str | None) -> Tensor:
    kind = as_dtype(out_type or dtypes.int32).core
    if not sizes._handle.has_value:
        return named(core.cast(sizes, kind), name)
    with core.eager_scope():
        known = core.cast(sizes, kind)
    return named(known, name)


def shape(input: TensorLike, out_type: Any = None, name: str | None = None) -> Tensor:
    if isinstance(input, RaggedTensor):
        refuse("tf.shape of a RaggedTensor", "Use its bounding_shape(), nrows() or row_lengths().")
    sizes = input.dense_shape if isinstance(input, SparseTensor) else core.shape(convert_to_tensor(input))
    return _as_type(sizes, out_type, name)


def shape_n(input: Sequence[TensorLike], out_type: Any = dtypes.int32, name: str | None = None) -> list[Tensor]:
    return [shape(x, out_type, name) for x in input]


def size(input: TensorLike, out_type: Any = None, name: str | None = None) -> Tensor:
    if isinstance(input, RaggedTensor):
        return size(input.values, out_type, name)
    if isinstance(input, SparseTensor):
        return _as_type(core.reduce_prod(input.dense_shape, [], False), out_type, name)
    return _as_type(core.size(convert_to_tensor(input)), out_type, name)


def rank(input: TensorLike, name: str | None = None) -> Tensor:
    if isinstance(input, RaggedTensor):
        return named(rank(input.values) + 1, name)
    return size(shape(input), name=name)


def ensure_shape(x: TensorLike, shape: Any, name: str | None = None) -> Tensor:
    tensor, sizes = convert_to_tensor(x), TensorShape(shape).sizes
    return named(tensor if sizes is None else core.ensure_shape(tensor, sizes), name)


def reshape(tensor: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    return named(reshaped(convert_to_tensor(tensor), shape), name)


def _one_axis(axis: TensorLike) -> int:
    axes = static_ints(axis, "`axis`")
    if len(axes) != 1:
        raise ValueError(f"One axis is needed, not {axis!r}.")
    return axes[0]


def expand_dims(input: TensorLike, axis: TensorLike, name: str | None = None) -> Any:
    along = _one_axis(axis)
    if isinstance(input, RaggedTensor):
        return input[*[slice(None)] * range(len(input.shape) + 1)[along], None]
    return named(core.expand_dims(convert_to_tensor(input), along), name)


def _squeeze_ragged(x: Any, axis: int) -> Any:
    if not isinstance(x, RaggedTensor):
        return core.squeeze(x, [axis])
    if axis > 1:
        return x.with_values(_squeeze_ragged(x.values, axis - 1))
    fits = core.equal(x.row_lengths() if axis else x.nrows(), as_int64(1))
    return over_values(lambda values: checked(values, fits, "An axis to squeeze does not have size 1."), x.values)


def squeeze(input: TensorLike, axis: TensorLike = None, name: str | None = None) -> Any:
    axes = static_ints(axis, "`axis`")
    if not isinstance(input, RaggedTensor):
        return named(core.squeeze(convert_to_tensor(input), axes), name)
    if not axes:
        raise ValueError("tf.squeeze needs an `axis` for a RaggedTensor.")
    return functools.reduce(
        _squeeze_ragged, sorted((range(len(input.shape))[each] for each in axes), reverse=True), input
    )


def transpose(a: TensorLike, perm: TensorLike = None, conjugate: bool = False, name: str | None = None) -> Tensor:
    """A real number is its own conjugate."""
    x, axes = convert_to_tensor(a), static_ints(perm, "`perm`")
    return named(core.transpose(x if perm is None else with_rank(x, len(axes)), axes), name)


def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    return named(core.broadcast_to(convert_to_tensor(input), as_sizes(shape)), name)


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    first, second = TensorShape(shape_x).sizes, TensorShape(shape_y).sizes
    if first is None or second is None:
        return TensorShape(None)
    sizes = []
    for a, b in zip((1,) * (len(second) - len(first)) + first, (1,) * (len(first) - len(second)) + second, strict=True):
        if len(larger := {a, b} - {1, None}) > 1:
            raise ValueError(f"The shapes {first} and {second} do not broadcast.")
        sizes.append(larger.pop() if larger else 1 if a == b == 1 else None)
    return TensorShape(sizes)


def broadcast_dynamic_shape(shape_x: TensorLike, shape_y: TensorLike) -> Tensor:
    # With a last axis of size 0, these hold nothing.
    first, second = (fill(core.concat([as_int64(sizes), as_int64([0])], 0), 0) for sizes in (shape_x, shape_y))
    return shape(first + second, as_index(shape_x).dtype)[:-1]


def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    if isinstance(input, RaggedTensor):
        return ragged_axes.tile(input, static_ints(multiples, "`multiples`"))  # type: ignore[no-any-return]
    x, counts = convert_to_tensor(input), as_sizes(multiples)
    if counts.known is None and x.ndim is not None:
        counts = as_sizes(core.ensure_shape(counts.vector(), [x.ndim]))
    return named(
        core.tile(x if counts.known is None or x.ndim is not None else with_rank(x, len(counts.known)), counts), name
    )


def repeat(input: TensorLike, repeats: TensorLike, axis: int | None = None, name: str | None = None) -> Tensor:
    x, counts = convert_to_tensor(input), as_int64(repeats)
    x, along = (flat(x), 0) if axis is None else (x, axis_of(x, _one_axis(axis), "tf.repeat"))
    sizes = sizes_of(x, "tf.repeat")
    if counts.ndim == 0:
        copies = core.broadcast_to(
            core.expand_dims(x, along + 1), as_sizes([*sizes[: along + 1], counts, *sizes[along + 1 :]])
        )
        return reshape(copies, [*sizes[:along], sizes[along] * counts, *sizes[along + 1 :]], name)
    counts = core.broadcast_to(counts, as_sizes([sizes[along]]))
    total = core.reduce_sum(counts, [], False)
    places = count_up(total if (known := get_static_value(total)) is None else known)
    return named(core.gather(x, core.searchsorted(core.cumsum(counts, 0, False, False), places, True), along, 0), name)


def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    if isinstance(tensor, RaggedTensor):
        return functools.reduce(ragged_axes.reverse, static_ints(axis, "`axis`"), tensor)  # type: ignore[return-value]
    return named(core.reverse(convert_to_tensor(tensor), static_ints(axis, "`axis`")), name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    x, lengths = convert_to_tensor(input), as_int64(seq_lengths)[:, None]
    leading = [axis_of(x, each, "tf.reverse_sequence") for each in (batch_axis or 0, _one_axis(seq_axis))]
    order = leading + [each for each in range(len(x.shape)) if each not in leading]
    steps = count_up(core.dimension(x, leading[1]))
    rows = core.gather(core.transpose(x, order), core.where(steps < lengths, lengths - 1 - steps, steps), 1, 1)
    return transpose(rows, [order.index(each) for each in range(len(order))], name=name)


def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    x, axes = convert_to_tensor(input), static_ints(axis, "`axis`")
    shifts = reshaped(as_int64(shift), [len(axes)])
    for place, along in enumerate(axes):
        length = core.dimension(x, along)
        x = core.gather(x, (count_up(length) - shifts[place]) % length, along, 0)
    return named(x, name)


def _pad_axis(x: Tensor, axis: int, before: Tensor, after: Tensor, mode: core.PadMode, filler: Tensor) -> Tensor:
    sizes = sizes_of(x, "tf.pad")
    if mode is core.PadMode.CONSTANT:
        head, tail = (fill([*sizes[:axis], count, *sizes[axis + 1 :]], filler) for count in (before, after))
    else:
        skipped = int(mode is core.PadMode.REFLECT)
        head = core.gather(x, before - 1 + skipped - count_up(before), axis, 0)
        tail = core.gather(x, sizes[axis] - 1 - skipped - count_up(after), axis, 0)
    return core.concat([head, x, tail], axis)


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    constant_values: TensorLike = 0,
    name: str | None = None,
) -> Tensor:
    if mode.upper() not in core.PadMode.__members__:
        raise ValueError(f'The mode of tf.pad is "CONSTANT", "REFLECT" or "SYMMETRIC", not {mode!r}.')
    x, kind = convert_to_tensor(tensor), core.PadMode[mode.upper()]
    is_default = not is_dense(constant_values) and constant_values == 0
    filler = core.zeros(as_sizes([]), x.dtype.core) if is_default else like(constant_values, x)
    if is_dense(paddings) and x.ndim is not None:
        paddings = core.ensure_shape(convert_to_tensor(paddings), [x.ndim, 2])
    pairs = [(before, after) for before, after in paddings]
    known = [[get_static_value(count) for count in pair] for pair in pairs]

    # First all that is known, so that those axes keep their sizes.
    settled = [(0, 0) if None in pair else (int(pair[0]), int(pair[1])) for pair in known]
    x = core.pad(with_rank(x, len(pairs)), settled, kind, filler if kind is core.PadMode.CONSTANT else None)
    for axis, (before, after) in enumerate(pairs):
        if None in known[axis]:
            x = _pad_axis(x, axis, as_int64(before), as_int64(after), kind, filler)
    return named(x, name)
