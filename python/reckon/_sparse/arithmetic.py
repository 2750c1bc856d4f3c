"""Sums and products with sparse tensors."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework import rows
from reckon._framework.arguments import as_index, as_sizes, static_ints
from reckon._framework.composites import SparseTensor, SparseTensorValue
from reckon._framework.ragged_ops import SegmentReduction
from reckon._framework.refusal import refuse_if_set
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._sparse.arrange import as_sparse, indices_at, places_of, retain, to_dense


def _groups(places: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct places in order, and which of them each is."""
    distinct = core.sort(core.unique_with_counts(places)[0], -1, False)
    return distinct, core.searchsorted(distinct, places, False)


def _reduce(
    sp_input: Any, axis: TensorLike, keepdims: bool | None, is_sparse: bool, combine: SegmentReduction, name: str | None
) -> Any:
    sparse = as_sparse(sp_input)
    every = range(sparse._known_rank())
    axes = [every[each] for each in static_ints(axis, "axis")] or every
    stays = as_int64([int(each not in axes) for each in every])
    sizes = [1 if each in axes else size for each, size in enumerate(core.unstack(sparse.dense_shape, 0))]
    places, groups = _groups(places_of(sparse.indices * stays, as_int64(sizes)))
    shape = as_int64([size for each, size in enumerate(sizes) if keepdims or each not in axes])
    values = combine(sparse.values, groups, core.size(places))
    if is_sparse:
        return SparseTensor(indices_at(places, shape), named(values, name), shape)
    dense = core.unsorted_segment_sum(values, places, core.reduce_prod(shape, [], False))
    return named(core.reshape(dense, as_sizes(shape)), name)


def reduce_sum(
    sp_input: Any,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    return _reduce(sp_input, axis, keepdims, output_is_sparse, core.unsorted_segment_sum, name)


def reduce_max(
    sp_input: Any,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """Of the listed entries, and 0 where there are none."""
    return _reduce(sp_input, axis, keepdims, output_is_sparse, core.unsorted_segment_max, name)


def _pairwise(
    function: Callable[[Tensor, Tensor], Tensor], a: SparseTensor, b: SparseTensor, name: str | None
) -> SparseTensor:
    sizes = rows.checked(
        a.dense_shape,
        core.equal(a.dense_shape, b.dense_shape),
        "The shapes ",
        a.dense_shape,
        " and ",
        b.dense_shape,
        " differ.",
    )
    places, groups = _groups(places_of(core.concat([a.indices, b.indices], 0), sizes))
    count, cut = core.size(places), core.size(a.values)
    sides = (
        core.unsorted_segment_sum(a.values, groups[:cut], count),
        core.unsorted_segment_sum(b.values, groups[cut:], count),
    )
    return SparseTensor(indices_at(places, sizes), named(function(*sides), name), a.dense_shape)


def add(a: Any, b: Any, threshold: TensorLike = 0) -> Any:
    if not isinstance(a, SparseTensor | SparseTensorValue):
        a, b = b, a
    if not isinstance(b, SparseTensor | SparseTensorValue):
        return to_dense(a) + b
    sides = as_sparse(a), as_sparse(b)
    total = _pairwise(core.add, *sides, None)
    if isinstance(threshold, int | float) and threshold <= 0:
        return total
    # Only a sum of two entries is held to the threshold.
    terms = add(*(side.with_values(core.ones_like(side.values)) for side in sides)).values
    return retain(total, (abs(total.values) >= threshold) | (terms < 2))


def maximum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    return _pairwise(core.maximum, as_sparse(sp_a), as_sparse(sp_b), name)


def minimum(sp_a: Any, sp_b: Any, name: str | None = None) -> SparseTensor:
    return _pairwise(core.minimum, as_sparse(sp_a), as_sparse(sp_b), name)


def softmax(sp_input: Any, name: str | None = None) -> SparseTensor:
    sparse = as_sparse(sp_input)
    lines, groups = _groups(places_of(sparse.indices[:, :-1], sparse.dense_shape[:-1]))
    peaks = core.stop_gradient(core.unsorted_segment_max(sparse.values, groups, core.size(lines)))
    powers = core.exp(sparse.values - rows.take(peaks, groups))
    return sparse.with_values(
        named(powers / rows.take(core.unsorted_segment_sum(powers, groups, core.size(lines)), groups), name)
    )


def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """Either may be the sparse one. The other's gradient is dense, as in TensorFlow."""
    if isinstance(b, SparseTensor | SparseTensorValue):
        return named(core.transpose(sparse_dense_matmul(b, sp_a, not adjoint_b, not adjoint_a), []), name)
    sparse = as_sparse(sp_a)
    dense = convert_to_tensor(b, sparse.dtype)
    dense = core.transpose(dense, []) if adjoint_b else dense
    sparse.shape.with_rank(2)
    outer, inner = (1, 0) if adjoint_a else (0, 1)
    indices, sizes = sparse.indices, sparse.dense_shape
    holds = core.equal(sizes[inner], core.dimension(dense, 0))
    picks = rows.checked(
        indices[:, inner], holds, "The shapes ", sizes, " and ", core.shape(dense), " cannot be multiplied."
    )
    count = sparse.shape.with_rank(2).as_list()[outer]
    terms = rows.take(dense, picks) * sparse.values[:, None]
    return named(
        core.unsorted_segment_sum(terms, indices[:, outer], sizes[outer] if count is None else as_int64(count)), name
    )


def combine_segments(
    terms: Tensor, segments: Tensor, count: Tensor, combiner: str, weights: Tensor | None = None
) -> Tensor:
    """The weighted "sum" of each segment's terms, their "mean", or for "sqrtn" that sum over the weights' norm."""
    if combiner not in ("sum", "mean", "sqrtn"):
        raise ValueError(f'combiner is "sum", "mean" or "sqrtn", not {combiner!r}.')
    across = (slice(None), *[None] * (len(terms.shape) - 1))
    factors = core.cast(core.ones_like(segments) if weights is None else weights, terms.dtype.core)[across]
    sums = core.unsorted_segment_sum(terms if weights is None else terms * factors, segments, count)
    if combiner == "sum":
        return sums
    totals = core.unsorted_segment_sum(factors if combiner == "mean" else factors * factors, segments, count)
    return core.divide_no_nan(sums, totals if combiner == "mean" else core.sqrt(totals))


def _segment_function(combiner: str) -> Callable[..., Tensor]:
    def function(
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        num_segments: TensorLike = None,
        name: str | None = None,
        sparse_gradient: bool = False,
    ) -> Tensor:
        refuse_if_set("tf.sparse.segment_*", "Use tf.nn.embedding_lookup_sparse.", sparse_gradient=sparse_gradient)
        segments = as_int64(segment_ids)
        count = rows.longest(segments + 1) if num_segments is None else as_int64(num_segments)
        return named(
            combine_segments(rows.take(convert_to_tensor(data), as_index(indices)), segments, count, combiner), name
        )

    return function


segment_sum, segment_mean, segment_sqrt_n = map(_segment_function, ("sum", "mean", "sqrtn"))
