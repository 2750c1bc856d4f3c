"""The layers of tf.contrib.layers and slim, whose variables are "weights" and "biases", and whose default is a ReLU."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.arguments import as_index, shape_of
from reckon._framework.effects import as_result, control_dependencies
from reckon._framework.graph import GraphKeys
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import variable_scope
from reckon._framework.variables import Variable
from reckon._layers import initializers
from reckon._layers.arg_scope import add_arg_scope, model_variable
from reckon._layers.reshaping import per_axis, spatial_axes
from reckon._nn import activations, linear, windows
from reckon._nn.activations import relu

_XAVIER, _ZEROS = initializers.GlorotUniform(), initializers.Zeros()


class _Making:
    """The variables and the result of one call of a layer."""

    def __init__(self, inputs: Tensor, name: str, collections: Any, trainable: bool) -> None:
        self.x, self._name, self._collections, self._trainable = inputs, name, collections, trainable

    def size(self, axis: int) -> int:
        if self.x.ndim is None or (size := self.x.shape.as_list()[axis]) is None:
            raise ValueError(
                f"{self._name} must know the size of axis {axis} of its input, whose shape is {self.x.shape}."
            )
        return int(size)

    def channels(self, data_format: str | None) -> int:
        return self.size(1 if spatial_axes(1, data_format) == [2] else -1)

    def variable(
        self, name: str, shape: list[int], initializer: Any, regularizer: Any = None, *, trains: bool = True
    ) -> Variable:
        keys = self._collections.get(name) if isinstance(self._collections, Mapping) else self._collections
        dtype = self.x.dtype if self.x.dtype.is_floating else None
        sizes = shape if initializer is None or callable(initializer) else None
        return model_variable(name, sizes, dtype, initializer, regularizer, self._trainable and trains, keys)

    def finish(self, y: Tensor, options: Mapping[str, Any]) -> Tensor:
        """Adds the bias or normalizes, then activates, as a layer's arguments say."""
        data_format = options.get("data_format")
        if options.get("normalizer_fn") is not None:
            y = options["normalizer_fn"](y, **options["normalizer_params"] or {})
        elif options.get("biases_initializer") is not None:
            size = y.shape[1 if spatial_axes(1, data_format) == [2] else -1]
            y = linear.bias_add(
                y,
                self.variable("biases", [size], options["biases_initializer"], options["biases_regularizer"]),
                data_format,
            )
        if options.get("activation_fn") is not None:
            y = options["activation_fn"](y)
        return _collected(y, self._name, options["outputs_collections"])


def _collected(y: Tensor, alias: str, collections: Any) -> Tensor:
    if collections:
        vars(y).setdefault("aliases", []).append(alias)
        graph.get_default_graph().add_to_collections(collections, y)
    return y


def collect_named_outputs(collections: Any, alias: str, outputs: Tensor) -> Tensor:
    return _collected(outputs, alias, collections)


def convert_collection_to_dict(collection: str, clear_collection: bool = False) -> dict[str, Tensor]:
    outputs = graph.get_default_graph().get_collection_ref(collection)
    by_alias = {alias: y for y in outputs for alias in y.aliases}
    if clear_collection:
        outputs.clear()
    return by_alias


@contextmanager
def _making(default_name: str, options: Mapping[str, Any]) -> Iterator[_Making]:
    """`options` are the layer's arguments."""
    with variable_scope(options["scope"], default_name, reuse=options["reuse"]) as scope:
        yield _Making(
            convert_to_tensor(options["inputs"]), scope.name, options["variables_collections"], options["trainable"]
        )


@add_arg_scope
def fully_connected(
    inputs: TensorLike,
    num_outputs: int,
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    with _making("fully_connected", options := locals()) as layer:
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
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    with _making("Conv", options := locals()) as layer:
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
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    with _making("Conv2d_transpose", options := locals()) as layer:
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
    weights_initializer: Any = _XAVIER,
    pointwise_initializer: Any = None,
    weights_regularizer: Any = None,
    biases_initializer: Any = _ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """Without `num_outputs` it is only depthwise."""
    with _making("SeparableConv2d", options := locals()) as layer:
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
def batch_norm(
    inputs: TensorLike,
    decay: float = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Mapping[str, Any] | None = None,
    param_regularizers: Mapping[str, Any] | None = None,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    is_training: Any = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: Any = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
) -> Tensor:
    """With `updates_collections=None`, the moving averages are updated whenever the result is computed."""
    refuse_if_set(
        "batch_norm", batch_weights=batch_weights, zero_debias_moving_mean=zero_debias_moving_mean, renorm=renorm
    )
    with _making("BatchNorm", options := locals()) as layer:

        def part(name: str, start: str) -> Variable:
            initializer = (param_initializers or {}).get(name, initializers.get(start))
            return layer.variable(
                name,
                [layer.channels(data_format)],
                initializer,
                (param_regularizers or {}).get(name),
                trains=not name.startswith("moving"),
            )

        beta = part("beta", "zeros").read_value() if center else None
        gamma = part("gamma", "ones").read_value() if scale else None
        mean, variance = part("moving_mean", "zeros")._handle, part("moving_variance", "ones")._handle
        axis, training = 1 if data_format == "NCHW" else -1, convert_to_tensor(activations.as_flag(is_training))
        y, updates = core.batch_normalize(
            layer.x, gamma, beta, mean, variance, axis, decay, epsilon, training, fused is not False
        )
        if updates_collections is None:
            with control_dependencies(map(as_result, updates)):
                y = core.identity(y, "")
        elif not core.executing_eagerly():
            for update in updates:
                graph.get_default_graph().add_to_collections(updates_collections, as_result(update))
        return layer.finish(y, options)


@add_arg_scope
def layer_norm(
    inputs: TensorLike,
    center: bool = True,
    scale: bool = True,
    activation_fn: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    begin_norm_axis: int = 1,
    begin_params_axis: int = -1,
    scope: Any = None,
) -> Tensor:
    with _making("LayerNorm", options := locals()) as layer:
        axes = list(range(len(layer.x.shape)))
        shape = [layer.size(axis) for axis in axes[begin_params_axis:]]
        beta = layer.variable("beta", shape, _ZEROS) if center else None
        y = core.standardize(layer.x, axes[begin_norm_axis:], 1e-12)
        if scale:
            y *= layer.variable("gamma", shape, initializers.Ones())
        return layer.finish(y if beta is None else y + beta, options)


@add_arg_scope
def instance_norm(
    inputs: TensorLike,
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-6,
    activation_fn: Any = None,
    param_initializers: Mapping[str, Any] | None = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    with _making("InstanceNorm", options := locals()) as layer:
        axes, starts = spatial_axes(len(layer.x.shape) - 2, data_format), param_initializers or {}
        each_channel = (slice(None), *[None] * len(axes)) if axes[0] == 2 else ...
        shape = [layer.size(1 if axes[0] == 2 else -1)]
        beta = layer.variable("beta", shape, starts.get("beta", _ZEROS)) if center else None
        y = core.standardize(layer.x, axes, epsilon)
        if scale:
            y *= layer.variable("gamma", shape, starts.get("gamma", initializers.Ones()))[each_channel]
        return layer.finish(y if beta is None else y + beta[each_channel], options)


@add_arg_scope
def bias_add(
    inputs: TensorLike,
    activation_fn: Any = None,
    initializer: Any = _ZEROS,
    regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Any = None,
) -> Tensor:
    with _making("BiasAdd", options := locals()) as layer:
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


def _plain(scope: Any, default_name: str, collections: Any, compute: Callable[[], Tensor]) -> Tensor:
    with graph.name_scope(getattr(scope, "name", scope) or default_name) as prefix:
        return _collected(compute(), prefix.removesuffix("/"), collections)


@add_arg_scope
def dropout(
    inputs: TensorLike,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: int | None = None,
) -> Tensor:
    x = convert_to_tensor(inputs)
    return _plain(
        scope,
        "Dropout",
        outputs_collections,
        lambda: activations.dropout_if(is_training, x, 1 - keep_prob, noise_shape, seed),
    )


@add_arg_scope
def flatten(inputs: TensorLike, outputs_collections: Any = None, scope: Any = None) -> Tensor:
    return _plain(
        scope, "Flatten", outputs_collections, lambda: core.flatten(convert_to_tensor(inputs), windows.as_format(None))
    )


@add_arg_scope
def max_pool2d(
    inputs: TensorLike,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    return _plain(
        scope,
        "MaxPool2D",
        outputs_collections,
        lambda: windows.max_pool2d(inputs, kernel_size, stride, padding, data_format),
    )


@add_arg_scope
def avg_pool2d(
    inputs: TensorLike,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    return _plain(
        scope,
        "AvgPool2D",
        outputs_collections,
        lambda: windows.avg_pool2d(inputs, kernel_size, stride, padding, data_format),
    )


@add_arg_scope
def softmax(logits: TensorLike, scope: Any = None) -> Tensor:
    return _plain(scope, "softmax", None, lambda: activations.softmax(logits))


@add_arg_scope
def one_hot_encoding(
    labels: TensorLike,
    num_classes: int,
    on_value: Any = 1.0,
    off_value: Any = 0.0,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    on, off = convert_to_tensor(on_value), convert_to_tensor(off_value)
    return _plain(
        scope,
        "OneHotEncoding",
        outputs_collections,
        lambda: core.one_hot(as_index(labels), as_index(num_classes), on, off, -1, on.dtype.core),
    )


def _in_sequence(
    default_name: str, inputs: Any, layer: Callable[..., Any], each: Sequence[Sequence[Any]], kwargs: dict[str, Any]
) -> Any:
    scope = kwargs.pop("scope", None)
    stem = scope or getattr(getattr(layer, "func", layer), "__name__", default_name.lower())
    with variable_scope(scope, default_name):
        for number, args in enumerate(each, 1):
            inputs = layer(inputs, *args, scope=f"{stem}_{number}", **kwargs)
    return inputs


def repeat(inputs: TensorLike, repetitions: int, layer: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return _in_sequence("Repeat", inputs, layer, [args] * repetitions, kwargs)


def stack(inputs: TensorLike, layer: Callable[..., Any], stack_args: Sequence[Any], **kwargs: Any) -> Any:
    return _in_sequence(
        "Stack", inputs, layer, [args if isinstance(args, list | tuple) else [args] for args in stack_args], kwargs
    )
