"""slim's layers that normalize."""

from collections.abc import Mapping
from typing import Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.effects import as_result, control_dependencies
from reckon._framework.graph import GraphKeys
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._framework.variables import Variable
from reckon._layers import initializers
from reckon._layers.arg_scope import add_arg_scope
from reckon._layers.reshaping import spatial_axes
from reckon._layers.slim_making import ZEROS, making
from reckon._nn import activations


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
    with making("BatchNorm", options := locals()) as layer:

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
    with making("LayerNorm", options := locals()) as layer:
        axes = list(range(len(layer.x.shape)))
        shape = [layer.size(axis) for axis in axes[begin_params_axis:]]
        beta = layer.variable("beta", shape, ZEROS) if center else None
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
    with making("InstanceNorm", options := locals()) as layer:
        axes, starts = spatial_axes(len(layer.x.shape) - 2, data_format), param_initializers or {}
        each_channel = (slice(None), *[None] * len(axes)) if axes[0] == 2 else ...
        shape = [layer.size(1 if axes[0] == 2 else -1)]
        beta = layer.variable("beta", shape, starts.get("beta", ZEROS)) if center else None
        y = core.standardize(layer.x, axes, epsilon)
        if scale:
            y *= layer.variable("gamma", shape, starts.get("gamma", initializers.Ones()))[each_channel]
        return layer.finish(y if beta is None else y + beta[each_channel], options)
