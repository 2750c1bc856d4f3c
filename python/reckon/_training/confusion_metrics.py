"""Keras' metrics that count right and wrong decisions."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._training import counts
from reckon._training.counts import Outcomes, floats, weights_of
from reckon._training.dense import cast, reduce_max, reduce_sum, where
from reckon._training.keras_metric import Metric

__all__ = [
    "AUC",
    "FalseNegatives",
    "FalsePositives",
    "IoU",
    "MeanIoU",
    "Precision",
    "PrecisionAtRecall",
    "Recall",
    "RecallAtPrecision",
    "SensitivityAtSpecificity",
    "SpecificityAtSensitivity",
    "TrueNegatives",
    "TruePositives",
]

type Thresholds = float | Sequence[float] | None

_BELOW_ALL = -1e10


class _OfOutcomes(Metric):
    """It has an attribute for each field of Outcomes that `_kept` names."""

    _kept: Sequence[str] = Outcomes._fields

    def __init__(
        self, thresholds: Thresholds, top_k: int | None, class_id: int | None, name: str | None, dtype: Any
    ) -> None:
        super().__init__(name, dtype)
        self.top_k, self.class_id = top_k, class_id
        if thresholds is None:
            self.thresholds = [0.5 if top_k is None else _BELOW_ALL]
        else:
            self.thresholds = [thresholds] if isinstance(thresholds, int | float) else list(thresholds)
            if not all(0 <= each <= 1 for each in self.thresholds):
                raise ValueError(f"The thresholds are {thresholds}; each must be from 0 to 1.")
        for field in self._kept:
            setattr(self, field, self.add_weight(field, [len(self.thresholds)], initializer="zeros"))

    def update_state(self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None) -> Any:
        labels, scores = convert_to_tensor(y_true), floats(y_pred)
        if self.top_k is not None:
            chosen = tf.one_hot(core.top_k(scores, self.top_k)[1], tf.shape(scores)[-1])
            scores = where(reduce_sum(chosen, -2) > 0, scores, _BELOW_ALL)
        if self.class_id is not None:
            labels, scores = labels[..., self.class_id], scores[..., self.class_id]
        batch = Outcomes.of(labels, scores, self.thresholds, sample_weight)
        for field in self._kept:
            getattr(self, field).assign_add(cast(getattr(batch, field), self.dtype))

    def _totals(self) -> Outcomes:
        return Outcomes(*(vars(self).get(field) for field in Outcomes._fields))

    def _per_threshold(self, values: TensorLike) -> Tensor:
        return convert_to_tensor(values[0] if len(self.thresholds) == 1 else values)


class _Count(_OfOutcomes):
    def __init__(self, thresholds: Thresholds = None, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(thresholds, None, None, name, dtype)

    def result(self) -> Tensor:
        return self._per_threshold(getattr(self, self._kept[0]))


class TruePositives(_Count):
    _kept = ("true_positives",)


class FalsePositives(_Count):
    _kept = ("false_positives",)


class TrueNegatives(_Count):
    _kept = ("true_negatives",)


class FalseNegatives(_Count):
    _kept = ("false_negatives",)


class _Rate(_OfOutcomes):
    def __init__(
        self,
        thresholds: Thresholds = None,
        top_k: int | None = None,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(thresholds, top_k, class_id, name, dtype)


class Precision(_Rate):
    _kept = "true_positives", "false_positives"

    def result(self) -> Tensor:
        return self._per_threshold(self._totals().precision())


class Recall(_Rate):
    _kept = "true_positives", "false_negatives"

    def result(self) -> Tensor:
        return self._per_threshold(self._totals().recall())


class _BestAt(_OfOutcomes):
    """The best of one rate, among the thresholds at which another reaches a floor."""

    def __init__(self, floor: float, num_thresholds: int, class_id: int | None, name: str | None, dtype: Any) -> None:
        if not 0 <= floor <= 1:
            raise ValueError(f"A rate must be from 0 to 1, not {floor}.")
        thresholds = [0.5] if num_thresholds == 1 else [0.0, *counts.inner_thresholds(num_thresholds), 1.0]
        super().__init__(thresholds, None, class_id, name, dtype)
        self.num_thresholds, self._floor = num_thresholds, floor

    def _best(self, wanted: Callable[[Outcomes], Tensor], required: Callable[[Outcomes], Tensor]) -> Tensor:
        totals = self._totals()
        return reduce_max(wanted(totals) * cast(required(totals) >= self._floor, self.dtype))


class SensitivityAtSpecificity(_BestAt):
    def __init__(
        self,
        specificity: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(specificity, num_thresholds, class_id, name, dtype)
        self.specificity = specificity

    def result(self) -> Tensor:
        return self._best(Outcomes.recall, Outcomes.specificity)


class SpecificityAtSensitivity(_BestAt):
    def __init__(
        self,
        sensitivity: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(sensitivity, num_thresholds, class_id, name, dtype)
        self.sensitivity = sensitivity

    def result(self) -> Tensor:
        return self._best(Outcomes.specificity, Outcomes.recall)


class PrecisionAtRecall(_BestAt):
    def __init__(
        self,
        recall: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(recall, num_thresholds, class_id, name, dtype)
        self.recall = recall

    def result(self) -> Tensor:
        return self._best(Outcomes.precision, Outcomes.recall)


class RecallAtPrecision(_BestAt):
    def __init__(
        self,
        precision: float,
        num_thresholds: int = 200,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(precision, num_thresholds, class_id, name, dtype)
        self.precision = precision

    def result(self) -> Tensor:
        return self._best(Outcomes.recall, Outcomes.precision)


class AUC(Metric):
    """`num_labels` matters only with `multi_label`."""

    def __init__(
        self,
        num_thresholds: int = 200,
        curve: str = "ROC",
        summation_method: str = "interpolation",
        name: str | None = None,
        dtype: Any = None,
        thresholds: Sequence[float] | None = None,
        multi_label: bool = False,
        num_labels: int | None = None,
        label_weights: TensorLike = None,
        from_logits: bool = False,
    ) -> None:
        refuse_if_set("AUC", "Use an AUC for each label.", multi_label=multi_label)
        super().__init__(name, dtype)
        self._kind = counts.curve_and_method(curve, summation_method)
        self._inner = counts.inner_thresholds(num_thresholds, thresholds)
        self.curve, self.label_weights, self.from_logits = curve, label_weights, from_logits
        self.num_thresholds = len(self._inner) + 2
        self.counts = self.add_weight("counts", [2, self.num_thresholds + 1], initializer="zeros", dtype=tf.float64)

    def update_state(self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None) -> Any:
        scores = tf.sigmoid(floats(y_pred)) if self.from_logits else floats(y_pred)
        weights = core.weights_like(weights_of(sample_weight), scores)
        if self.label_weights is not None:
            weights *= floats(self.label_weights)
        self.counts.assign_add(core.auc_counts(convert_to_tensor(y_true), scores, weights, self._inner))

    def result(self) -> Tensor:
        return cast(core.auc_from_counts(self.counts.read_value(), *self._kind), self.dtype)


class IoU(Metric):
    def __init__(
        self,
        num_classes: int,
        target_class_ids: Sequence[int],
        name: str | None = None,
        dtype: Any = None,
        ignore_class: int | None = None,
        sparse_y_true: bool = True,
        sparse_y_pred: bool = True,
        axis: int = -1,
    ) -> None:
        super().__init__(name, dtype)
        self.num_classes, self.target_class_ids, self.ignore_class = num_classes, list(target_class_ids), ignore_class
        self.sparse_y_true, self.sparse_y_pred, self.axis = sparse_y_true, sparse_y_pred, axis
        self.total_cm = self.add_weight("total_confusion_matrix", [num_classes, num_classes], initializer="zeros")

    def update_state(self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None) -> Any:
        labels = cast(y_true, tf.int64) if self.sparse_y_true else tf.argmax(y_true, self.axis)
        guesses = floats(y_pred if self.sparse_y_pred else tf.argmax(y_pred, self.axis))
        labels, weights = core.labels_like(labels, guesses), core.weights_like(weights_of(sample_weight), guesses)
        if self.ignore_class is not None:
            counted = tf.not_equal(labels, self.ignore_class)
            labels, guesses, weights = (where(counted, each, 0) for each in (labels, guesses, weights))
        self.total_cm.assign_add(cast(counts.confusion(labels, guesses, self.num_classes, weights), self.dtype))

    def result(self) -> Tensor:
        return counts.mean_iou(self.total_cm.read_value(), self.target_class_ids)


class MeanIoU(IoU):
    def __init__(
        self,
        num_classes: int,
        name: str | None = None,
        dtype: Any = None,
        ignore_class: int | None = None,
        sparse_y_true: bool = True,
        sparse_y_pred: bool = True,
        axis: int = -1,
    ) -> None:
        super().__init__(num_classes, range(num_classes), name, dtype, ignore_class, sparse_y_true, sparse_y_pred, axis)
