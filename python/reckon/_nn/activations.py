"""Activations, and the other ops that keep their input's shape."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_seed, as_sizes, get_static_value, shape_of, static_int
from reckon._framework.composites import RaggedTensor
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, is_dense, named, promote
from reckon._ops import reductions


class Activation(Protocol):
    def __call__(self, features: TensorLike, name: str | None = None) -> Tensor: ...


def _activation(title: str, op: Callable[[Tensor], Tensor]) -> Activation:
    def activate(features: TensorLike, name: str | None = None) -> Tensor:
        return named(op(convert_to_tensor(features)), name)

    activate.__name__ = activate.__qualname__ = title
    return activate


def _rectified(x: Tensor) -> Tensor:
    return core.maximum(*promote(x, 0)) if x.dtype.is_integer else core.relu(x)


relu = _activation("relu", _rectified)
relu6 = _activation(
    "relu6", lambda x: core.minimum(*promote(_rectified(x), 6)) if x.dtype.is_integer else core.relu6(x)
)
elu = _activation("elu", core.elu)
selu = _activation("selu", core.selu)
softplus = _activation("softplus", core.softplus)
softsign = _activation("softsign", core.softsign)


def sigmoid(x: TensorLike, name: str | None = None) -> Tensor:
    return named(core.sigmoid(convert_to_tensor(x)), name)


def tanh(x: TensorLike, name: str | None = None) -> Tensor:
    return named(core.tanh(convert_to_tensor(x)), name)


def leaky_relu(features: TensorLike, alpha: TensorLike = 0.2, name: str | None = None) -> Tensor:
    x = convert_to_tensor(features)
    if x.dtype.is_integer:
        x = core.cast(x, core.DType.float32)
    return named(core.where(x > 0, x, x * alpha), name)


def crelu(features: TensorLike, axis: int = -1, name: str | None = None) -> Tensor:
    x = convert_to_tensor(features)
    return relu(core.concat([x, -x], axis), name)


def gelu(features: TensorLike, approximate: bool = False, name: str | None = None) -> Tensor:
    x = convert_to_tensor(features)
    if not approximate:
        return named(core.gelu(x), name)
    return named(0.5 * x * (1 + core.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))), name)


def swish(features: TensorLike, beta: TensorLike = 1.0) -> Tensor:
    x = convert_to_tensor(features)
    return core.swish(x) if isinstance(beta, float) and beta == 1 else x * core.sigmoid(x * beta)


def softmax(logits: TensorLike, axis: int | None = None, name: str | None = None) -> Tensor:
    if isinstance(logits, RaggedTensor):
        return reductions.softmax(logits, axis, name)
    x, along = convert_to_tensor(logits), -1 if axis is None else static_int(axis, "softmax's axis")
    return named(core.softmax(x) if along == -1 else core.softmax_along(x, along), name)


def log_softmax(logits: TensorLike, axis: int | None = None, name: str | None = None) -> Tensor:
    x, along = convert_to_tensor(logits), -1 if axis is None else static_int(axis, "log_softmax's axis")
    return named(core.log_softmax(x) if along == -1 else core.log_softmax_along(x, along), name)


def as_scalar(value: TensorLike, like: Tensor) -> Tensor:
    """A rate or a factor, in the dtype of what it applies to."""
    return core.cast(convert_to_tensor(value, dtype_hint=like.dtype), like.dtype.core)


def dropout(
    x: TensorLike, rate: TensorLike, noise_shape: Any = None, seed: int | None = None, name: str | None = None
) -> Tensor:
    x = convert_to_tensor(x)
    if not is_dense(rate):
        if not 0 <= rate < 1:
            raise ValueError(f"Dropout needs a rate in [0, 1), which is a keep_prob in (0, 1]. The rate is {rate}.")
        if rate == 0:
            return named(x, name)
    if isinstance(noise_shape, list | tuple):
        noise_shape = [shape_of(x)[axis] if size is None else size for axis, size in enumerate(noise_shape)]
    sizes = None if noise_shape is None else as_sizes(noise_shape)
    return named(core.dropout(x, as_scalar(rate, x), sizes, as_seed(seed)), name)


def dropout_if(training: Any, x: Tensor, rate: TensorLike, noise_shape: Any = None, seed: int | None = None) -> Tensor:
    return dropout(x, if_training(training, rate, x), noise_shape, seed)


def as_flag(training: Any) -> bool | Tensor:
    """A Python bool if it is known already."""
    known = get_static_value(training)
    if known is None and training is not None:
        return core.reshape(core.cast(convert_to_tensor(training), core.DType.bool), as_sizes([]))
    return bool(known)


def if_training(training: Any, amount: TensorLike, like: Tensor) -> TensorLike:
    """`amount` in training, and otherwise zero."""
    flag = as_flag(training)
    if isinstance(flag, bool):
        return amount if flag else 0.0
    return as_scalar(amount, like) * as_scalar(flag, like)


def local_response_normalization(
    input: TensorLike,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    x = convert_to_tensor(input)
    if x.ndim != 4 or x.shape.as_list()[-1] is None:
        raise ValueError(f"lrn needs images [batch, height, width, channels] with known channels, not {x.shape}.")
    channels = np.arange(x.shape.as_list()[-1])
    is_near = convert_to_tensor(abs(channels[:, None] - channels) <= depth_radius, dtypes.bool_)
    energy = core.tensordot(core.square(x), core.cast(is_near, x.dtype.core), [3], [0])
    return named(x * (bias + alpha * energy) ** -beta, name)
