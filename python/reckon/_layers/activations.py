"""Keras's activations."""

from typing import Any

import _reckon as core
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, promote
from reckon._layers.registry import CUSTOM_OBJECTS
from reckon._nn import activations as ops


def linear(x: TensorLike) -> Any:
    return x


def relu(x: TensorLike, alpha: float = 0.0, max_value: float | None = None, threshold: float = 0.0) -> Tensor:
    x = convert_to_tensor(x)
    y = core.where(x > threshold, x, alpha * (x - threshold)) if alpha or threshold else ops.relu(x)
    return y if max_value is None else core.minimum(*promote(y, max_value))


def elu(x: TensorLike, alpha: float = 1.0) -> Tensor:
    y = ops.elu(x)
    return y if alpha == 1 else core.where(y > 0, y, alpha * y)


def _remembering(logits: Tensor, chances: Tensor) -> Tensor:
    """Keras's cross entropies go back to the logits, which is more exact."""
    vars(chances)["_keras_logits"] = logits
    return chances


def softmax(x: TensorLike, axis: Any = -1) -> Tensor:
    x = convert_to_tensor(x)
    if isinstance(axis, int):
        return _remembering(x, ops.softmax(x, axis))
    return _remembering(x, core.exp(x - core.reduce_logsumexp(x, list(axis), True)))


def sigmoid(x: TensorLike) -> Tensor:
    x = convert_to_tensor(x)
    return _remembering(x, core.sigmoid(x))


def hard_sigmoid(x: TensorLike) -> Tensor:
    return core.clip_by_value(*promote(convert_to_tensor(x) * 0.2 + 0.5, 0, 1))


def exponential(x: TensorLike) -> Tensor:
    return core.exp(convert_to_tensor(x))


def gelu(x: TensorLike, approximate: bool = False) -> Tensor:
    return ops.gelu(x, approximate)


def mish(x: TensorLike) -> Tensor:
    return core.tanh(ops.softplus(x)) * convert_to_tensor(x)


def selu(x: TensorLike) -> Tensor:
    return ops.selu(x)


def softplus(x: TensorLike) -> Tensor:
    return ops.softplus(x)


def softsign(x: TensorLike) -> Tensor:
    return ops.softsign(x)


def swish(x: TensorLike) -> Tensor:
    return ops.swish(x)


def tanh(x: TensorLike) -> Tensor:
    return ops.tanh(x)


_KNOWN: dict[str, Any] = {
    function.__name__: function
    for function in (
        linear,
        relu,
        elu,
        softmax,
        sigmoid,
        hard_sigmoid,
        exponential,
        gelu,
        mish,
        selu,
        softplus,
        softsign,
        swish,
        tanh,
        ops.leaky_relu,
        ops.log_softmax,
    )
} | {"silu": swish, "relu6": ops.relu6}


def get(identifier: Any) -> Any:
    if identifier is None:
        return linear
    if callable(identifier):
        return identifier
    if identifier in CUSTOM_OBJECTS:
        return CUSTOM_OBJECTS[identifier]
    if identifier not in _KNOWN:
        raise ValueError(
            f"There is no activation {identifier!r}. Give a function, or one of: {', '.join(sorted(_KNOWN))}."
        )
    return _KNOWN[identifier]


def serialize(activation: Any) -> Any:
    return getattr(activation, "__name__", activation)


deserialize = get
