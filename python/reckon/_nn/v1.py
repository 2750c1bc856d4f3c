"""The functions of tf.nn whose arguments had other names, or another order, in TF 1.

A table is one variable, so `partition_strategy` changes nothing. Ids are always checked, and no option picks a kernel.
"""

from typing import Any

import _reckon as core
from reckon._framework.refusal import either
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._nn import activations, linear, losses, sampling, windows


def dropout(
    x: TensorLike,
    keep_prob: TensorLike = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: TensorLike = None,
) -> Tensor:
    if (keep_prob is None) == (rate is None):
        raise ValueError("dropout needs either a rate or a keep_prob, which is 1 - rate.")
    return activations.dropout(x, 1 - keep_prob if rate is None else rate, noise_shape, seed, name)


def softmax(logits: TensorLike, axis: int | None = None, name: str | None = None, dim: int | None = None) -> Tensor:
    return activations.softmax(logits, either(axis, dim, "axis or dim"), name)


def log_softmax(logits: TensorLike, axis: int | None = None, name: str | None = None, dim: int | None = None) -> Tensor:
    return activations.log_softmax(logits, either(axis, dim, "axis or dim"), name)


def crelu(features: TensorLike, name: str | None = None, axis: int = -1) -> Tensor:
    return activations.crelu(features, axis, name)


def conv1d(
    value: TensorLike = None,
    filters: TensorLike = None,
    stride: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: TensorLike = None,
    dilations: Any = None,
) -> Tensor:
    return windows.conv1d(
        either(input, value, "input or value"), filters, stride, padding, data_format, dilations, name
    )


def conv2d(
    input: TensorLike,
    filter: TensorLike = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
    filters: TensorLike = None,
) -> Tensor:
    return windows.conv2d(
        input, either(filters, filter, "filters or filter"), strides, padding, data_format, dilations, name
    )


def conv2d_transpose(
    value: TensorLike = None,
    filter: TensorLike = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: str = "SAME",
    data_format: str = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
    filters: TensorLike = None,
    dilations: Any = None,
) -> Tensor:
    input, filters = either(input, value, "input or value"), either(filters, filter, "filters or filter")
    return windows.conv_transpose(input, filters, output_shape, strides, padding, data_format, dilations, name)


def convolution(
    input: TensorLike,
    filter: TensorLike,
    padding: Any,
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: TensorLike = None,
    dilations: Any = None,
) -> Tensor:
    filters, dilations = (
        either(filters, filter, "filters or filter"),
        either(dilations, dilation_rate, "dilations or dilation_rate"),
    )
    return windows.convolution(input, filters, strides, padding, data_format, dilations, name)


def depthwise_conv2d(
    input: TensorLike,
    filter: TensorLike,
    strides: Any,
    padding: Any,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    return windows.depthwise_conv2d(
        input, filter, strides, padding, data_format, either(dilations, rate, "dilations or rate"), name
    )


def separable_conv2d(
    input: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: Any,
    padding: Any,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    dilations = either(dilations, rate, "dilations or rate")
    return windows.separable_conv2d(
        input, depthwise_filter, pointwise_filter, strides, padding, data_format, dilations, name
    )


def max_pool(
    value: TensorLike = None,
    ksize: Any = None,
    strides: Any = None,
    padding: Any = None,
    data_format: str = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    return windows.max_pool2d(either(input, value, "input or value"), ksize, strides, padding, data_format, name)


def avg_pool(
    value: TensorLike = None,
    ksize: Any = None,
    strides: Any = None,
    padding: Any = None,
    data_format: str = "NHWC",
    name: str | None = None,
    input: TensorLike = None,
) -> Tensor:
    return windows.avg_pool2d(either(input, value, "input or value"), ksize, strides, padding, data_format, name)


def pool(
    input: TensorLike,
    window_shape: Any,
    pooling_type: str,
    padding: str,
    dilation_rate: Any = None,
    strides: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    dilations = either(dilations, dilation_rate, "dilations or dilation_rate")
    return windows.pool(input, window_shape, pooling_type, strides, padding, data_format, dilations, name)


def space_to_depth(input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    return windows.space_to_depth(input, block_size, data_format, name)


def depth_to_space(input: TensorLike, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    return windows.depth_to_space(input, block_size, data_format, name)


def embedding_lookup(
    params: Any,
    ids: TensorLike,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: float | None = None,
) -> Any:
    return linear.embedding_lookup(params, ids, max_norm, name)


def in_top_k(predictions: TensorLike, targets: TensorLike, k: int, name: str | None = None) -> Tensor:
    return linear.in_top_k(targets, predictions, k, name)


def moments(
    x: TensorLike,
    axes: Any,
    shift: object = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    return linear.moments(x, axes, shift, bool(either(keepdims, keep_dims, "keepdims or keep_dims")), name)


def weighted_moments(
    x: TensorLike,
    axes: Any,
    frequency_weights: TensorLike,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    return linear.weighted_moments(
        x, axes, frequency_weights, bool(either(keepdims, keep_dims, "keepdims or keep_dims"))
    )


def softmax_cross_entropy_with_logits_v2(
    labels: TensorLike, logits: TensorLike, axis: int | None = None, name: str | None = None, dim: int | None = None
) -> Tensor:
    axis = either(axis, dim, "axis or dim")
    return losses.softmax_cross_entropy_with_logits(labels, logits, -1 if axis is None else axis, name)


def softmax_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    dim: int = -1,
    name: str | None = None,
    axis: int | None = None,
) -> Tensor:
    """No gradient reaches the labels."""
    constant = None if labels is None else core.stop_gradient(convert_to_tensor(labels))
    return losses.softmax_cross_entropy_with_logits(constant, logits, dim if axis is None else axis, name)


def weighted_cross_entropy_with_logits(
    labels: TensorLike = None,
    logits: TensorLike = None,
    pos_weight: TensorLike = None,
    name: str | None = None,
    targets: TensorLike = None,
) -> Tensor:
    return losses.weighted_cross_entropy_with_logits(
        either(labels, targets, "labels or targets"), logits, pos_weight, name
    )


def nce_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str | None = "nce_loss",
) -> Tensor:
    return sampling.nce_loss(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        name,
    )


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str | None = "sampled_softmax_loss",
    seed: int | None = None,
) -> Tensor:
    return sampling.sampled_softmax_loss(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        seed,
        name,
    )
