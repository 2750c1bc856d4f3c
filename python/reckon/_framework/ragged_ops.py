"""Reshaping, indexing, joining and reducing ragged tensors. Where one is expected, a dense tensor will do."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes, rows
from reckon._framework.arguments import as_sizes, shape_of, static_int
from reckon._framework.ragged_tensor import RaggedTensor, dense_or_ragged, row_count
from reckon._framework.refusal import refuse
from reckon._framework.rows import as_int64
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, is_dense


def require_int64_splits(dtype: Any) -> None:
    if dtypes.as_dtype(dtype) is not dtypes.int64:
        refuse(f"A RaggedTensor with row splits of {dtypes.as_dtype(dtype).name}", "Leave row_splits_dtype out.")


def _product(sizes: Sequence[Any]) -> Any:
    return sizes[0] * _product(sizes[1:]) if sizes else 1


def merge_axes(x: Any, first: int, last: int) -> Any:
    if first == last:
        return x
    if not isinstance(x, RaggedTensor):
        sizes = shape_of(x)
        return core.reshape(x, as_sizes([*sizes[:first], _product(sizes[first : last + 1]), *sizes[last + 1 :]]))
    if first == 0:
        return merge_axes(x.values, 0, last - 1)
    if first > 1:
        return x.with_values(merge_axes(x.values, first - 1, last - 1))
    inner = as_ragged(x.values)
    return merge_axes(RaggedTensor(inner.values, rows.take(inner.row_splits, x.row_splits)), 1, last - 1)


def as_ragged(x: Any) -> RaggedTensor:
    if isinstance(x, RaggedTensor):
        return x
    x.shape.with_rank_at_least(2)
    return RaggedTensor(merge_axes(x, 0, 1), rows.even_splits(*shape_of(x)[:2]))


def from_dense(x: Tensor, lengths: TensorLike, padding: TensorLike, ragged_rank: int) -> RaggedTensor:
    if lengths is not None and padding is not None:
        raise ValueError("Give lengths or padding, not both.")
    whole = as_ragged(x)
    if ragged_rank > 1:
        return whole.with_values(from_dense(whole.values, lengths, padding, ragged_rank - 1))
    width = core.dimension(x, 1)
    if padding is not None:
        counts = core.not_equal(x, convert_to_tensor(padding, x.dtype))
        if len(x.shape) > 2:
            counts = core.reduce_any(counts, list(range(2, len(x.shape))), False)
        ends = as_int64(counts) * (rows.count_up(width) + 1)
        lengths = core.maximum(core.reduce_max(ends, [1], False), as_int64(0))
    if lengths is None:
        return whole
    kept = rows.runs(whole.row_starts(), core.clip_by_value(as_int64(lengths), as_int64(0), width))
    return RaggedTensor(rows.take(whole.values, kept.values), kept.row_splits)


def padded(x: RaggedTensor, default_value: TensorLike, shape: Any) -> Tensor:
    filler = (
        core.zeros(as_sizes([]), x.dtype.core) if default_value is None else convert_to_tensor(default_value, x.dtype)
    )
    if shape is None and len(x.shape) == 2:
        return core.to_dense(x._as_rows(), filler)
    rank = len(x.shape)
    if is_dense(shape):
        sizes = [
            core.where(size < 0, whole, size) for size, whole in zip(as_int64(shape), x.bounding_shape(), strict=True)
        ]
    else:
        sizes = list(shape) if isinstance(shape, list | tuple) else TensorShape(shape).with_rank(rank).as_list()
    if len(sizes) != rank:
        raise ValueError(f"The shape {shape} must have a size for each axis of {x.shape}.")
    first, *rest = (None if isinstance(size, int) and size < 0 else size for size in sizes)
    if first is not None:
        x = RaggedTensor(x.values, rows.take(x.row_splits, core.minimum(rows.count_up(first + 1), row_count(x))))
    return _padded_rows(x, filler, rest)


def _padded_rows(x: Any, filler: Tensor, sizes: list[Any]) -> Tensor:
    """`sizes` has one, or None, for each axis after the first."""
    if not isinstance(x, RaggedTensor):
        if all(
            size is None or (isinstance(size, int) and size == own)
            for size, own in zip(sizes, x.shape[1:], strict=True)
        ):
            return convert_to_tensor(x)
        x = as_ragged(x)
    values = _padded_rows(x.values, filler, sizes[1:])
    width = rows.longest(x.row_lengths()) if sizes[0] is None else sizes[0]
    places = x.row_starts()[:, None] + rows.count_up(width)
    places = core.where(places < x.row_limits()[:, None], places, row_count(values))
    return rows.take(core.concat([values, core.broadcast_to(filler, as_sizes([1, *shape_of(values)[1:]]))], 0), places)


def gather(x: Any, places: Any) -> Any:
    """The rows of `x` at `places`, which may be ragged too."""
    if isinstance(places, RaggedTensor):
        return places.with_values(gather(x, places.values))
    if not isinstance(x, RaggedTensor):
        return rows.take(x, places)
    if places.ndim != 1:
        return x[places] if places.ndim == 0 else gather(x, as_ragged(places))
    kept = rows.runs(rows.take(x.row_starts(), places), rows.take(x.row_lengths(), places))
    return RaggedTensor(gather(x.values, kept.values), kept.row_splits)


def subscript(x: Any, keys: list[Any]) -> Any:
    if not keys:
        return x
    if not isinstance(x, RaggedTensor):
        return x[tuple(keys)]
    if (gap := next((place for place, key in enumerate(keys) if key is Ellipsis), None)) is not None:
        keys[gap : gap + 1] = [slice(None)] * (len(x.shape) + 1 - sum(key is not None for key in keys))
        return subscript(x, keys)
    first, *rest = keys
    if first is None:
        inner = subscript(x, rest)
        return RaggedTensor(inner, rows.even_splits(1, row_count(inner)))
    if isinstance(first, slice):
        return _subscript_rows(x if _is_all(first) else gather(x, rows.count_up(row_count(x))[first]), rest)
    count = x.shape.as_list()[0]
    if isinstance(first, int) and count is not None and not -count <= first < count:
        raise IndexError(f"A RaggedTensor of {count} rows has no row {first}.")
    return subscript(x.values[x.row_starts()[first] : x.row_limits()[first]], rest)


def _is_all(key: slice) -> bool:
    return key.start is None and key.stop is None and key.step is None


def _subscript_rows(x: Any, keys: list[Any]) -> Any:
    """`x[:, *keys]`."""
    if not keys:
        return x
    if not isinstance(x, RaggedTensor):
        return x[slice(None), *keys]
    first, *rest = keys
    if first is None:
        return RaggedTensor(_subscript_rows(x, rest), rows.even_splits(row_count(x), 1))
    if not isinstance(first, slice):
        raise ValueError("A ragged axis takes a slice and no single index, which a row might lack. Use to_tensor().")
    if _is_all(first):
        return x.with_values(_subscript_rows(x.values, rest))
    step, lengths = 1 if first.step is None else static_int(first.step, "the step of a slice"), x.row_lengths()
    lowest = core.zeros_like(lengths) - int(step < 0)
    ends = (lowest, lowest + lengths)[:: 1 if step > 0 else -1]

    def end(given: TensorLike, default: Tensor) -> Tensor:
        if given is None:
            return default
        place = as_int64(given)
        return core.clip_by_value(core.where(place < 0, place + lengths, place), lowest, lowest + lengths)

    start, stop = end(first.start, ends[0]), end(first.stop, ends[1])
    kept = rows.runs(x.row_starts() + start, core.maximum(-((start - stop) // step), as_int64(0)), step)
    return RaggedTensor(_subscript_rows(gather(x.values, kept.values), rest), kept.row_splits)


def concat(parts: Sequence[Any], axis: int) -> Any:
    parts = [dense_or_ragged(part) for part in parts]
    if not any(isinstance(part, RaggedTensor) for part in parts):
        return core.concat(list(parts), axis)
    ragged = [as_ragged(part) for part in parts]
    axis = range(len(ragged[0].shape))[axis]
    values = concat([part.values for part in ragged], max(axis - 1, 0) if axis != 1 else 0)
    if axis > 1:
        return ragged[0].with_values(values)
    if axis == 0:
        return RaggedTensor(values, rows.splits_from_lengths(core.concat([part.row_lengths() for part in ragged], 0)))
    order = core.argsort(core.concat([part.value_rowids() for part in ragged], 0), -1, False)
    return RaggedTensor(gather(values, order), core.add_n([part.row_splits for part in ragged]))


def mask_rows(x: Any, mask: Any) -> Any:
    """Keeps the axes of `mask`, and within its last the entries where it is true."""
    if len(mask.shape) == 1:
        return gather(x, rows.flat(core.coordinates(mask)))
    x, mask = as_ragged(x), as_ragged(mask)
    values = mask_rows(x.values, mask.values)
    return RaggedTensor(values, x.row_splits if len(mask.shape) > 2 else rows.masked_splits(x.row_splits, mask.values))


type SegmentReduction = Callable[[Tensor, Tensor, Tensor], Tensor]


def _by_segments(x: Any, ids: Tensor, count: Tensor, combine: SegmentReduction) -> Any:
    if not isinstance(x, RaggedTensor):
        return combine(x, ids, count)
    lengths = core.maximum(core.unsorted_segment_max(x.row_lengths(), ids, count), as_int64(0))
    splits = rows.splits_from_lengths(lengths)
    row_ids, places = core.unstack(rows.coordinates_in(x.row_splits), 1)
    return RaggedTensor(
        _by_segments(x.values, rows.take(rows.take(splits, ids), row_ids) + places, splits[-1], combine), splits
    )


def reduce_axis(x: Any, axis: int, combine: SegmentReduction) -> Any:
    """`combine` is like `unsorted_segment_sum`."""
    if axis == 0:
        return _by_segments(x, core.zeros(as_sizes([row_count(x)]), core.DType.int64), as_int64(1), combine)[0]
    outer = as_ragged(x)
    if axis == 1:
        return _by_segments(outer.values, outer.value_rowids(), row_count(x), combine)
    inner = reduce_axis(outer.values, axis - 1, combine)
    if isinstance(x, RaggedTensor):
        return x.with_values(inner)
    return core.reshape(inner, as_sizes([*shape_of(x)[:2], *shape_of(inner)[1:]]))


def reduce(x: RaggedTensor, axes: Sequence[int], keepdims: bool, combine: SegmentReduction) -> Any:
    """Over all axes if there are none."""
    every = range(len(x.shape))
    ordered = sorted({every[axis] for axis in axes} or every)
    result: Any = x
    if len(ordered) == len(every):
        result = reduce_axis(rows.flat(x.flat_values), 0, combine)
    else:
        for axis in reversed(ordered):
            result = reduce_axis(result, axis, combine)
    for axis in ordered if keepdims else ():
        result = result[*[slice(None)] * axis, None]
    return result
