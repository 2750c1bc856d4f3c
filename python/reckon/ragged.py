"""tf.ragged."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import dtypes, nest, ragged_ops, rows
from reckon._framework.composites import RaggedTensor, map_elements
from reckon._framework.namespace import namespace
from reckon._framework.ragged_tensor import dense_or_ragged, row_count
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._sparse.crossing import ragged_cross as cross
from reckon._sparse.crossing import ragged_cross_hashed as cross_hashed

__all__ = [
    "boolean_mask",
    "constant",
    "cross",
    "cross_hashed",
    "map_flat_values",
    "range",
    "row_splits_to_segment_ids",
    "segment_ids_to_row_splits",
    "stack",
    "stack_dynamic_partitions",
]


def _named(x: Any, name: str | None) -> Any:
    return map_elements(lambda values: values, x, name)


def _is_row(item: object) -> bool:
    return isinstance(item, list | tuple) or (hasattr(item, "__array__") and np.ndim(item) > 0)


def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Sequence[int] | None = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> Any:
    ragged_ops.require_int64_splits(row_splits_dtype)
    if not _is_row(pylist):
        return convert_to_tensor(pylist, dtype)
    # Each level has the items of all rows of the one before.
    levels = [list(pylist)]
    while any(map(_is_row, levels[-1])):
        if not all(map(_is_row, levels[-1])):
            raise ValueError("All values of a ragged tensor must be nested equally deep.")
        levels.append([item for row in levels[-1] for item in row])
    if ragged_rank is None:
        ragged_rank = len(levels) - 1 - len(inner_shape or ())
    if levels[-1] and not 0 <= ragged_rank < len(levels):
        raise ValueError(f"Values that are {len(levels)} deep cannot have a ragged_rank of {ragged_rank}.")
    levels += [[]] * (ragged_rank + 1 - len(levels))
    values = convert_to_tensor(levels[ragged_rank], dtype)
    if inner_shape is not None:
        values = core.reshape(values, core.Sizes.of_numbers([len(values), *inner_shape]))
    splits = [np.cumsum([0, *map(len, level)]) for level in levels[:ragged_rank]]
    return RaggedTensor.from_nested_row_splits(values, splits, name, validate=False)


def range(
    starts: TensorLike,
    limits: TensorLike = None,
    deltas: TensorLike = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> RaggedTensor:
    ragged_ops.require_int64_splits(row_splits_dtype)
    given = promote(*((0, starts) if limits is None else (starts, limits)), deltas)
    kind = (given[0].dtype if dtype is None else dtypes.as_dtype(dtype)).core
    start, limit, delta = (core.cast(each, kind) for each in given)
    lengths = rows.flat(core.maximum(as_int64(-((start - limit) // delta)), as_int64(0)))
    splits = rows.splits_from_lengths(lengths)
    row_ids, places = core.unstack(rows.coordinates_in(splits), 1)
    start, delta = (rows.take(core.broadcast_like(each, lengths), row_ids) for each in (start, delta))
    return RaggedTensor(named(start + delta * core.cast(places, kind), name), splits)


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    first = next((x for x in nest.flatten((args, kwargs)) if isinstance(x, RaggedTensor)), None)
    if first is None:
        return op(*args, **kwargs)
    args, kwargs = nest.map_structure(
        lambda x: first._matching(x) if isinstance(x, RaggedTensor) else x, (args, kwargs)
    )
    return first.with_flat_values(op(*args, **kwargs))


def boolean_mask(data: Any, mask: Any, name: str | None = None) -> Any:
    return _named(ragged_ops.mask_rows(dense_or_ragged(data), dense_or_ragged(mask)), name)


def stack(values: Sequence[Any], axis: int = 0, name: str | None = None) -> Any:
    parts = [dense_or_ragged(part) for part in values]
    axis = builtins.range(len(parts[0].shape) + 1)[axis]
    if len(parts[0].shape) == 0 or (len(parts[0].shape) == 1 and axis == 1):
        return named(core.stack(parts, axis), name)
    if axis == 0:
        lengths = [row_count(part) for part in parts]
        parts = [part if len(part.shape) == 1 else ragged_ops.as_ragged(part) for part in parts]
        return _named(RaggedTensor(ragged_ops.concat(parts, 0), rows.splits_from_lengths(lengths)), name)
    return _named(
        ragged_ops.concat([ragged_ops.as_ragged(part)[*[slice(None)] * axis, None] for part in parts], axis), name
    )


def stack_dynamic_partitions(
    data: Any, partitions: TensorLike, num_partitions: TensorLike, name: str | None = None
) -> Any:
    ids = as_int64(partitions)
    values = ragged_ops.merge_axes(dense_or_ragged(data), 0, len(ids.shape) - 1)
    ordered = ragged_ops.gather(values, core.argsort(rows.flat(ids), -1, False))
    return _named(RaggedTensor(ordered, rows.splits_from_row_ids(rows.flat(ids), as_int64(num_partitions))), name)


def _index_type(given: Tensor, out_type: Any) -> core.DType:
    return (given.dtype if out_type is None else dtypes.as_dtype(out_type)).core


def row_splits_to_segment_ids(splits: TensorLike, name: str | None = None, out_type: Any = None) -> Tensor:
    given = convert_to_tensor(splits, dtype_hint=dtypes.int64)
    return named(core.cast(rows.row_ids_of(as_int64(given)), _index_type(given, out_type)), name)


def segment_ids_to_row_splits(
    segment_ids: TensorLike, num_segments: TensorLike = None, out_type: Any = None, name: str | None = None
) -> Tensor:
    given = convert_to_tensor(segment_ids, dtype_hint=dtypes.int64)
    count = rows.longest(as_int64(given) + 1) if num_segments is None else as_int64(num_segments)
    return named(core.cast(rows.splits_from_row_ids(as_int64(given), count), _index_type(given, out_type)), name)


namespace(__name__)
