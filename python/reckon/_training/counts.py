"""What a batch adds to the totals of a metric, and the ratios of those totals. TF 1's metrics and Keras' share them."""

from collections.abc import Sequence
from typing import NamedTuple

import _reckon as core
import reckon as tf
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Tensor, TensorLike
from reckon._training.dense import cast, gather, reduce_sum


def floats(values: TensorLike) -> Tensor:
    return cast(values, tf.float32)


def weights_of(weights: TensorLike) -> Tensor | None:
    return None if weights is None else floats(weights)


def ratio(part: TensorLike, whole: TensorLike) -> Tensor:
    """0 if the whole is."""
    return core.divide_no_nan(tf.convert_to_tensor(part), tf.convert_to_tensor(whole))


class Outcomes(NamedTuple):
    """Weighted counts, with one element for each threshold."""

    true_positives: TensorLike
    false_positives: TensorLike
    true_negatives: TensorLike
    false_negatives: TensorLike

    @classmethod
    def of(
        cls, labels: TensorLike, predictions: TensorLike, thresholds: Sequence[float], weights: TensorLike
    ) -> "Outcomes":
        scores = floats(predictions)
        truth = floats(cast(core.labels_like(tf.convert_to_tensor(labels), scores), tf.bool))
        weight = core.weights_like(weights_of(weights), scores)
        positive, negative = tf.reshape(weight * truth, [-1, 1]), tf.reshape(weight * (1 - truth), [-1, 1])
        called = floats(tf.reshape(scores, [-1, 1]) > tf.constant(thresholds, tf.float32))
        parts = positive * called, negative * called, negative * (1 - called), positive * (1 - called)
        return cls(*(reduce_sum(part, 0) for part in parts))

    def precision(self) -> Tensor:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    def recall(self) -> Tensor:
        return ratio(self.true_positives, self.true_positives + self.false_negatives)

    def specificity(self) -> Tensor:
        return ratio(self.true_negatives, self.true_negatives + self.false_positives)


def inner_thresholds(num_thresholds: int, given: Sequence[float] | None = None) -> list[float]:
    """Those between the two at the ends of [0, 1]."""
    if given is not None:
        return sorted(given)
    if num_thresholds < 2:
        raise ValueError(f"num_thresholds is {num_thresholds}; it must be at least 2.")
    return [i / (num_thresholds - 1) for i in range(1, num_thresholds - 1)]


def curve_and_method(curve: str, summation_method: str) -> tuple[core.Curve, core.SummationMethod]:
    if curve.upper() not in ("ROC", "PR"):
        raise ValueError(f'curve is {curve!r}; it must be "ROC" or "PR".')
    if summation_method in ("minoring", "majoring"):
        refuse(
            f"The summation_method {summation_method!r}", "Leave it out, and raise num_thresholds to narrow the error."
        )
    if summation_method not in ("trapezoidal", "interpolation", "careful_interpolation"):
        raise ValueError(f"There is no summation_method {summation_method!r}. Leave it out.")
    method = "TRAPEZOIDAL" if summation_method == "trapezoidal" else "INTERPOLATION"
    return core.Curve[curve.upper()], core.SummationMethod[method]


def confusion(labels: TensorLike, predictions: TensorLike, num_classes: int, weights: TensorLike) -> Tensor:
    """With a row for each label."""
    from reckon import math

    columns = cast(predictions, tf.int64)
    weight = core.weights_like(weights_of(weights), floats(columns))
    rows, columns, weight = (tf.reshape(each, [-1]) for each in (cast(labels, tf.int64), columns, weight))
    return math.confusion_matrix(rows, columns, num_classes, weight, tf.float32)


def hits_of(matrix: Tensor) -> Tensor:
    return reduce_sum(matrix * tf.eye(len(matrix), dtype=matrix.dtype), 1)


def mean_iou(matrix: Tensor, classes: Sequence[int] | None = None) -> Tensor:
    """Over those of the classes that were seen."""
    hits = hits_of(matrix)
    union = reduce_sum(matrix, 0) + reduce_sum(matrix, 1) - hits
    if classes is not None:
        hits, union = gather(hits, classes), gather(union, classes)
    return ratio(reduce_sum(ratio(hits, union)), reduce_sum(cast(union > 0, matrix.dtype)))
