"""slim's layers without variables, and its ways to chain layers."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.arguments import as_index
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import variable_scope
from reckon._layers.arg_scope import add_arg_scope
from reckon._layers.slim_making import collected
from reckon._nn import activations, windows


def _plain(scope: Any, default_name: str, collections: Any, compute: Callable[[], Tensor]) -> Tensor:
    with graph.name_scope(getattr(scope, "name", scope) or default_name) as prefix:
        return collected(compute(), prefix.removesuffix("/"), collections)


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
