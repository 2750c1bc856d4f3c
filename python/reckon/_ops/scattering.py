"""Ops that put entries at given places."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import _reckon as core
from reckon._framework.arguments import as_index, as_sizes, reshaped, static_int
from reckon._framework.composites import as_int64, longest
from reckon._framework.rows import count_up, flat
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._ops.common import called, rank_of, sizes_of

# (rows, places, updates): the rows, after each update has come to the row at its place.
type Merge = Callable[[Tensor, Tensor, Tensor], Tensor]


class Scatter(Protocol):
    def __call__(
        self, tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
    ) -> Tensor: ...


def _as_rows(x: Tensor, axes: int) -> Tensor:
    """With that many of its first axes made into one."""
    sizes = sizes_of(x, "Scattering")
    count = as_int64(1)
    for size in sizes[:axes]:
        count *= size
    return reshaped(x, [count, *sizes[axes:]])


def _scatter(op: str, merge: Merge) -> Scatter:
    def apply(tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Tensor:
        (x, changes), coordinates = promote(tensor, updates), as_index(indices)
        *outer, depth = coordinates.shape.as_list()
        if depth is None:
            raise ValueError(f"{op} needs indices whose last axis has a known size, not shape {coordinates.shape}.")
        rows, sizes = _as_rows(x, depth), sizes_of(x, op)
        # Looking the places up also checks them.
        places = core.gather_nd(reshaped(count_up(core.dimension(rows, 0)), sizes[:depth]), coordinates)
        return named(reshaped(merge(rows, flat(places), _as_rows(changes, len(outer))), sizes), name)

    return called(op, apply)


def _winners(choose: Callable[[Tensor, Tensor, Tensor], Tensor]) -> Merge:
    """Makes a segment of each row and its updates."""

    def merge(rows: Tensor, places: Tensor, updates: Tensor) -> Tensor:
        count = core.dimension(rows, 0)
        return choose(core.concat([rows, updates], 0), core.concat([count_up(count), places], 0), count)

    return merge


def _last_of_segments(rows: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    return core.gather(rows, core.unsorted_segment_max(count_up(core.dimension(rows, 0)), ids, count), None, 0)


def _added(rows: Tensor, places: Tensor, updates: Tensor) -> Tensor:
    return rows + core.unsorted_segment_sum(updates, places, core.dimension(rows, 0))


_replaced = _winners(_last_of_segments)

tensor_scatter_nd_update = _scatter("tensor_scatter_nd_update", _replaced)
tensor_scatter_nd_add = _scatter("tensor_scatter_nd_add", _added)
tensor_scatter_nd_sub = _scatter("tensor_scatter_nd_sub", lambda rows, places, updates: _added(rows, places, -updates))
tensor_scatter_nd_max = _scatter("tensor_scatter_nd_max", _winners(core.unsorted_segment_max))
tensor_scatter_nd_min = _scatter("tensor_scatter_nd_min", _winners(core.unsorted_segment_min))


def scatter_nd(indices: TensorLike, updates: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    changes = convert_to_tensor(updates)
    if changes.dtype.is_bool:
        return named(scatter_nd(indices, as_int64(changes), shape) > 0, name)
    scatter = tensor_scatter_nd_add if changes.dtype.is_numeric else tensor_scatter_nd_update
    return scatter(core.zeros(as_sizes(shape), changes.dtype.core), indices, changes, name)


def dynamic_partition(
    data: TensorLike, partitions: TensorLike, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    x, count = convert_to_tensor(data), static_int(num_partitions, "`num_partitions`")
    # Looking the parts up also checks them.
    parts = core.gather(count_up(count), as_index(partitions), None, 0)
    return [named(core.boolean_mask(x, core.equal(parts, as_int64(part)), 0), name) for part in range(count)]


def dynamic_stitch(indices: Sequence[TensorLike], data: Sequence[TensorLike], name: str | None = None) -> Tensor:
    lists = [as_int64(each) for each in indices]
    parts = [_as_rows(x, rank_of(ids, "dynamic_stitch")) for ids, x in zip(lists, promote(*data), strict=True)]
    places, updates = core.concat([flat(ids) for ids in lists], 0), core.concat(parts, 0)
    blank = core.zeros(as_sizes([longest(places + 1), *sizes_of(updates, "dynamic_stitch")[1:]]), updates.dtype.core)
    return named(_replaced(blank, places, updates), name)


def invert_permutation(x: TensorLike, name: str | None = None) -> Any:
    order = as_index(x)
    return named(core.cast(core.argsort(order, -1, False), order.dtype.core), name)
