"""tf.compat.v1.losses. In a graph, each loss also joins the collection that `get_total_loss` adds up."""

from typing import TYPE_CHECKING, Any

import _reckon as core
import reckon as tf
from reckon._framework.arguments import static
from reckon._framework.graph import GraphKeys, get_default_graph, name_scope
from reckon._framework.namespace import namespace
from reckon._framework.refusal import either
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._training.dense import add_n, cast, reduce_sum
from reckon._training.library import to_library_reduction

__all__ = [
    "Reduction",
    "absolute_difference",
    "add_loss",
    "compute_weighted_loss",
    "cosine_distance",
    "get_losses",
    "get_regularization_loss",
    "get_regularization_losses",
    "get_total_loss",
    "hinge_loss",
    "huber_loss",
    "log_loss",
    "mean_pairwise_squared_error",
    "mean_squared_error",
    "sigmoid_cross_entropy",
    "softmax_cross_entropy",
    "sparse_softmax_cross_entropy",
]


class Reduction:
    NONE = "none"
    SUM = "weighted_sum"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    MEAN = "weighted_mean"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        return cls.NONE, cls.SUM, cls.MEAN, cls.SUM_OVER_BATCH_SIZE, cls.SUM_OVER_NONZERO_WEIGHTS

    @classmethod
    def validate(cls, key: str) -> None:
        to_library_reduction(key)


def _given(labels: TensorLike) -> Tensor:
    if labels is None:
        raise ValueError("The labels are None, as they are when an Estimator predicts. Return the predictions first.")
    return convert_to_tensor(labels)


def _floats(values: TensorLike) -> Tensor:
    return cast(values, tf.float32)


def _reduced(losses: Tensor, weights: TensorLike, scope: str, collection: str | None, reduction: str) -> Tensor:
    is_even = weights is None or (isinstance(weights, int | float) and weights == 1)
    with name_scope(scope):
        loss = core.weighted_loss(losses, None if is_even else _floats(weights), to_library_reduction(reduction))
        loss = named(loss, "value")
    add_loss(loss, collection)
    return loss


def compute_weighted_loss(
    losses: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    losses = convert_to_tensor(losses)
    floats = losses if losses.dtype.is_floating else _floats(losses)
    return cast(_reduced(floats, weights, scope or "weighted_loss", loss_collection, reduction), losses.dtype)


def absolute_difference(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    losses = core.absolute_errors(_given(labels), _floats(predictions))
    return _reduced(losses, weights, scope or "absolute_difference", loss_collection, reduction)


def mean_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    losses = core.squared_errors(_given(labels), _floats(predictions))
    return _reduced(losses, weights, scope or "mean_squared_error", loss_collection, reduction)


def huber_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    delta: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    losses = core.huber_losses(_given(labels), _floats(predictions), static(delta, "delta"))
    return _reduced(losses, weights, scope or "huber_loss", loss_collection, reduction)


def log_loss(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    epsilon: TensorLike = 1e-7,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    chance = _floats(predictions)
    truth = core.labels_like(_floats(_given(labels)), chance)
    losses = -truth * core.log(chance + epsilon) - (1 - truth) * core.log(1 - chance + epsilon)
    return _reduced(losses, weights, scope or "log_loss", loss_collection, reduction)


def hinge_loss(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    losses = core.hinge_losses(_given(labels), _floats(logits))
    return _reduced(losses, weights, scope or "hinge_loss", loss_collection, reduction)


def cosine_distance(
    labels: TensorLike,
    predictions: TensorLike,
    axis: int | None = None,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
    dim: int | None = None,
) -> Tensor:
    if (axis := either(axis, dim, "axis or dim")) is None:
        raise ValueError("cosine_distance needs an axis.")
    losses = 1 - reduce_sum(_floats(_given(labels)) * _floats(predictions), axis, keepdims=True)
    return _reduced(losses, weights, scope or "cosine_distance_loss", loss_collection, reduction)


def sigmoid_cross_entropy(
    multi_class_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: TensorLike = 0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    smoothing = static(label_smoothing, "label_smoothing")
    losses = core.sigmoid_losses(_given(multi_class_labels), convert_to_tensor(logits), smoothing)
    return _reduced(losses, weights, scope or "sigmoid_cross_entropy_loss", loss_collection, reduction)


def softmax_cross_entropy(
    onehot_labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: TensorLike = 0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    smoothing = static(label_smoothing, "label_smoothing")
    losses = core.softmax_losses(_given(onehot_labels), convert_to_tensor(logits), smoothing)
    return _reduced(losses, weights, scope or "softmax_cross_entropy_loss", loss_collection, reduction)


def sparse_softmax_cross_entropy(
    labels: TensorLike,
    logits: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    losses = core.sparse_softmax_losses(_given(labels), convert_to_tensor(logits))
    return _reduced(losses, weights, scope or "sparse_softmax_cross_entropy_loss", loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = 1.0,
    scope: str | None = None,
    loss_collection: str | None = GraphKeys.LOSSES,
) -> Tensor:
    """`weights` is a scalar, or has one for each example."""
    errors = _floats(predictions) - _floats(_given(labels))
    errors = tf.reshape(errors, [tf.shape(errors)[0], -1])
    count = _floats(tf.shape(errors)[1])
    spread = reduce_sum(tf.square(errors), 1) - tf.square(reduce_sum(errors, 1)) / count
    losses = 2 * core.divide_no_nan(spread, count - 1)
    return _reduced(losses, weights, scope or "mean_pairwise_squared_error", loss_collection, Reduction.SUM)


def add_loss(loss: TensorLike, loss_collection: str | None = GraphKeys.LOSSES) -> None:
    if loss_collection and not core.executing_eagerly():
        get_default_graph().add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = GraphKeys.LOSSES) -> list[Any]:
    return get_default_graph().get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    return get_losses(scope, GraphKeys.REGULARIZATION_LOSSES)


def get_regularization_loss(scope: str | None = None, name: str = "total_regularization_loss") -> Tensor:
    losses = get_regularization_losses(scope)
    return add_n(losses, name=name) if losses else tf.constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    losses = get_losses(scope) + (get_regularization_losses(scope) if add_regularization_losses else [])
    if not losses:
        raise ValueError("The graph has no losses yet. Use a function of tf.losses, or tf.losses.add_loss.")
    return add_n(losses, name=name)


if TYPE_CHECKING:
    from reckon.losses import *  # type: ignore[assignment]

namespace(__name__)
