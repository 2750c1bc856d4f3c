"""Keras' metrics that are sums or means."""

from collections.abc import Callable
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._training import loss_functions as losses
from reckon._training.counts import floats, ratio, weights_of
from reckon._training.dense import cast, reduce_mean, reduce_sum, sqrt
from reckon._training.keras_metric import Metric

__all__ = [
    "Accuracy",
    "BinaryAccuracy",
    "BinaryCrossentropy",
    "CategoricalAccuracy",
    "CategoricalCrossentropy",
    "CategoricalHinge",
    "CosineSimilarity",
    "Hinge",
    "KLDivergence",
    "LogCoshError",
    "Mean",
    "MeanAbsoluteError",
    "MeanAbsolutePercentageError",
    "MeanMetricWrapper",
    "MeanRelativeError",
    "MeanSquaredError",
    "MeanSquaredLogarithmicError",
    "MeanTensor",
    "Poisson",
    "RootMeanSquaredError",
    "SparseCategoricalAccuracy",
    "SparseCategoricalCrossentropy",
    "SparseTopKCategoricalAccuracy",
    "SquaredHinge",
    "Sum",
    "TopKCategoricalAccuracy",
    "binary_accuracy",
    "categorical_accuracy",
    "sparse_categorical_accuracy",
    "sparse_top_k_categorical_accuracy",
    "top_k_categorical_accuracy",
]


def accuracy(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    labels, guesses = convert_to_tensor(y_true), convert_to_tensor(y_pred)
    return floats(tf.equal(core.labels_like(labels, guesses), cast(guesses, labels.dtype)))


def _binary_matches(y_true: TensorLike, y_pred: TensorLike, threshold: float = 0.5) -> Tensor:
    return floats(tf.equal(floats(y_true), floats(floats(y_pred) > threshold)))


def binary_accuracy(y_true: TensorLike, y_pred: TensorLike, threshold: float = 0.5) -> Tensor:
    return reduce_mean(_binary_matches(y_true, y_pred, threshold), -1)


def sparse_categorical_accuracy(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    return accuracy(y_true, tf.argmax(y_pred, -1))


def categorical_accuracy(y_true: TensorLike, y_pred: TensorLike) -> Tensor:
    return sparse_categorical_accuracy(tf.argmax(y_true, -1), y_pred)


def sparse_top_k_categorical_accuracy(y_true: TensorLike, y_pred: TensorLike, k: int = 5) -> Tensor:
    scores = floats(y_pred)
    rows = tf.reshape(scores, [-1, tf.shape(scores)[-1]])
    hits = core.in_top_k(tf.reshape(cast(y_true, tf.int64), [-1]), rows, k)
    return tf.reshape(floats(hits), tf.shape(scores)[:-1])


def top_k_categorical_accuracy(y_true: TensorLike, y_pred: TensorLike, k: int = 5) -> Tensor:
    return sparse_top_k_categorical_accuracy(tf.argmax(y_true, -1), y_pred, k)


def _similarity(y_true: TensorLike, y_pred: TensorLike, axis: int = -1) -> Tensor:
    return -losses.cosine_similarity(y_true, y_pred, axis)


class Sum(Metric):
    def __init__(self, name: str | None = "sum", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total = self.add_weight("total", initializer="zeros")

    def update_state(self, values: TensorLike, sample_weight: TensorLike = None) -> Any:
        values = cast(values, self.dtype)
        self.total.assign_add(core.weighted_loss(values, weights_of(sample_weight), core.Reduction.SUM))

    def result(self) -> Tensor:
        return self.total.read_value()


class Mean(Metric):
    def __init__(self, name: str | None = "mean", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total = self.add_weight("total", initializer="zeros")
        self.count = self.add_weight("count", initializer="zeros")

    def update_state(self, values: TensorLike, sample_weight: TensorLike = None) -> Any:
        self._add(values, sample_weight)

    def _add(self, values: TensorLike, sample_weight: TensorLike) -> None:
        values = cast(values, self.dtype)
        if sample_weight is not None and values.ndim == 0:
            values = core.broadcast_like(values, floats(sample_weight))
        weights = core.weights_like(weights_of(sample_weight), values)
        self.total.assign_add(reduce_sum(values * weights))
        self.count.assign_add(reduce_sum(weights))

    def result(self) -> Tensor:
        return ratio(self.total, self.count)


class MeanTensor(Metric):
    """The mean of each element."""

    def __init__(self, name: str | None = "mean_tensor", dtype: Any = None, shape: Any = None) -> None:
        super().__init__(name, dtype)
        if shape is not None:
            self._build(shape)

    def _build(self, shape: Any) -> None:
        self.total, self.count = (self.add_weight(name, shape, initializer="zeros") for name in ("total", "count"))

    def update_state(self, values: TensorLike, sample_weight: TensorLike = None) -> Any:
        values = cast(values, self.dtype)
        if not self._weights:
            self._build(values.shape)
        weights = core.weights_like(weights_of(sample_weight), values)
        self.total.assign_add(values * weights)
        self.count.assign_add(weights)

    def result(self) -> Tensor:
        if not self._weights:
            raise ValueError("This MeanTensor has no value yet. Call update_state first.")
        return ratio(self.total, self.count)


class MeanMetricWrapper(Mean):
    """The mean of `fn(y_true, y_pred, **kwargs)`."""

    def __init__(self, fn: Callable[..., Any], name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(name, dtype)
        self._fn, self._fn_kwargs = fn, kwargs

    def update_state(self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None) -> Any:  # type: ignore[override]
        pair = (
            each if each.dtype is tf.string else cast(each, self.dtype)
            for each in losses.without_spare_axis(y_true, y_pred)
        )
        values = convert_to_tensor(self._fn(*pair, **self._fn_kwargs))
        values = values if values.dtype.is_floating else floats(values)
        self._add(values, losses.masked_weights(sample_weight, values, y_pred)[0])


class RootMeanSquaredError(MeanMetricWrapper):
    def __init__(self, name: str | None = "root_mean_squared_error", dtype: Any = None) -> None:
        super().__init__(core.squared_difference, name, dtype)

    def result(self) -> Tensor:
        return sqrt(super().result())


class MeanRelativeError(MeanMetricWrapper):
    def __init__(self, normalizer: TensorLike, name: str | None = None, dtype: Any = None) -> None:
        def shares(y_true: Tensor, y_pred: Tensor) -> Tensor:
            return ratio(abs(y_true - y_pred), core.labels_like(cast(normalizer, y_pred.dtype), y_pred))

        super().__init__(shares, name, dtype)
        self.normalizer = normalizer


class Accuracy(MeanMetricWrapper):
    def __init__(self, name: str | None = "accuracy", dtype: Any = None) -> None:
        super().__init__(accuracy, name, dtype)


class BinaryAccuracy(MeanMetricWrapper):
    def __init__(self, name: str | None = "binary_accuracy", dtype: Any = None, threshold: float = 0.5) -> None:
        super().__init__(_binary_matches, name, dtype, threshold=threshold)


class CategoricalAccuracy(MeanMetricWrapper):
    def __init__(self, name: str | None = "categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(categorical_accuracy, name, dtype)


class SparseCategoricalAccuracy(MeanMetricWrapper):
    def __init__(self, name: str | None = "sparse_categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(sparse_categorical_accuracy, name, dtype)


class TopKCategoricalAccuracy(MeanMetricWrapper):
    def __init__(self, k: int = 5, name: str | None = "top_k_categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(top_k_categorical_accuracy, name, dtype, k=k)


class SparseTopKCategoricalAccuracy(MeanMetricWrapper):
    def __init__(self, k: int = 5, name: str | None = "sparse_top_k_categorical_accuracy", dtype: Any = None) -> None:
        super().__init__(sparse_top_k_categorical_accuracy, name, dtype, k=k)


class CosineSimilarity(MeanMetricWrapper):
    def __init__(self, name: str | None = "cosine_similarity", dtype: Any = None, axis: int = -1) -> None:
        super().__init__(_similarity, name, dtype, axis=axis)


class MeanSquaredError(MeanMetricWrapper):
    def __init__(self, name: str | None = "mean_squared_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_squared_error, name, dtype)


class MeanAbsoluteError(MeanMetricWrapper):
    def __init__(self, name: str | None = "mean_absolute_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_absolute_error, name, dtype)


class MeanAbsolutePercentageError(MeanMetricWrapper):
    def __init__(self, name: str | None = "mean_absolute_percentage_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_absolute_percentage_error, name, dtype)


class MeanSquaredLogarithmicError(MeanMetricWrapper):
    def __init__(self, name: str | None = "mean_squared_logarithmic_error", dtype: Any = None) -> None:
        super().__init__(losses.mean_squared_logarithmic_error, name, dtype)


class LogCoshError(MeanMetricWrapper):
    def __init__(self, name: str | None = "logcosh", dtype: Any = None) -> None:
        super().__init__(losses.logcosh, name, dtype)


class Poisson(MeanMetricWrapper):
    def __init__(self, name: str | None = "poisson", dtype: Any = None) -> None:
        super().__init__(losses.poisson, name, dtype)


class KLDivergence(MeanMetricWrapper):
    def __init__(self, name: str | None = "kullback_leibler_divergence", dtype: Any = None) -> None:
        super().__init__(losses.kullback_leibler_divergence, name, dtype)


class Hinge(MeanMetricWrapper):
    def __init__(self, name: str | None = "hinge", dtype: Any = None) -> None:
        super().__init__(losses.hinge, name, dtype)


class SquaredHinge(MeanMetricWrapper):
    def __init__(self, name: str | None = "squared_hinge", dtype: Any = None) -> None:
        super().__init__(losses.squared_hinge, name, dtype)


class CategoricalHinge(MeanMetricWrapper):
    def __init__(self, name: str | None = "categorical_hinge", dtype: Any = None) -> None:
        super().__init__(losses.categorical_hinge, name, dtype)


class BinaryCrossentropy(MeanMetricWrapper):
    def __init__(
        self,
        name: str | None = "binary_crossentropy",
        dtype: Any = None,
        from_logits: bool = False,
        label_smoothing: float = 0,
    ) -> None:
        super().__init__(
            losses.binary_crossentropy, name, dtype, from_logits=from_logits, label_smoothing=label_smoothing
        )


class CategoricalCrossentropy(MeanMetricWrapper):
    def __init__(
        self,
        name: str | None = "categorical_crossentropy",
        dtype: Any = None,
        from_logits: bool = False,
        label_smoothing: float = 0,
        axis: int = -1,
    ) -> None:
        super().__init__(
            losses.categorical_crossentropy,
            name,
            dtype,
            from_logits=from_logits,
            label_smoothing=label_smoothing,
            axis=axis,
        )


class SparseCategoricalCrossentropy(MeanMetricWrapper):
    def __init__(
        self,
        name: str | None = "sparse_categorical_crossentropy",
        dtype: Any = None,
        from_logits: bool = False,
        ignore_class: int | None = None,
        axis: int = -1,
    ) -> None:
        super().__init__(
            losses.sparse_categorical_crossentropy,
            name,
            dtype,
            from_logits=from_logits,
            ignore_class=ignore_class,
            axis=axis,
        )
