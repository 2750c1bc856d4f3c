"""The usual heads."""

from collections.abc import Callable, Sequence
from typing import Any

import _reckon as core
from reckon._estimator.calling import Function, call_by_names, expect_parameters_among
from reckon._estimator.head import Head, LibraryHead
from reckon._framework.tensor import convert_to_tensor
from reckon._training.library import to_library_reduction

MEAN_OF_BATCH = "sum_over_batch_size"


def library_weights(weight_column: Any) -> Any:
    from reckon._columns.library import to_library_columns

    return weight_column if isinstance(weight_column, str | None) else to_library_columns([weight_column])[0]


def _reduction(value: str) -> core.Reduction:
    if value == "none":
        raise ValueError("A head needs one number as its loss, so loss_reduction cannot be NONE.")
    return to_library_reduction(value)


def _loss_fn(loss_fn: Function | None, features: Any) -> Any:
    if loss_fn is None:
        return None
    expect_parameters_among(loss_fn, "loss_fn", "labels", "logits", "features")
    return lambda labels, logits: convert_to_tensor(
        call_by_names(loss_fn, labels=labels, logits=logits, features=features)
    )


def _names(vocabulary: Sequence[str | bytes] | None) -> list[str]:
    if not isinstance(vocabulary, list | tuple | None):
        raise ValueError(f"label_vocabulary must be a list or a tuple, not a {type(vocabulary).__name__}.")
    return [name.decode() if isinstance(name, bytes) else str(name) for name in vocabulary or ()]


def _numbers(values: Sequence[float] | None) -> list[float]:
    return [] if values is None else [float(value) for value in values]


class BinaryClassHead(LibraryHead):
    _by_trapezoids = False

    def __init__(
        self,
        weight_column: Any = None,
        thresholds: Sequence[float] | None = None,
        label_vocabulary: Sequence[str] | None = None,
        loss_reduction: str = MEAN_OF_BATCH,
        loss_fn: Function | None = None,
        name: str | None = None,
    ) -> None:
        def make(features: Any, mode: str | None) -> core.Head:
            labelling = _numbers(thresholds), _names(label_vocabulary)
            loss = _reduction(loss_reduction), _loss_fn(loss_fn, features)
            return core.binary_class_head(
                library_weights(weight_column), *labelling, *loss, name or "", self._by_trapezoids
            )

        super().__init__(make, weight_column, loss_reduction)


class BinaryClassHeadV1(BinaryClassHead):
    """TensorFlow 1 measures the area under a curve by trapezoids."""

    _by_trapezoids = True


class MultiClassHead(LibraryHead):
    def __init__(
        self,
        n_classes: int,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        loss_reduction: str = MEAN_OF_BATCH,
        loss_fn: Function | None = None,
        name: str | None = None,
    ) -> None:
        def make(features: Any, mode: str | None) -> core.Head:
            loss = _reduction(loss_reduction), _loss_fn(loss_fn, features)
            return core.multi_class_head(
                int(n_classes), library_weights(weight_column), _names(label_vocabulary), *loss, name or ""
            )

        super().__init__(make, weight_column, loss_reduction)


class MultiLabelHead(LibraryHead):
    def __init__(
        self,
        n_classes: int,
        weight_column: Any = None,
        thresholds: Sequence[float] | None = None,
        label_vocabulary: Sequence[str] | None = None,
        loss_reduction: str = MEAN_OF_BATCH,
        loss_fn: Function | None = None,
        classes_for_class_based_metrics: Sequence[int | str] | None = None,
        name: str | None = None,
    ) -> None:
        watched = list(classes_for_class_based_metrics or ())

        def make(features: Any, mode: str | None) -> core.Head:
            labelling = _numbers(thresholds), _names(label_vocabulary)
            loss = _reduction(loss_reduction), _loss_fn(loss_fn, features)
            return core.multi_label_head(
                int(n_classes), library_weights(weight_column), *labelling, *loss, watched, name or ""
            )

        super().__init__(make, weight_column, loss_reduction)


class RegressionHead(LibraryHead):
    def __init__(
        self,
        label_dimension: int = 1,
        weight_column: Any = None,
        loss_reduction: str = MEAN_OF_BATCH,
        loss_fn: Function | None = None,
        inverse_link_fn: Callable[[Any], Any] | None = None,
        name: str | None = None,
    ) -> None:
        link: Any = inverse_link_fn

        def make(features: Any, mode: str | None) -> core.Head:
            loss = _reduction(loss_reduction), _loss_fn(loss_fn, features)
            return core.regression_head(int(label_dimension), library_weights(weight_column), *loss, link, name or "")

        super().__init__(make, weight_column, loss_reduction)


class PoissonRegressionHead(LibraryHead):
    def __init__(
        self,
        label_dimension: int = 1,
        weight_column: Any = None,
        loss_reduction: str = MEAN_OF_BATCH,
        compute_full_loss: bool = True,
        name: str | None = None,
    ) -> None:
        weights, reduction = library_weights(weight_column), _reduction(loss_reduction)
        head = core.poisson_regression_head(
            int(label_dimension), weights, reduction, bool(compute_full_loss), name or ""
        )
        super().__init__(lambda features, mode: head, weight_column, loss_reduction)


class LogisticRegressionHead(LibraryHead):
    def __init__(self, weight_column: Any = None, loss_reduction: str = MEAN_OF_BATCH, name: str | None = None) -> None:
        head = core.logistic_regression_head(library_weights(weight_column), _reduction(loss_reduction), name or "")
        super().__init__(lambda features, mode: head, weight_column, loss_reduction)


class MultiHead(LibraryHead):
    """The keys of its predictions are pairs of a head's name and that head's key."""

    _summarizes_losses = True

    def __init__(self, heads: Sequence[Head], head_weights: Sequence[float] | None = None) -> None:
        self._heads = parts = list(heads)

        def make(features: Any, mode: str | None) -> core.Head:
            return core.multi_head([head._to_library(features, mode) for head in parts], _numbers(head_weights))

        super().__init__(make, None, getattr(parts[0], "loss_reduction", None) if parts else None)

    def _weights_in(self, features: Any) -> dict[str, Any]:
        return {key: value for head in self._heads for key, value in head._weights_in(features).items()}

    def _decode_predictions(self, predictions: Any) -> Any:
        return {
            (head.name, key.removeprefix(f"{head.name}/")): value
            for head in self._heads
            for key, value in predictions.items()
            if key == head.name or key.startswith(f"{head.name}/")
        }


def classifier_head(
    n_classes: int, weight_column: Any, label_vocabulary: Any, loss_reduction: str, *, v1: bool
) -> Head:
    if n_classes != 2:
        return MultiClassHead(n_classes, weight_column, label_vocabulary, loss_reduction)
    return (BinaryClassHeadV1 if v1 else BinaryClassHead)(weight_column, None, label_vocabulary, loss_reduction)
