"""tf.contrib.losses, which take the predictions before the labels."""

from collections.abc import Callable

from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike
from reckon._training import triplets as metric_learning
from reckon.compat.v1 import losses
from reckon.compat.v1.losses import add_loss, get_losses, get_regularization_losses, get_total_loss

__all__ = [
    "absolute_difference",
    "add_loss",
    "get_losses",
    "get_regularization_losses",
    "get_total_loss",
    "log_loss",
    "mean_squared_error",
    "metric_learning",
    "sigmoid_cross_entropy",
    "softmax_cross_entropy",
    "sparse_softmax_cross_entropy",
]


def _of_predictions(loss: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def swapped(
        predictions: TensorLike, labels: TensorLike, weights: TensorLike = 1.0, scope: str | None = None
    ) -> Tensor:
        return loss(labels, predictions, weights, scope)

    return swapped


absolute_difference = _of_predictions(losses.absolute_difference)
mean_squared_error = _of_predictions(losses.mean_squared_error)


def log_loss(
    predictions: TensorLike,
    labels: TensorLike,
    weights: TensorLike = 1.0,
    epsilon: float = 1e-7,
    scope: str | None = None,
) -> Tensor:
    return losses.log_loss(labels, predictions, weights, epsilon, scope)


def sigmoid_cross_entropy(
    logits: TensorLike,
    multi_class_labels: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
) -> Tensor:
    return losses.sigmoid_cross_entropy(multi_class_labels, logits, weights, label_smoothing, scope)


def softmax_cross_entropy(
    logits: TensorLike,
    onehot_labels: TensorLike,
    weights: TensorLike = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
) -> Tensor:
    return losses.softmax_cross_entropy(onehot_labels, logits, weights, label_smoothing, scope)


def sparse_softmax_cross_entropy(
    logits: TensorLike, labels: TensorLike, weights: TensorLike = 1.0, scope: str | None = None
) -> Tensor:
    return losses.sparse_softmax_cross_entropy(labels, logits, weights, scope)


namespace(__name__)
