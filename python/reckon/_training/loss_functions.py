"""Keras' losses as functions. Each gives one number for each example, from the last axis."""

import math
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._training.dense import cast, maximum, reduce_max, reduce_mean, reduce_sum, squeeze, where

__all__ = [
    "KLD",
    "MAE",
    "MAPE",
    "MSE",
    "MSLE",
    "binary_crossentropy",
    "binary_focal_crossentropy",
    "categorical_crossentropy",
    "categorical_hinge",
    "cosine_similarity",
    "hinge",
    "huber",
    "kl_divergence",
    "kld",
    "kullback_leibler_divergence",
    "log_cosh",
    "logcosh",
    "mae",
    "mape",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_squared_error",
    "mean_squared_logarithmic_error",
    "mse",
    "msle",
    "poisson",
    "sparse_categorical_crossentropy",
    "squared_hinge",
]

_EPSILON = 1e-7


def _pair(y_true: TensorLike, y_pred: TensorLike) -> tuple[Tensor, Tensor]:
    outputs = convert_to_tensor(y_pred)
    return cast(y_true, outputs.dtype), outputs


def without_spare_axis(y_true: TensorLike, y_pred: TensorLike) -> tuple[Tensor, Tensor]:
    """Of [batch] and [batch, 1], the second loses its last axis."""
    labels, outputs = convert_to_tensor(y_true), convert_to_tensor(y_pred)

    def trimmed(longer: Tensor, shorter: Tensor) -> Tensor:
        is_spare = shorter.ndim is not None and longer.ndim == shorter.ndim + 1 and longer.shape.as_list()[-1] == 1
        return squeeze(longer, -1) if is_spare else longer

    return trimmed(labels, outputs), trimmed(outputs, labels)


def _mean(values: Tensor, axis: int = -1) -> Tensor:
    return values if values.ndim == 0 else reduce_mean(values, axis)


def _logits(outputs: Tensor, from_logits: bool, activation: str) -> Tensor | None:
    """As in Keras, the logits behind probabilities are used where they can be found, since that is more exact."""
    if (kept := getattr(outputs, "_keras_logits", None)) is not None:
        return convert_to_tensor(kept)
    if not outputs._handle.has_value and outputs.op.type == activation:
        return outputs.op.inputs[0]
    return outputs if from_logits else None


def _clipped(chances: Tensor) -> Any:
    return tf.clip_by_value(chances, _EPSILON, 1 - _EPSILON)


def _classes_last(values: Tensor, axis: int) -> Tensor:
    if axis == -1 or values.ndim is None:
        return values
    axis %= values.ndim
    return tf.transpose(values, [*range(axis), *range(axis + 1, values.ndim), axis])


def mean_squared_error(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    return _mean(core.squared_difference(*_pair(y_true, y_pred)))


def mean_absolute_error(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    return _mean(abs(outputs - labels))


def mean_absolute_percentage_error(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    return 100 * _mean(abs(labels - outputs) / maximum(abs(labels), _EPSILON))


def mean_squared_logarithmic_error(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    return mean_squared_error(*(core.log1p(maximum(each, _EPSILON)) for each in _pair(y_true, y_pred)))


def huber(y_true: TensorLike, y_pred: TensorLike, delta: float = 1.0) -> Tensor:
    errors = cast(y_pred, tf.float32) - cast(y_true, tf.float32)
    return _mean(core.huber_losses(tf.zeros_like(errors), errors, delta))


def log_cosh(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    size = abs(outputs - labels)
    return _mean(size + core.log1p(core.exp(-2 * size)) - math.log(2))


def poisson(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    return _mean(outputs - labels * core.log(outputs + _EPSILON))


def kl_divergence(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = (tf.clip_by_value(each, _EPSILON, 1) for each in _pair(y_true, y_pred))
    return reduce_sum(labels * core.log(labels / outputs), -1)


def cosine_similarity(y_true: TensorLike, y_pred: TensorLike, axis: int = -1) -> Tensor:
    """It is negated, so that less is better."""
    labels, outputs = (core.l2_normalize(each, [axis], 1e-12) for each in _pair(y_true, y_pred))
    return -reduce_sum(labels * outputs, axis)


def _shortfall(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    is_binary = tf.reduce_all(tf.equal(labels, 0) | tf.equal(labels, 1))
    return maximum(1 - where(is_binary, 2 * labels - 1, labels) * outputs, 0)


def hinge(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    return _mean(_shortfall(y_true, y_pred))


def squared_hinge(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    return _mean(tf.square(_shortfall(y_true, y_pred)))


def categorical_hinge(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    return maximum(reduce_max((1 - labels) * outputs, -1) - reduce_sum(labels * outputs, -1) + 1, 0)


def _binary_entropies(labels: Tensor, outputs: Tensor, from_logits: bool) -> Tensor:
    if (logits := _logits(outputs, from_logits, "Sigmoid")) is not None:
        return core.sigmoid_losses(labels, logits, 0)
    chance = _clipped(outputs)
    return -labels * core.log(chance + _EPSILON) - (1 - labels) * core.log(1 - chance + _EPSILON)


def binary_crossentropy(
    y_true: TensorLike, y_pred: TensorLike, from_logits: bool = False, label_smoothing: TensorLike = 0.0, axis: int = -1
) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    return _mean(_binary_entropies(_smoothed(labels, label_smoothing, 2), outputs, from_logits), axis)


def binary_focal_crossentropy(
    y_true: TensorLike,
    y_pred: TensorLike,
    apply_class_balancing: bool = False,
    alpha: float = 0.25,
    gamma: float = 2.0,
    from_logits: bool = False,
    label_smoothing: TensorLike = 0.0,
    axis: int = -1,
) -> Tensor:
    labels, outputs = _pair(y_true, y_pred)
    labels, chance = _smoothed(labels, label_smoothing, 2), tf.sigmoid(outputs) if from_logits else outputs
    factor = (1 - labels * chance - (1 - labels) * (1 - chance)) ** gamma
    if apply_class_balancing:
        factor *= labels * alpha + (1 - labels) * (1 - alpha)
    return _mean(factor * _binary_entropies(labels, outputs, from_logits), axis)


def _smoothed(labels: Tensor, share: TensorLike, classes: TensorLike) -> Tensor:
    if isinstance(share, int | float) and share == 0:
        return labels
    spread = cast(share, labels.dtype)
    return labels * (1 - spread) + spread / cast(classes, labels.dtype)


def categorical_crossentropy(
    y_true: TensorLike, y_pred: TensorLike, from_logits: bool = False, label_smoothing: TensorLike = 0.0, axis: int = -1
) -> Tensor:
    from reckon import nn

    labels, outputs = _pair(y_true, y_pred)
    if not labels.shape.is_compatible_with(outputs.shape):
        raise ValueError(
            f"categorical_crossentropy needs labels of the outputs' shape, {outputs.shape}, not {labels.shape}. For "
            "class ids use sparse_categorical_crossentropy."
        )
    labels = _smoothed(labels, label_smoothing, core.dimension(outputs, axis))
    if (logits := _logits(outputs, from_logits, "Softmax")) is not None:
        return nn.softmax_cross_entropy_with_logits(labels, logits, axis)
    return -reduce_sum(labels * core.log(_clipped(outputs / reduce_sum(outputs, axis, keepdims=True))), axis)


def sparse_categorical_crossentropy(
    y_true: TensorLike, y_pred: TensorLike, from_logits: bool = False, axis: int = -1, ignore_class: int | None = None
) -> Tensor:
    outputs = convert_to_tensor(y_pred)
    logits = _logits(outputs, from_logits, "Softmax")
    logits = _classes_last(core.log(_clipped(outputs)) if logits is None else logits, axis)
    ids = cast(y_true, tf.int64)
    if ids.ndim is not None and ids.ndim == logits.ndim:
        ids = squeeze(ids, axis)
    if ignore_class is None:
        return core.sparse_softmax_losses(ids, logits)
    counts = tf.not_equal(ids, ignore_class)
    losses = core.sparse_softmax_losses(ids * cast(counts, tf.int64), logits) * cast(counts, logits.dtype)
    vars(losses)["_keras_mask"] = counts
    return losses


def masked_weights(
    sample_weight: TensorLike, values: Tensor, y_pred: TensorLike
) -> tuple[Tensor | None, Tensor | None]:
    """The weights, with zeros where a Keras mask on the predictions or the values says so. Then that mask."""
    weights = None if sample_weight is None else cast(sample_weight, values.dtype)
    masks = [mask for each in (y_pred, values) if (mask := getattr(each, "_keras_mask", None)) is not None]
    if not masks:
        return weights, None
    mask = core.weights_like(masks[0], values) * core.weights_like(masks[-1], values)
    return core.weights_like(weights, values) * mask, mask


MSE = mse = mean_squared_error
MAE = mae = mean_absolute_error
MAPE = mape = mean_absolute_percentage_error
MSLE = msle = mean_squared_logarithmic_error
KLD = kld = kullback_leibler_divergence = kl_divergence
logcosh = log_cosh
