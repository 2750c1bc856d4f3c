"""tf.sets. Each line along the last axis is a set of integers. Indices may be in any order, so none is validated."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework import dtypes, rows
from reckon._framework.arguments import as_sizes
from reckon._framework.composites import SparseTensor
from reckon._framework.namespace import namespace
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._sparse.arrange import element_count, indices_at, places_of

__all__ = ["difference", "intersection", "size", "union"]


def _members(x: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The values, the set of each, and the shape that the sets form."""
    if isinstance(x, SparseTensor):
        return x.values, places_of(x.indices[:, :-1], x.dense_shape[:-1]), x.dense_shape[:-1]
    dense = convert_to_tensor(x)
    return rows.flat(dense), rows.count_up(core.size(dense)) // core.dimension(dense, -1), core.shape(dense)[:-1]


def _combine(a: Any, b: Any, keeps: Callable[[Tensor, Tensor], Tensor]) -> SparseTensor:
    (ours, our_sets, shape), (theirs, their_sets, other) = _members(a), _members(b)
    if ours.dtype is dtypes.string:
        refuse("A set of strings", "Turn them into integers with tf.lookup.")
    shape = rows.checked(shape, core.equal(shape, other), "The sets have the shapes ", shape, " and ", other, ".")
    values = core.concat([ours, theirs], 0)
    alphabet = core.sort(core.unique_with_counts(values)[0], -1, False)
    base = core.size(alphabet)
    keys = core.concat([our_sets, their_sets], 0) * base + core.searchsorted(alphabet, values, False)
    distinct = core.sort(core.unique_with_counts(keys)[0], -1, False)

    def is_among(some: Tensor) -> Tensor:
        return (
            core.unsorted_segment_sum(
                core.ones_like(some), core.searchsorted(distinct, some, False), core.size(distinct)
            )
            > 0
        )

    kept = core.boolean_mask(distinct, keeps(is_among(keys[: core.size(ours)]), is_among(keys[core.size(ours) :])), 0)
    splits = rows.splits_from_row_ids(kept // base, element_count(shape))
    indices = core.concat([indices_at(kept // base, shape), rows.coordinates_in(splits)[:, 1:]], 1)
    return SparseTensor(
        indices, rows.take(alphabet, kept % base), core.concat([shape, rows.longest(rows.lengths_of(splits))[None]], 0)
    )


def union(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    return _combine(a, b, core.logical_or)


def intersection(a: Any, b: Any, validate_indices: bool = True) -> SparseTensor:
    return _combine(a, b, core.logical_and)


def difference(a: Any, b: Any, aminusb: bool = True, validate_indices: bool = True) -> SparseTensor:
    return _combine(*((a, b) if aminusb else (b, a)), lambda first, second: first & ~second)


def size(a: Any, validate_indices: bool = True) -> Tensor:
    _, sets, shape = _members(union(a, a))
    counts = core.unsorted_segment_sum(core.cast(core.ones_like(sets), core.DType.int32), sets, element_count(shape))
    return core.reshape(counts, as_sizes(shape))


namespace(__name__)
