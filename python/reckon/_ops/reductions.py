"""Ops that go along axes."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import _reckon as core
from reckon._framework import dtypes, ragged_ops
from reckon._framework.arguments import static_int, static_ints
from reckon._framework.composites import RaggedTensor
from reckon._framework.dtypes import as_dtype
from reckon._framework.ragged_tensor import dense_or_ragged
from reckon._framework.refusal import either, refuse
from reckon._framework.rows import flat
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._ops import ragged_axes
from reckon._ops.common import called, elementwise, like, zero_like
from reckon._ops.elementwise import cast, sqrt, square, subtract, truncatediv

# The library's form, in which an empty list stands for all axes.
type OverAxes = Callable[[Tensor, list[int], bool], Tensor]


class Reduction(Protocol):
    def __call__(
        self, input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool | None = False, name: str | None = None
    ) -> Any: ...


def _reduction(op: str, over_axes: OverAxes, over_ragged: Callable[[RaggedTensor, list[int], bool], Any]) -> Reduction:
    def reduce(
        input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool | None = False, name: str | None = None
    ) -> Any:
        x, axes = dense_or_ragged(input_tensor), static_ints(axis, "the axis of a reduction")
        if axes or axis is None:
            x = (over_ragged if isinstance(x, RaggedTensor) else over_axes)(x, axes, bool(keepdims))
        return x if isinstance(x, RaggedTensor) else named(x, name)

    return called(op, reduce)


def _mean(x: Tensor, axes: list[int], keepdims: bool) -> Any:
    if not x.dtype.is_integer:
        return core.reduce_mean(x, axes, keepdims)
    total = core.reduce_sum(cast(x, dtypes.int64), axes, keepdims)
    count = core.size(x) // core.maximum(core.size(total), like(1, total))
    return cast(truncatediv(total, core.maximum(count, like(1, total))), x.dtype)


def _by_segments(combine: ragged_ops.SegmentReduction) -> Callable[[RaggedTensor, list[int], bool], Any]:
    return partial(ragged_ops.reduce, combine=combine)


def _ragged_mean(x: RaggedTensor, axes: list[int], keepdims: bool) -> Any:
    return reduce_sum(x, axes or None, keepdims) / reduce_sum(elementwise(core.ones_like, x), axes or None, keepdims)


def _ragged_any(x: RaggedTensor, axes: list[int], keepdims: bool) -> Any:
    return reduce_sum(cast(x, dtypes.int64), axes or None, keepdims) > 0


def _ragged_logsumexp(x: RaggedTensor, axes: list[int], keepdims: bool) -> Any:
    refuse("tf.reduce_logsumexp of a RaggedTensor", "Call to_tensor(-np.inf) first.")


reduce_sum = _reduction("reduce_sum", core.reduce_sum, _by_segments(core.unsorted_segment_sum))
reduce_mean = _reduction("reduce_mean", _mean, _ragged_mean)
reduce_prod = _reduction("reduce_prod", core.reduce_prod, _by_segments(core.unsorted_segment_prod))
reduce_max = _reduction("reduce_max", core.reduce_max, _by_segments(core.unsorted_segment_max))
reduce_min = _reduction("reduce_min", core.reduce_min, _by_segments(core.unsorted_segment_min))
reduce_any = _reduction("reduce_any", core.reduce_any, _ragged_any)
reduce_all = _reduction("reduce_all", core.reduce_all, lambda x, axes, keepdims: ~_ragged_any(~x, axes, keepdims))
reduce_logsumexp = _reduction("reduce_logsumexp", core.reduce_logsumexp, _ragged_logsumexp)


def reduce_variance(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Any:
    x = dense_or_ragged(input_tensor)
    if not x.dtype.is_floating:
        raise TypeError(f"A variance needs floats, not {x.dtype.name}. Use tf.cast.")
    return reduce_mean(square(subtract(x, reduce_mean(x, axis, axis is not None))), axis, keepdims, name)


def reduce_std(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Any:
    return sqrt(reduce_variance(input_tensor, axis, keepdims), name)


def reduce_euclidean_norm(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Any:
    return sqrt(reduce_sum(square(input_tensor), axis, keepdims), name)


def count_nonzero(
    input: TensorLike,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Any:
    marks = elementwise(lambda x: core.not_equal(x, zero_like(x)), input)
    return cast(reduce_sum(cast(marks, dtypes.int64), axis, keepdims), dtype, name)


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    return named(core.zero_fraction([cast(cast(convert_to_tensor(value), dtypes.bool_), dtypes.float32)]), name)


def _winner(find: Callable[[Tensor, int, core.DType], Tensor], x: TensorLike, axis: TensorLike, dtype: Any) -> Tensor:
    values = convert_to_tensor(x)
    numbers = cast(values, dtypes.uint8) if values.dtype.is_bool else values
    return find(numbers, 0 if axis is None else static_int(axis, "`axis`"), as_dtype(dtype).core)


def argmax(
    input: TensorLike, axis: TensorLike = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return named(_winner(core.argmax, input, axis, output_type), name)


def argmin(
    input: TensorLike, axis: TensorLike = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return named(_winner(core.argmin, input, axis, output_type), name)


def cumsum(
    x: TensorLike, axis: TensorLike = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    if isinstance(x, RaggedTensor):
        summed = partial(cumsum, exclusive=exclusive, reverse=reverse)
        return ragged_axes.along(x, static_int(axis, "`axis`"), summed)  # type: ignore[no-any-return]
    return named(core.cumsum(convert_to_tensor(x), static_int(axis, "`axis`"), bool(exclusive), bool(reverse)), name)


def cumprod(
    x: TensorLike, axis: TensorLike = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    return named(core.cumprod(convert_to_tensor(x), static_int(axis, "`axis`"), bool(exclusive), bool(reverse)), name)


def l2_normalize(
    x: TensorLike, axis: TensorLike = None, epsilon: float = 1e-12, name: str | None = None, dim: TensorLike = None
) -> Tensor:
    axes = static_ints(either(axis, dim, "axis or dim"), "`axis`")
    return named(core.l2_normalize(convert_to_tensor(x), axes, float(epsilon)), name)


def softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    if isinstance(logits, RaggedTensor):
        return ragged_axes.along(logits, -1 if axis is None else axis, softmax, logits.dtype.min)  # type: ignore[no-any-return]
    return named(
        core.softmax_along(convert_to_tensor(logits), -1 if axis is None else static_int(axis, "`axis`")), name
    )


def log_softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None) -> Tensor:
    along = -1 if axis is None else static_int(axis, "`axis`")
    return named(core.log_softmax_along(convert_to_tensor(logits), along), name)


def lbeta(x: TensorLike, name: str | None = None) -> Tensor:
    values = convert_to_tensor(x)
    return named(reduce_sum(core.lgamma(values), -1) - core.lgamma(reduce_sum(values, -1)), name)


def is_non_decreasing(x: TensorLike, name: str | None = None) -> Any:
    values = flat(convert_to_tensor(x))
    return reduce_all(values[:-1] <= values[1:], name=name)


def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Any:
    values = flat(convert_to_tensor(x))
    return reduce_all(values[:-1] < values[1:], name=name)
