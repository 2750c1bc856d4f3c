"""TF 1's metrics of the k best predictions, for examples that have a set of labels each. They are float64."""

from collections.abc import Callable
from typing import NamedTuple

import _reckon as core
import reckon as tf
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._training.counts import floats, weights_of
from reckon._training.dense import cast, reduce_sum
from reckon._training.v1_metrics import Keys, Pair, from_sums, streaming

__all__ = [
    "average_precision_at_k",
    "precision_at_k",
    "precision_at_top_k",
    "recall_at_k",
    "recall_at_top_k",
    "sparse_average_precision_at_k",
    "sparse_precision_at_k",
]

_ABSENT = -(2**62)


class _Sets(NamedTuple):
    """Labels and predictions as padded rows of class ids."""

    labels: Tensor
    predicted: Tensor

    @classmethod
    def of(cls, labels: TensorLike, predicted: TensorLike) -> "_Sets":
        from reckon import sparse

        predicted = cast(predicted, tf.int64)
        labels = cast(labels, tf.int64)
        if isinstance(labels, tf.SparseTensor):
            labels = sparse.to_dense(labels, _ABSENT)
        return cls(tf.reshape(labels, tf.concat([tf.shape(predicted)[:-1], [-1]], 0)), predicted)

    def is_right(self) -> Tensor:
        return floats(tf.reduce_any(tf.equal(self.predicted[..., None], self.labels[..., None, :]), -1))


def _distinct(ids: Tensor, class_id: int | None) -> Tensor:
    """1 for the first appearance of each id in its row, or of that one class."""
    places = tf.range(tf.shape(ids)[-1])
    repeats = tf.reduce_any(tf.equal(ids[..., None], ids[..., None, :]) & (places < places[:, None]), -1)
    return floats(~repeats & (tf.not_equal(ids, _ABSENT) if class_id is None else tf.equal(ids, class_id)))


def _share(parts: Tensor, wholes: Tensor, weights: TensorLike) -> core.Metric:
    weight = core.weights_like(weights_of(weights), parts)
    metric = from_sums([reduce_sum(parts * weight), reduce_sum(wholes * weight)], tf.divide)
    return core.Metric(cast(metric.value, tf.float64), cast(metric.update_op, tf.float64))


def _at_top_k(kind: str, whole: Callable[[_Sets], Tensor]) -> Callable[..., Pair]:
    def metric(
        labels: TensorLike,
        predictions_idx: TensorLike,
        k: int | None = None,
        class_id: int | None = None,
        weights: TensorLike = None,
        metrics_collections: Keys = None,
        updates_collections: Keys = None,
        name: str | None = None,
    ) -> Pair:
        sets = _Sets.of(labels, predictions_idx)
        right = reduce_sum(sets.is_right() * _distinct(sets.predicted, class_id), -1)
        wholes = reduce_sum(_distinct(whole(sets), class_id), -1)
        where = name or f"{kind}_at_{k or 'k'}", metrics_collections, updates_collections
        return streaming(*where, _share, right, wholes, weights)

    metric.__name__ = metric.__qualname__ = f"{kind}_at_top_k"
    return metric


def _at_k(of_ids: Callable[..., Pair]) -> Callable[..., Pair]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        k: int,
        class_id: int | None = None,
        weights: TensorLike = None,
        metrics_collections: Keys = None,
        updates_collections: Keys = None,
        name: str | None = None,
    ) -> Pair:
        best = core.top_k(convert_to_tensor(predictions), k)[1]
        return of_ids(labels, best, k, class_id, weights, metrics_collections, updates_collections, name)

    metric.__name__ = metric.__qualname__ = of_ids.__name__.replace("_top", "")
    return metric


precision_at_top_k = _at_top_k("precision", lambda sets: sets.predicted)
recall_at_top_k = _at_top_k("recall", lambda sets: sets.labels)
precision_at_k = sparse_precision_at_k = _at_k(precision_at_top_k)
recall_at_k = _at_k(recall_at_top_k)


def average_precision_at_k(
    labels: TensorLike,
    predictions: TensorLike,
    k: int,
    weights: TensorLike = None,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    scores = convert_to_tensor(predictions)
    sets = _Sets.of(labels, core.top_k(scores, k)[1])
    right = sets.is_right()
    precisions = tf.cumsum(right, -1) / tf.range(1.0, k + 1.0)
    counted = _distinct(sets.labels, None) if isinstance(labels, tf.SparseTensor) else 1
    is_class = floats((sets.labels >= 0) & (sets.labels < tf.shape(scores, tf.int64)[-1]))
    averages = reduce_sum(precisions * right, -1) / tf.minimum(reduce_sum(is_class * counted, -1), k)
    where = name or f"average_precision_at_{k}", metrics_collections, updates_collections
    return streaming(*where, _share, averages, tf.ones_like(averages), weights)


sparse_average_precision_at_k = average_precision_at_k
