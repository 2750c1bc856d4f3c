"""Ops that combine or count the entries of each id."""

from collections.abc import Callable
from typing import Any, Protocol

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, reshaped
from reckon._framework.composites import as_int64, longest
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse
from reckon._framework.rows import count_up, flat
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._ops.common import called, like, rank_of, zero_like
from reckon._ops.elementwise import cast, truncatediv
from reckon._ops.scattering import scatter_nd

type Combine = Callable[[Tensor, Tensor, Tensor], Tensor]


class Sorted(Protocol):
    def __call__(self, data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor: ...


class Unsorted(Protocol):
    def __call__(
        self, data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None
    ) -> Tensor: ...


def _counts(data: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    """The number of entries in each segment, with the dtype of `data` and in a shape that broadcasts to its sums."""
    sizes = cast(core.unsorted_segment_sum(core.ones_like(as_int64(ids)), ids, count), data.dtype)
    return reshaped(sizes, [count] + [1] * (rank_of(data, "A segment op") - rank_of(ids, "A segment op")))


def _divisors(data: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    return core.maximum(_counts(data, ids, count), like(1, data))


def _mean(data: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    return core.unsorted_segment_sum(data, ids, count) / _divisors(data, ids, count)


def _truncated_mean(data: Tensor, ids: Tensor, count: Tensor) -> Any:
    divide = truncatediv if data.dtype.is_integer else core.divide
    return divide(core.unsorted_segment_sum(data, ids, count), _divisors(data, ids, count))


def _sqrt_n(data: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    return core.unsorted_segment_sum(data, ids, count) / core.sqrt(_divisors(data, ids, count))


def _zero_if_empty(combine: Combine) -> Combine:
    return lambda data, ids, count: core.where(
        _counts(data, ids, count) > 0, combine(data, ids, count), zero_like(data)
    )


def _unsorted(op: str, combine: Combine) -> Unsorted:
    def apply(data: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, name: str | None = None) -> Tensor:
        return named(combine(convert_to_tensor(data), as_index(segment_ids), as_index(num_segments)), name)

    return called(op, apply)


def _sorted(op: str, combine: Combine) -> Sorted:
    def apply(data: TensorLike, segment_ids: TensorLike, name: str | None = None) -> Tensor:
        ids = as_int64(segment_ids)
        return named(combine(convert_to_tensor(data), ids, longest(ids + 1)), name)

    return called(op, apply)


unsorted_segment_sum = _unsorted("unsorted_segment_sum", core.unsorted_segment_sum)
unsorted_segment_prod = _unsorted("unsorted_segment_prod", core.unsorted_segment_prod)
unsorted_segment_max = _unsorted("unsorted_segment_max", core.unsorted_segment_max)
unsorted_segment_min = _unsorted("unsorted_segment_min", core.unsorted_segment_min)
unsorted_segment_mean = _unsorted("unsorted_segment_mean", _mean)
unsorted_segment_sqrt_n = _unsorted("unsorted_segment_sqrt_n", _sqrt_n)

segment_sum = _sorted("segment_sum", core.unsorted_segment_sum)
segment_prod = _sorted("segment_prod", core.unsorted_segment_prod)
segment_max = _sorted("segment_max", _zero_if_empty(core.unsorted_segment_max))
segment_min = _sorted("segment_min", _zero_if_empty(core.unsorted_segment_min))
segment_mean = _sorted("segment_mean", _truncated_mean)


def bincount(
    arr: TensorLike,
    weights: TensorLike = None,
    minlength: TensorLike = None,
    maxlength: TensorLike = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    if weights is not None and binary_output:
        raise ValueError("Give bincount `weights` or `binary_output`, not both.")
    if axis not in (None, 0, -1):
        refuse(f"bincount with axis {axis}", "Use 0 for all the values, or -1 for each row.")
    ids = as_int64(arr)
    bins = longest(ids + 1)
    bins = bins if minlength is None else core.maximum(bins, as_int64(minlength))
    bins = bins if maxlength is None else core.minimum(bins, as_int64(maxlength))
    amounts = cast(core.ones_like(ids), dtype) if weights is None else convert_to_tensor(weights)

    # Those beyond the last bin go to one more, which is dropped.
    places, sizes = core.expand_dims(core.minimum(ids, bins), -1), [bins + 1]
    if axis == -1 and ids.ndim == 2:
        sizes.insert(0, core.dimension(ids, 0))
        places = core.concat([core.broadcast_like(count_up(sizes[0])[:, None, None], places), places], 2)
    totals = scatter_nd(places, amounts, sizes)[..., :-1]
    return named(core.minimum(totals, like(1, totals)) if binary_output else totals, name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    weights: TensorLike = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    cells = core.stack([flat(as_int64(labels)), flat(as_int64(predictions))], 1)
    classes = longest(cells + 1) if num_classes is None else as_int64(num_classes)
    amounts = cast(core.ones_like(cells[:, 0]) if weights is None else flat(convert_to_tensor(weights)), dtype)
    return scatter_nd(cells, amounts, [classes, classes], name)


def histogram_fixed_width_bins(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Any:
    x = convert_to_tensor(values)
    ends = convert_to_tensor(value_range, x.dtype)
    shares = (x - ends[0]) / (ends[1] - ends[0])
    bins = cast(nbins, shares.dtype)
    return cast(core.clip_by_value(core.floor(shares * bins), like(0, bins), bins - 1), dtype, name)


def histogram_fixed_width(
    values: TensorLike,
    value_range: TensorLike,
    nbins: TensorLike = 100,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    bins = histogram_fixed_width_bins(values, value_range, nbins, as_dtype(dtype))
    return unsorted_segment_sum(core.ones_like(bins), bins, nbins, name)
