"""The loss, predictions and metrics of each head. The twins of cases/head.cc."""

from typing import Any

import tensorflow as tf

from twins import Twin, family

NAMES = ["a", "b", "c"]


def absolute_error(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    return tf.abs(labels - logits)


HEADS = {
    "binary": tf.estimator.BinaryClassHead("w", thresholds=[0.3, 0.75]),
    "binary_named": tf.estimator.BinaryClassHead(label_vocabulary=["n", "y"], loss_reduction="sum", name="h"),
    "binary_loss_fn": tf.estimator.BinaryClassHead(loss_fn=absolute_error),
    "multi_class": tf.estimator.MultiClassHead(3, "w"),
    "multi_class_sequence": tf.estimator.MultiClassHead(3, "w", NAMES),
    "multi_label": tf.estimator.MultiLabelHead(3, "w", thresholds=[0.4], classes_for_class_based_metrics=[0, 2]),
    "multi_label_ragged": tf.estimator.MultiLabelHead(3, label_vocabulary=NAMES, classes_for_class_based_metrics=["b"]),
    "regression": tf.estimator.RegressionHead(2, "w"),
    "regression_linked": tf.estimator.RegressionHead(2, loss_fn=absolute_error, inverse_link_fn=tf.nn.softplus),
    "poisson": tf.estimator.PoissonRegressionHead(2, "w"),
    "poisson_partial": tf.estimator.PoissonRegressionHead(2, compute_full_loss=False),
    "logistic": tf.estimator.LogisticRegressionHead("w"),
    "multi_head": tf.estimator.MultiHead(
        [tf.estimator.MultiClassHead(3, "w", name="kind"), tf.estimator.RegressionHead(2, name="amount")], [1, 0.5]
    ),
}


def labels_of(name: str, parts: tuple[tf.Tensor, ...]) -> Any:
    if name == "multi_head":
        return dict(zip(["amount", "kind"], parts, strict=True))
    return tf.RaggedTensor.from_row_splits(*parts).to_sparse() if name.endswith("ragged") else parts[0]


def twins_of(name: str) -> dict[str, Twin]:
    head = HEADS[name]

    def loss_and_predictions(logits: tf.Tensor, weights: tf.Tensor, *labels: tf.Tensor) -> Any:
        predictions = {
            "/".join(key) if isinstance(key, tuple) else key: value for key, value in head.predictions(logits).items()
        }
        return head.loss(labels_of(name, labels), logits, {"w": weights}), predictions

    def metrics(logits: tf.Tensor, weights: tf.Tensor, *labels: tf.Tensor) -> Any:
        penalties = [tf.constant(0.25), tf.constant(0.5)]
        updated = head.update_metrics(
            head.metrics(penalties), {"w": weights}, logits, labels_of(name, labels), penalties
        )
        return {key: metric.result() for key, metric in updated.items()}

    return {name: loss_and_predictions, f"{name}_metrics": metrics}


TestHead = family("head", {case: twin for name in HEADS for case, twin in twins_of(name).items()})
