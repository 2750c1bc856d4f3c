"""Products, look-ups and statistics."""

from collections.abc import Callable
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, reshaped, shape_of, static_int, static_ints
from reckon._framework.composites import RaggedTensor
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._framework.variables import Variable
from reckon._nn.activations import relu
from reckon._nn.windows import as_format


def bias_add(value: TensorLike, bias: TensorLike, data_format: str | None = None, name: str | None = None) -> Tensor:
    x, offsets = promote(value, bias)
    return named(core.bias_add(x, offsets, as_format(data_format)), name)


def xw_plus_b(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None) -> Tensor:
    inputs, kernel = promote(x, weights)
    return bias_add(inputs @ kernel, biases, name=name)


def relu_layer(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None) -> Tensor:
    return relu(xw_plus_b(x, weights, biases), name)


def dense(
    x: Tensor, kernel: TensorLike, bias: TensorLike = None, activation: Callable[[Any], Any] | None = None
) -> Any:
    """Along the last axis. The ops come in the order that the library fuses."""
    rows = x if x.ndim == 2 else reshaped(x, [-1, kernel.shape[0]])
    result = rows @ kernel if bias is None else xw_plus_b(rows, kernel, bias)
    if x.ndim != 2:
        result = reshaped(result, [*shape_of(x)[:-1], kernel.shape[1]])
    return result if activation is None else activation(result)


def embedding_lookup(params: Any, ids: TensorLike, max_norm: float | None = None, name: str | None = None) -> Any:
    if isinstance(params, list | tuple):
        if len(params) != 1:
            refuse("A table in several parts", "Give one variable: a cluster splits it by itself.")
        params = params[0]
    if isinstance(ids, RaggedTensor):
        return ids.with_flat_values(embedding_lookup(params, ids.flat_values, max_norm))
    ids = as_index(ids)
    if isinstance(params, Variable) and ids.ndim is not None:
        return named(core.embedding_lookup(params._handle, ids, max_norm), name)
    if isinstance(params, Variable):
        rows = params.sparse_read(ids)
    else:
        params = convert_to_tensor(params)
        rows = core.gather(params, ids, None, 0)
    if max_norm is not None:
        within_row = list(range(1 - len(params.shape), 0))
        squares = core.reduce_sum(core.square(rows), within_row, True) if within_row else core.square(rows)
        rows = rows * max_norm * core.rsqrt(core.maximum(*promote(squares, max_norm**2)))
    return named(rows, name)


def moments(
    x: TensorLike, axes: Any, shift: object = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`shift` has no effect in TensorFlow either."""
    x, along = convert_to_tensor(x), static_ints(axes, "the axes of moments")
    if not along and axes is not None:
        return x, core.zeros_like(x)
    return core.moments(x, along, bool(keepdims))


def weighted_moments(
    x: TensorLike, axes: Any, frequency_weights: TensorLike, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    x, along = convert_to_tensor(x), static_ints(axes, "the axes of weighted_moments")
    weights = core.broadcast_like(core.cast(convert_to_tensor(frequency_weights), x.dtype.core), x)

    def average(values: Tensor) -> Tensor:
        return core.divide_no_nan(core.reduce_sum(values * weights, along, True), core.reduce_sum(weights, along, True))

    mean = average(x)
    variance = average(core.square(x - mean))
    return (mean, variance) if keepdims else (core.squeeze(mean, along), core.squeeze(variance, along))


def batch_normalization(
    x: TensorLike,
    mean: TensorLike,
    variance: TensorLike,
    offset: TensorLike,
    scale: TensorLike,
    variance_epsilon: float,
    name: str | None = None,
) -> Tensor:
    x, mean, variance = promote(x, mean, variance)
    factor = core.rsqrt(variance + variance_epsilon)
    scaled = (x - mean) * (factor if scale is None else factor * scale)
    return named(scaled if offset is None else scaled + offset, name)


def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike = None,
    variance: TensorLike = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
    exponential_avg_factor: float = 1.0,
) -> tuple[Tensor, Tensor, Tensor]:
    if (not is_training or exponential_avg_factor != 1) and (mean is None or variance is None):
        raise ValueError(
            "fused_batch_norm needs a mean and a variance, unless it trains with an exponential_avg_factor of 1."
        )
    x, is_first = convert_to_tensor(x), as_format(data_format) is core.DataFormat.CHANNELS_FIRST
    used = moments(x, [0, 2, 3] if is_first else [0, 1, 2]) if is_training else promote(x, mean, variance)[1:]
    lined_up = [reshaped(each, [-1, 1, 1] if is_first else [-1]) for each in promote(*used, offset, scale)]
    y = batch_normalization(x, lined_up[0], lined_up[1], lined_up[2], lined_up[3], max(epsilon, 1.001e-5), name)
    if not is_training:
        return y, used[0], used[1]
    count = core.cast(core.size(x) // core.size(used[0]), x.dtype.core)
    new_mean, new_variance = used[0], used[1] * count / core.maximum(*promote(count - 1, 1))
    if exponential_avg_factor == 1:
        return y, new_mean, new_variance
    kept = 1 - exponential_avg_factor
    return y, new_mean + (mean - new_mean) * kept, new_variance + (variance - new_variance) * kept


def zero_fraction(value: TensorLike, name: str | None = None) -> Tensor:
    return named(core.zero_fraction([core.cast(convert_to_tensor(value), core.DType.float32)]), name)


def in_top_k(targets: TensorLike, predictions: TensorLike, k: int, name: str | None = None) -> Tensor:
    scores = convert_to_tensor(predictions, dtype_hint=dtypes.float32)
    return named(core.in_top_k(as_index(targets), scores, static_int(k, "in_top_k's k")), name)
