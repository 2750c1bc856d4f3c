"""The layers of tf.contrib.layers and slim, whose variables are "weights" and "biases", and whose default is a ReLU."""

from typing import Any

import _reckon as core
from reckon._framework.arguments import as_index, shape_of
from reckon._framework.tensor import Tensor, TensorLike
from reckon._framework.variable_scope import variable_scope
from reckon._layers.arg_scope import add_arg_scope, model_variable
from reckon._layers.reshaping import per_axis, spatial_axes
from reckon._layers.slim_making import XAVIER, ZEROS, making
from reckon._nn import activations, linear, windows
from reckon._nn.activations import relu


@add_arg_scope
def fully_connected(
    inputs: TensorLike,
    num_outputs: int,
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    with making("fully_connected", options := locals()) as layer:
        weights = layer.variable("weights", [layer.size(-1), num_outputs], weights_initializer, weights_regularizer)
        return layer.finish(linear.dense(layer.x, weights), options)


@add_arg_scope
def convolution(
    inputs: TensorLike,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    with making("Conv", options := locals()) as layer:
        shape = [
            *per_axis(kernel_size, len(layer.x.shape) - 2, "kernel_size"),
            layer.channels(data_format),
            num_outputs,
        ]
        weights = layer.variable("weights", shape, weights_initializer, weights_regularizer)
        return layer.finish(windows.convolution(layer.x, weights, stride, padding, data_format, rate), options)


@add_arg_scope
def conv2d_transpose(
    inputs: TensorLike,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    with making("Conv2d_transpose", options := locals()) as layer:
        taps, strides, axes = (
            per_axis(kernel_size, 2, "kernel_size"),
            per_axis(stride, 2, "stride"),
            spatial_axes(2, data_format),
        )
        weights = layer.variable(
            "weights", [*taps, num_outputs, layer.channels(data_format)], weights_initializer, weights_regularizer
        )
        sizes = shape_of(layer.x)
        sizes[1 if axes[0] == 2 else -1] = num_outputs
        for axis, span, step in zip(axes, taps, strides, strict=True):
            sizes[axis] = sizes[axis] * step + (0 if padding.upper() == "SAME" else max(span - step, 0))
        return layer.finish(windows.conv_transpose(layer.x, weights, sizes, strides, padding, data_format), options)


@add_arg_scope
def separable_conv2d(
    inputs: TensorLike,
    num_outputs: int | None,
    kernel_size: Any,
    depth_multiplier: int = 1,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    rate: Any = 1,
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = XAVIER,
    pointwise_initializer: Any = None,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Without `num_outputs` it is only depthwise."""
    with making("SeparableConv2d", options := locals()) as layer:
        shape = [*per_axis(kernel_size, 2, "kernel_size"), layer.channels(data_format), int(depth_multiplier)]
        weights = layer.variable("depthwise_weights", shape, weights_initializer, weights_regularizer)
        y = windows.depthwise_conv2d(layer.x, weights, stride, padding, data_format, rate)
        if num_outputs is not None:
            start = pointwise_initializer or weights_initializer
            weights = layer.variable(
                "pointwise_weights", [1, 1, shape[2] * shape[3], num_outputs], start, weights_regularizer
            )
            y = windows.conv2d(y, weights, 1, "VALID", data_format)
        return layer.finish(y, options)


@add_arg_scope
def bias_add(
    inputs: TensorLike,
    activation_fn: Any = None,
    initializer: Any = ZEROS,
    regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    with making("BiasAdd", options := locals()) as layer:
        return layer.finish(layer.x, options | {"biases_initializer": initializer, "biases_regularizer": regularizer})


def embed_sequence(
    ids: TensorLike,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Any:
    """`unique` only chose how to look up."""
    if not reuse and not (vocab_size and embed_dim):
        raise ValueError("embed_sequence needs a vocab_size and an embed_dim, unless it reuses a table.")
    with variable_scope(scope, "EmbedSequence", reuse=reuse):
        shape = [vocab_size, embed_dim] if initializer is None or callable(initializer) else None
        return linear.embedding_lookup(
            model_variable("embeddings", shape, None, initializer, regularizer, trainable), ids
        )


def bow_encoder(
    ids: TensorLike,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Tensor:
    """The mean of each row's embeddings. With `sparse_lookup`, the id 0 is padding."""
    with variable_scope(scope, "bow_encoder", reuse=reuse) as own:
        rows = embed_sequence(ids, vocab_size, embed_dim, False, initializer, regularizer, trainable, own, reuse)
    counts = activations.as_scalar(as_index(ids) > (0 if sparse_lookup else -1), rows)[..., None]
    return core.divide_no_nan(core.reduce_sum(rows * counts, [1], False), core.reduce_sum(counts, [1], False))
