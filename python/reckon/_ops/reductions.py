"""Ops that go along axes."""

from collections.abc import Callable
from typing import Any, Protocol

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import static_int, static_ints
from reckon._framework.composites import RaggedTensor
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import either, refuse
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._ops import segments
from reckon._ops.common import called, elementwise, flattened, like, row_ids, zero_like
from reckon._ops.elementwise import cast, sqrt, square, subtract, truncatediv

# The library's form, in which an empty list stands for all axes.
type OverAxes = Callable[[Tensor, list[int], bool], Tensor]
type OverSegments = Callable[[Tensor, Tensor, Tensor], Tensor]


class Reduction(Protocol):
    def __call__(
        self, input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool | None = False, name: str | None = None
    ) -> Any: ...


def _reduce(over_axes: OverAxes, over_rows: OverSegments | None, x: Any, axis: TensorLike, keepdims: bool) -> Any:
    axes = static_ints(axis, "the axis of a reduction")
    if axis is not None and not axes:
        return x if isinstance(x, RaggedTensor) else convert_to_tensor(x)
    if not isinstance(x, RaggedTensor):
        return over_axes(convert_to_tensor(x), axes, keepdims)

    axes = [each % len(x.shape) for each in axes]
    if axis is None and not keepdims:
        return _reduce(over_axes, over_rows, x.values, None, keepdims)
    if axes and min(axes) > 1:
        return RaggedTensor(
            _reduce(over_axes, over_rows, x.values, [each - 1 for each in axes], keepdims), x.row_splits
        )
    if axes != [1] or over_rows is None or isinstance(x.values, RaggedTensor):
        refuse(f"This reduction of a RaggedTensor of shape {x.shape} over axis {axis}", "Call to_tensor() first.")
    rows = over_rows(x.values, row_ids(x), core.size(x.row_splits) - 1)
    return core.expand_dims(rows, 1) if keepdims else rows


def _reduction(op: str, over_axes: OverAxes, over_rows: OverSegments | None = None) -> Reduction:
    def reduce(
        input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool | None = False, name: str | None = None
    ) -> Any:
        result = _reduce(over_axes, over_rows, input_tensor, axis, bool(keepdims))
        return named(result, name) if isinstance(result, Tensor) else result

    return called(op, reduce)


def _mean(x: Tensor, axes: list[int], keepdims: bool) -> Any:
    if not x.dtype.is_integer:
        return core.reduce_mean(x, axes, keepdims)
    total = core.reduce_sum(cast(x, dtypes.int64), axes, keepdims)
    count = core.size(x) // core.maximum(core.size(total), like(1, total))
    return cast(truncatediv(total, core.maximum(count, like(1, total))), x.dtype)


def _mean_of_rows(values: Tensor, ids: Tensor, rows: Tensor) -> Tensor:
    """Unlike a segment's, that of an empty row is NaN."""
    return core.unsorted_segment_sum(values, ids, rows) / segments.counts(values, ids, rows)


def _any_of_rows(values: Tensor, ids: Tensor, rows: Tensor) -> Tensor:
    return core.unsorted_segment_sum(cast(values, dtypes.int64), ids, rows) > 0


reduce_sum = _reduction("reduce_sum", core.reduce_sum, core.unsorted_segment_sum)
reduce_mean = _reduction("reduce_mean", _mean, _mean_of_rows)
reduce_prod = _reduction("reduce_prod", core.reduce_prod, core.unsorted_segment_prod)
reduce_max = _reduction("reduce_max", core.reduce_max, core.unsorted_segment_max)
reduce_min = _reduction("reduce_min", core.reduce_min, core.unsorted_segment_min)
reduce_any = _reduction("reduce_any", core.reduce_any, _any_of_rows)
reduce_all = _reduction("reduce_all", core.reduce_all, lambda values, ids, rows: ~_any_of_rows(~values, ids, rows))
reduce_logsumexp = _reduction("reduce_logsumexp", core.reduce_logsumexp)


def reduce_variance(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Any:
    x = elementwise(lambda values: values, input_tensor)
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
    values = flattened(convert_to_tensor(x))
    return reduce_all(values[:-1] <= values[1:], name=name)


def is_strictly_increasing(x: TensorLike, name: str | None = None) -> Any:
    values = flattened(convert_to_tensor(x))
    return reduce_all(values[:-1] < values[1:], name=name)
