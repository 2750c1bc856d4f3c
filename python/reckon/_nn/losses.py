"""Losses of logits, one for each example."""

import math
from typing import Any

import _reckon as core
from reckon._framework.arguments import as_index
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, promote
from reckon._nn.activations import as_scalar


def _pair(labels: TensorLike, logits: TensorLike) -> tuple[Tensor, Tensor]:
    if labels is None or logits is None:
        raise ValueError("A cross entropy needs both `labels` and `logits`.")
    logits, labels = promote(logits, labels)
    return labels, logits


def l2_loss(t: TensorLike, name: str | None = None) -> Tensor:
    return named(core.l2_loss(convert_to_tensor(t)), name)


def sigmoid_cross_entropy_with_logits(
    labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    labels, logits = _pair(labels, logits)
    logits.shape.assert_is_compatible_with(labels.shape)
    return named(core.sigmoid_cross_entropy_with_logits(labels, logits), name)


def weighted_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, pos_weight: TensorLike, name: str | None = None
) -> Tensor:
    labels, logits = _pair(labels, logits)
    logits.shape.assert_is_compatible_with(labels.shape)
    return named((1 - labels) * core.softplus(logits) + labels * pos_weight * core.softplus(-logits), name)


def softmax_cross_entropy_with_logits(
    labels: TensorLike, logits: TensorLike, axis: int = -1, name: str | None = None
) -> Tensor:
    labels, logits = _pair(labels, logits)
    labels = core.cast(labels, logits.dtype.core)
    if axis == -1 and labels.shape.is_compatible_with(logits.shape):
        return named(core.softmax_cross_entropy_with_logits(labels, logits), name)
    return named(-core.reduce_sum(labels * core.log_softmax_along(logits, axis), [axis], False), name)


def sparse_softmax_cross_entropy_with_logits(
    labels: TensorLike = None, logits: TensorLike = None, name: str | None = None
) -> Tensor:
    if labels is None or logits is None:
        raise ValueError("A cross entropy needs both `labels` and `logits`.")
    return named(core.sparse_softmax_cross_entropy_with_logits(as_index(labels), convert_to_tensor(logits)), name)


def log_poisson_loss(
    targets: TensorLike, log_input: TensorLike, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    counts, log_rate = _pair(targets, log_input)
    loss = core.exp(log_rate) - log_rate * counts
    if compute_full_loss:
        large = core.maximum(*promote(counts, 1))
        stirling = large * core.log(large) - large + 0.5 * core.log(2 * math.pi * large)
        loss += core.where(counts > 1, stirling, core.zeros_like(stirling))
    return named(loss, name)


def compute_average_loss(
    per_example_loss: TensorLike, sample_weight: TensorLike = None, global_batch_size: Any = None
) -> Tensor:
    """A graph holds one replica, and the library sees from it how their losses combine."""
    losses = convert_to_tensor(per_example_loss)
    if sample_weight is not None:
        weights = as_scalar(sample_weight, losses)
        if weights.ndim and losses.ndim and weights.ndim != losses.ndim:
            weights = core.squeeze(weights, [-1]) if weights.ndim > losses.ndim else core.expand_dims(weights, -1)
        losses *= weights
    size = core.dimension(losses, 0) if global_batch_size is None else global_batch_size
    return core.divide_no_nan(core.reduce_sum(losses, [], False), as_scalar(size, losses))


def scale_regularization_loss(regularization_loss: TensorLike) -> Tensor:
    return core.reduce_sum(convert_to_tensor(regularization_loss), [], False)
