"""Ops that order elements, and find equal ones."""

from typing import Any, NamedTuple

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, get_static_value, static_int
from reckon._framework.composites import as_int64
from reckon._framework.rows import count_up
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._ops.elementwise import cast


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


class Unique(NamedTuple):
    y: Tensor
    idx: Tensor


class UniqueWithCounts(NamedTuple):
    y: Tensor
    idx: Tensor
    count: Tensor  # type: ignore[assignment]


class ListDiff(NamedTuple):
    out: Tensor
    idx: Tensor


def _descends(direction: str) -> bool:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f'`direction` must be "ASCENDING" or "DESCENDING", not {direction!r}.')
    return direction == "DESCENDING"


def sort(values: TensorLike, axis: int = -1, direction: str = "ASCENDING", name: str | None = None) -> Tensor:
    return named(core.sort(convert_to_tensor(values), static_int(axis, "`axis`"), _descends(direction)), name)


def argsort(
    values: TensorLike, axis: int = -1, direction: str = "ASCENDING", stable: bool = False, name: str | None = None
) -> Any:
    """It is always stable."""
    order = core.argsort(convert_to_tensor(values), static_int(axis, "`axis`"), _descends(direction))
    return cast(order, dtypes.int32, name)


def top_k(
    input: TensorLike, k: TensorLike = 1, sorted: bool = True, index_type: Any = dtypes.int32, name: str | None = None
) -> TopKV2:
    """The result is always sorted."""
    x = convert_to_tensor(input)
    if (known := get_static_value(k)) is not None:
        values, indices = core.top_k(x, int(known))
    else:
        indices = core.gather(core.argsort(x, -1, True), count_up(k), -1, 0)
        values = core.gather(x, indices, -1, -1)
    return TopKV2(named(values, name), cast(indices, index_type))


def in_top_k(targets: TensorLike, predictions: TensorLike, k: TensorLike, name: str | None = None) -> Tensor:
    return named(core.in_top_k(as_index(targets), convert_to_tensor(predictions), static_int(k, "`k`")), name)


def searchsorted(
    sorted_sequence: TensorLike,
    values: TensorLike,
    side: str = "left",
    out_type: Any = dtypes.int32,
    name: str | None = None,
) -> Any:
    if side not in ("left", "right"):
        raise ValueError(f'`side` must be "left" or "right", not {side!r}.')
    rows, wanted = promote(sorted_sequence, values)
    return cast(core.searchsorted(rows, wanted, side == "right"), out_type, name)


def unique_with_counts(x: TensorLike, out_idx: Any = dtypes.int32, name: str | None = None) -> UniqueWithCounts:
    values, indices, counts = core.unique_with_counts(convert_to_tensor(x))
    return UniqueWithCounts(named(values, name), cast(indices, out_idx), cast(counts, out_idx))


def unique(x: TensorLike, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    return Unique(*unique_with_counts(x, out_idx, name)[:2])


def setdiff1d(x: TensorLike, y: TensorLike, index_dtype: Any = dtypes.int32, name: str | None = None) -> ListDiff:
    kept, removed = promote(x, y)
    # Those of `y` come first, and so have the lowest places among the distinct elements.
    places = as_int64(unique(core.concat([removed, kept], 0)).idx)[core.size(removed) :]
    indices = core.coordinates(places >= core.size(unique(removed).y))[:, 0]
    return ListDiff(named(core.gather(kept, indices, None, 0), name), cast(indices, index_dtype))
