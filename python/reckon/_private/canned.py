"""The private parts of TF 1's ready-made models, which scripts built their own from."""

from typing import Any

from reckon._estimator import heads
from reckon._estimator.contrib_heads import regression_head
from reckon._estimator.head import Head
from reckon._estimator.models_v1 import SUM
from reckon._training.library import optimizer_instance


class PredictionKeys:
    ALL_CLASSES = "all_classes"
    ALL_CLASS_IDS = "all_class_ids"
    CLASSES = "classes"
    CLASS_IDS = "class_ids"
    LOGISTIC = "logistic"
    LOGITS = "logits"
    PREDICTIONS = "predictions"
    PROBABILITIES = "probabilities"


class MetricKeys:
    ACCURACY = "accuracy"
    ACCURACY_BASELINE = "accuracy_baseline"
    AUC = "auc"
    AUC_PR = "auc_precision_recall"
    LABEL_MEAN = "label/mean"
    LOSS = "loss"
    LOSS_MEAN = "average_loss"
    LOSS_REGULARIZATION = "regularization_loss"
    PRECISION = "precision"
    PREDICTION_MEAN = "prediction/mean"
    RECALL = "recall"


def get_optimizer_instance(opt: Any, learning_rate: float | None = None) -> Any:
    if isinstance(opt, str) and not learning_rate:
        raise ValueError(f"The optimizer {opt!r} needs a learning_rate.")
    return optimizer_instance(opt, learning_rate, v1=True)


def get_optimizer_instance_v2(opt: Any, learning_rate: float | None = None) -> Any:
    return optimizer_instance(opt, learning_rate)


def _binary_logistic_head_with_sigmoid_cross_entropy_loss(
    weight_column: Any = None,
    thresholds: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = SUM,
    loss_fn: Any = None,
    name: str | None = None,
) -> Head:
    return heads.BinaryClassHeadV1(weight_column, thresholds, label_vocabulary, loss_reduction, loss_fn, name)


def _multi_class_head_with_softmax_cross_entropy_loss(
    n_classes: int,
    weight_column: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = SUM,
    loss_fn: Any = None,
    name: str | None = None,
) -> Head:
    return heads.MultiClassHead(n_classes, weight_column, label_vocabulary, loss_reduction, loss_fn, name)


def _binary_logistic_or_multi_class_head(
    n_classes: int, weight_column: Any, label_vocabulary: Any, loss_reduction: str
) -> Head:
    return heads.classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=True)


def _regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = SUM,
    loss_fn: Any = None,
    inverse_link_fn: Any = None,
    name: str | None = None,
) -> Head:
    return regression_head(weight_column, label_dimension, loss_reduction, loss_fn, inverse_link_fn, name)


_regression_head_with_mean_squared_error_loss = _regression_head
