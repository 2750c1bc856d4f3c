"""TF 1's metrics. Each gives its value so far and an op that takes in a batch. Its totals are local variables."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.effects import as_result
from reckon._framework.graph import get_default_graph, name_scope
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._training import counts
from reckon._training.counts import Outcomes, floats, ratio, weights_of
from reckon._training.dense import cast, gather, reduce_mean, reduce_sum

__all__ = [
    "accuracy",
    "auc",
    "false_negatives",
    "false_negatives_at_thresholds",
    "false_positives",
    "false_positives_at_thresholds",
    "mean",
    "mean_absolute_error",
    "mean_cosine_distance",
    "mean_iou",
    "mean_per_class_accuracy",
    "mean_relative_error",
    "mean_squared_error",
    "mean_tensor",
    "percentage_below",
    "precision",
    "precision_at_thresholds",
    "recall",
    "recall_at_thresholds",
    "root_mean_squared_error",
    "sensitivity_at_specificity",
    "specificity_at_sensitivity",
    "true_negatives",
    "true_negatives_at_thresholds",
    "true_positives",
    "true_positives_at_thresholds",
]

type Keys = Sequence[str] | None
type Pair = tuple[Tensor, Any]


def streaming(name: str, value_keys: Keys, update_keys: Keys, make: Callable[..., core.Metric], *args: Any) -> Pair:
    """`make(*args)`, with the names of its variables and tensors in the scope `name`."""
    with name_scope(name) as scope, core.variable_scope(scope[:-1], core.Reuse.INHERIT), name_scope(scope):
        metric = make(*args)
        value, update = named(metric.value, "value"), as_result(named(metric.update_op, "update_op"))
    if not core.executing_eagerly():
        get_default_graph().add_to_collections(value_keys or (), value)
        get_default_graph().add_to_collections(update_keys or (), update)
    return value, update


def from_sums(amounts: Sequence[Tensor], value_from: Callable[..., Tensor]) -> core.Metric:
    return core.metric_from_sums("sums", list(amounts), lambda sums: value_from(*sums))


def mean(
    values: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    inputs = floats(values), weights_of(weights)
    return streaming(name or "mean", metrics_collections, updates_collections, core.mean_metric, *inputs)


def percentage_below(
    values: TensorLike,
    threshold: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    below = convert_to_tensor(values) < threshold
    return mean(below, weights, metrics_collections, updates_collections, name or "percentage_below_threshold")


def mean_tensor(
    values: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    weight = core.weights_like(weights_of(weights), floats(values))
    amounts = floats(values) * weight, weight
    return streaming(name or "mean", metrics_collections, updates_collections, from_sums, amounts, ratio)


def _of_pairs(default_name: str, make: Callable[[Tensor, Tensor, Tensor | None], core.Metric]) -> Callable[..., Pair]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        weights: TensorLike = None,
        metrics_collections: Keys = None,
        updates_collections: Keys = None,
        name: str | None = None,
    ) -> Pair:
        inputs = convert_to_tensor(labels), convert_to_tensor(predictions), weights_of(weights)
        return streaming(name or default_name, metrics_collections, updates_collections, make, *inputs)

    metric.__name__ = metric.__qualname__ = default_name
    return metric


def _of_decisions(name: str, make: Callable[[Tensor, Tensor, Tensor | None], core.Metric]) -> Callable[..., Pair]:
    """A prediction other than 0 is positive."""
    return _of_pairs(name, lambda labels, predictions, weights: make(labels, cast(predictions, tf.bool), weights))


accuracy = _of_pairs(
    "accuracy", lambda labels, guesses, weights: core.accuracy_metric(labels, cast(guesses, labels.dtype), weights)
)
mean_absolute_error = _of_pairs("mean_absolute_error", core.mean_absolute_error_metric)
mean_squared_error = _of_pairs("mean_squared_error", core.mean_squared_error_metric)
root_mean_squared_error = _of_pairs("root_mean_squared_error", core.root_mean_squared_error_metric)
precision = _of_decisions("precision", core.precision_metric)
recall = _of_decisions("recall", core.recall_metric)
true_positives = _of_decisions("true_positives", core.true_positives_metric)
false_positives = _of_decisions("false_positives", core.false_positives_metric)
true_negatives = _of_decisions("true_negatives", core.true_negatives_metric)
false_negatives = _of_decisions("false_negatives", core.false_negatives_metric)


def _at_thresholds(kind: str, pick: Callable[[Outcomes], Tensor]) -> Callable[..., Pair]:
    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        thresholds: Sequence[float],
        weights: TensorLike = None,
        metrics_collections: Keys = None,
        updates_collections: Keys = None,
        name: str | None = None,
    ) -> Pair:
        where = name or f"{kind}_at_thresholds", metrics_collections, updates_collections
        batch = Outcomes.of(labels, predictions, thresholds, weights)
        return streaming(*where, from_sums, batch, lambda *sums: pick(Outcomes(*sums)))

    metric.__name__ = metric.__qualname__ = f"{kind}_at_thresholds"
    return metric


precision_at_thresholds = _at_thresholds("precision", Outcomes.precision)
recall_at_thresholds = _at_thresholds("recall", Outcomes.recall)
true_positives_at_thresholds = _at_thresholds("true_positives", lambda sums: sums.true_positives)
false_positives_at_thresholds = _at_thresholds("false_positives", lambda sums: sums.false_positives)
true_negatives_at_thresholds = _at_thresholds("true_negatives", lambda sums: sums.true_negatives)
false_negatives_at_thresholds = _at_thresholds("false_negatives", lambda sums: sums.false_negatives)


def _where_nearest(
    target: float, fixed: Callable[[Outcomes], Tensor], wanted: Callable[[Outcomes], Tensor], *, takes_last: bool
) -> Callable[..., Pair]:
    if not 0 <= target <= 1:
        raise ValueError(f"A sensitivity or specificity must be from 0 to 1, not {target}.")

    def pick(sums: Outcomes) -> Tensor:
        order = slice(None, None, -1 if takes_last else 1)
        return gather(wanted(sums)[order], tf.argmin(abs(fixed(sums)[order] - target)))

    return _at_thresholds("rate", pick)


def sensitivity_at_specificity(
    labels: TensorLike,
    predictions: TensorLike,
    specificity: float,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    metric = _where_nearest(specificity, Outcomes.specificity, Outcomes.recall, takes_last=False)
    thresholds = [-1e-7, *counts.inner_thresholds(num_thresholds), 1 + 1e-7]
    where = metrics_collections, updates_collections, name or "sensitivity_at_specificity"
    return metric(labels, predictions, thresholds, weights, *where)


def specificity_at_sensitivity(
    labels: TensorLike,
    predictions: TensorLike,
    sensitivity: float,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    metric = _where_nearest(sensitivity, Outcomes.recall, Outcomes.specificity, takes_last=True)
    thresholds = [-1e-7, *counts.inner_thresholds(num_thresholds), 1 - 1e-7]
    where = metrics_collections, updates_collections, name or "specificity_at_sensitivity"
    return metric(labels, predictions, thresholds, weights, *where)


def auc(
    labels: TensorLike,
    predictions: TensorLike,
    weights: TensorLike = None,
    num_thresholds: int = 200,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Sequence[float] | None = None,
) -> Pair:
    kind, inner = counts.curve_and_method(curve, summation_method), counts.inner_thresholds(num_thresholds, thresholds)
    batch = core.auc_counts(convert_to_tensor(labels), floats(predictions), weights_of(weights), inner)
    where = name or "auc", metrics_collections, updates_collections
    return streaming(*where, from_sums, [batch], lambda sums: core.auc_from_counts(sums, *kind))


def mean_relative_error(
    labels: TensorLike,
    predictions: TensorLike,
    normalizer: TensorLike,
    weights: TensorLike = None,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    errors = core.absolute_errors(convert_to_tensor(labels), floats(predictions))
    shares = ratio(errors, core.labels_like(floats(normalizer), errors))
    return mean(shares, weights, metrics_collections, updates_collections, name or "mean_relative_error")


def mean_cosine_distance(
    labels: TensorLike,
    predictions: TensorLike,
    dim: int,
    weights: TensorLike = None,
    metrics_collections: Keys = None,
    updates_collections: Keys = None,
    name: str | None = None,
) -> Pair:
    distances = 1 - reduce_sum(floats(labels) * floats(predictions), dim, keepdims=True)
    return mean(distances, weights, metrics_collections, updates_collections, name or "mean_cosine_distance")


def _of_confusion(
    default_name: str, value_from: Callable[[Tensor], Tensor], update_from: Callable[[Tensor], Tensor]
) -> Callable[..., Pair]:
    def make(matrix: Tensor) -> core.Metric:
        sums = from_sums([matrix], lambda total: total)
        return core.Metric(value_from(sums.value), update_from(sums.update_op))

    def metric(
        labels: TensorLike,
        predictions: TensorLike,
        num_classes: int,
        weights: TensorLike = None,
        metrics_collections: Keys = None,
        updates_collections: Keys = None,
        name: str | None = None,
    ) -> Pair:
        matrix = counts.confusion(labels, predictions, num_classes, weights)
        return streaming(name or default_name, metrics_collections, updates_collections, make, matrix)

    metric.__name__ = metric.__qualname__ = default_name
    return metric


def _per_class(matrix: Tensor) -> Tensor:
    return ratio(counts.hits_of(matrix), reduce_sum(matrix, 1))


mean_iou = _of_confusion("mean_iou", counts.mean_iou, lambda matrix: cast(matrix, tf.float64))
mean_per_class_accuracy = _of_confusion("mean_accuracy", lambda matrix: reduce_mean(_per_class(matrix)), _per_class)
