"""tf.contrib.metrics: TF 1's metrics under their older names, which take the predictions before the labels."""

from collections.abc import Callable, Mapping
from typing import Any

import _reckon as core
import reckon as tf
from reckon import math
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, named
from reckon._training import counts, ranking_metrics, v1_metrics
from reckon._training.dense import cast, reduce_max, reduce_sum, sqrt
from reckon._training.v1_metrics import Keys, Pair

__all__ = [
    "accuracy",
    "aggregate_metric_map",
    "aggregate_metrics",
    "confusion_matrix",
    "f1_score",
    "streaming_accuracy",
    "streaming_auc",
    "streaming_covariance",
    "streaming_false_negatives",
    "streaming_false_positives",
    "streaming_mean",
    "streaming_mean_absolute_error",
    "streaming_mean_cosine_distance",
    "streaming_mean_iou",
    "streaming_mean_relative_error",
    "streaming_mean_squared_error",
    "streaming_mean_tensor",
    "streaming_pearson_correlation",
    "streaming_percentage_less",
    "streaming_precision",
    "streaming_precision_at_thresholds",
    "streaming_recall",
    "streaming_recall_at_k",
    "streaming_recall_at_thresholds",
    "streaming_root_mean_squared_error",
    "streaming_sparse_average_precision_at_k",
    "streaming_sparse_precision_at_k",
    "streaming_sparse_recall_at_k",
    "streaming_true_negatives",
    "streaming_true_positives",
]


def _swapped(metric: Callable[..., Pair]) -> Callable[..., Pair]:
    return lambda predictions, labels, *args, **kwargs: metric(labels, predictions, *args, **kwargs)


streaming_mean, streaming_mean_tensor = v1_metrics.mean, v1_metrics.mean_tensor
streaming_percentage_less = v1_metrics.percentage_below
streaming_accuracy = _swapped(v1_metrics.accuracy)
streaming_auc = _swapped(v1_metrics.auc)
streaming_false_negatives = _swapped(v1_metrics.false_negatives)
streaming_false_positives = _swapped(v1_metrics.false_positives)
streaming_true_negatives = _swapped(v1_metrics.true_negatives)
streaming_true_positives = _swapped(v1_metrics.true_positives)
streaming_mean_absolute_error = _swapped(v1_metrics.mean_absolute_error)
streaming_mean_cosine_distance = _swapped(v1_metrics.mean_cosine_distance)
streaming_mean_iou = _swapped(v1_metrics.mean_iou)
streaming_mean_relative_error = _swapped(v1_metrics.mean_relative_error)
streaming_mean_squared_error = _swapped(v1_metrics.mean_squared_error)
streaming_root_mean_squared_error = _swapped(v1_metrics.root_mean_squared_error)
streaming_precision = _swapped(v1_metrics.precision)
streaming_recall = _swapped(v1_metrics.recall)
streaming_precision_at_thresholds = _swapped(v1_metrics.precision_at_thresholds)
streaming_recall_at_thresholds = _swapped(v1_metrics.recall_at_thresholds)
streaming_sparse_average_precision_at_k = _swapped(ranking_metrics.average_precision_at_k)
streaming_sparse_precision_at_k = _swapped(ranking_metrics.precision_at_k)
streaming_sparse_recall_at_k = _swapped(ranking_metrics.recall_at_k)


def streaming_recall_at_k(predictions: TensorLike, labels: TensorLike, k: int, *args: Any, **kwargs: Any) -> Pair:
    return v1_metrics.mean(math.in_top_k(labels, predictions, k), *args, **kwargs)


def _of_moments(default_name: str, value_from: Callable[[Tensor, Tensor, Tensor], Tensor]) -> Callable[..., Pair]:
    """`value_from` takes the covariance and the two variances."""

    def from_sums(count: Tensor, x: Tensor, y: Tensor, xy: Tensor, xx: Tensor, yy: Tensor) -> Tensor:
        return value_from(
            *((product - a * b / count) / (count - 1) for product, a, b in ((xy, x, y), (xx, x, x), (yy, y, y)))
        )

    def metric(
        predictions: TensorLike,
        labels: TensorLike,
        weights: TensorLike = None,
        metrics_collections: Keys = None,
        updates_collections: Keys = None,
        name: str | None = None,
    ) -> Pair:
        x = cast(predictions, tf.float64)
        y, weight = core.labels_like(cast(labels, tf.float64), x), core.weights_like(counts.weights_of(weights), x)
        amounts = [reduce_sum(weight * each) for each in (1, x, y, x * y, x * x, y * y)]
        where = name or default_name, metrics_collections, updates_collections
        return v1_metrics.streaming(*where, v1_metrics.from_sums, amounts, from_sums)

    return metric


streaming_covariance = _of_moments("covariance", lambda xy, xx, yy: xy)
streaming_pearson_correlation = _of_moments("pearson_r", lambda xy, xx, yy: xy / sqrt(xx * yy))


def f1_score(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    """At the best of the thresholds."""

    def best(hits: Tensor, false_alarms: Tensor, _: Tensor, misses: Tensor) -> Tensor:
        return reduce_max(counts.ratio(2 * hits, 2 * hits + false_alarms + misses))

    batch = counts.Outcomes.of(
        labels, predictions, [-1e-7, *counts.inner_thresholds(num_thresholds), 1 + 1e-7], weights
    )
    return v1_metrics.streaming(
        name or "f1", metrics_collections, updates_collections, v1_metrics.from_sums, batch, best
    )


def accuracy(
    predictions: TensorLike, labels: TensorLike, weights: TensorLike = None, name: str | None = None
) -> Tensor:
    """Of one batch."""
    hits = counts.floats(tf.equal(predictions, labels))
    return named(core.weighted_loss(hits, counts.weights_of(weights), core.Reduction.MEAN), name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: int | None = None,
    dtype: Any = tf.int32,
    name: str | None = None,
    weights: TensorLike = None,
) -> Tensor:
    return math.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def aggregate_metrics(*value_update_tuples: Pair) -> tuple[list[Tensor], list[Any]]:
    return [value for value, _ in value_update_tuples], [update for _, update in value_update_tuples]


def aggregate_metric_map(names_to_tuples: Mapping[str, Pair]) -> tuple[dict[str, Tensor], dict[str, Any]]:
    values, updates = aggregate_metrics(*names_to_tuples.values())
    return dict(zip(names_to_tuples, values, strict=True)), dict(zip(names_to_tuples, updates, strict=True))


namespace(__name__)
