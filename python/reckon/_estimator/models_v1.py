"""The ready-made models, with the defaults of TensorFlow 1: its optimizers and rates, and a loss that is a sum.

A cluster splits large tables itself, and a checkpoint holds them whole, so a partitioner changes nothing.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from reckon._estimator.calling import PathLike
from reckon._estimator.estimator import Estimator
from reckon._estimator.head import Head
from reckon._estimator.heads import RegressionHead, classifier_head
from reckon._estimator.models import Columns, WarmStart, combined
from reckon._estimator.networks import Baseline, Deep, Linear, listed, ready_made_model_fn
from reckon._estimator.run_config import RunConfig
from reckon.nn import relu

__all__ = [
    "BaselineClassifier",
    "BaselineEstimator",
    "BaselineRegressor",
    "DNNClassifier",
    "DNNEstimator",
    "DNNLinearCombinedClassifier",
    "DNNLinearCombinedEstimator",
    "DNNLinearCombinedRegressor",
    "DNNRegressor",
    "LinearClassifier",
    "LinearEstimator",
    "LinearRegressor",
]

SUM = "weighted_sum"


class LinearClassifier(Estimator):
    def __init__(
        self,
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        partitioner: object = None,
        warm_start_from: WarmStart = None,
        loss_reduction: str = SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=True)
        body = Linear(listed(feature_columns), optimizer, sparse_combiner)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class LinearRegressor(Estimator):
    def __init__(
        self,
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        partitioner: object = None,
        warm_start_from: WarmStart = None,
        loss_reduction: str = SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        body = Linear(listed(feature_columns), optimizer, sparse_combiner)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class LinearEstimator(Estimator):
    def __init__(
        self,
        head: Head,
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        partitioner: object = None,
        sparse_combiner: str = "sum",
        warm_start_from: WarmStart = None,
    ) -> None:
        body = Linear(listed(feature_columns), optimizer, sparse_combiner)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class DNNClassifier(Estimator):
    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = relu,
        dropout: float | None = None,
        input_layer_partitioner: object = None,
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=True)
        body = Deep(listed(hidden_units), listed(feature_columns), optimizer, activation_fn, dropout, batch_norm)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class DNNRegressor(Estimator):
    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = relu,
        dropout: float | None = None,
        input_layer_partitioner: object = None,
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        body = Deep(listed(hidden_units), listed(feature_columns), optimizer, activation_fn, dropout, batch_norm)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class DNNEstimator(Estimator):
    def __init__(
        self,
        head: Head,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = relu,
        dropout: float | None = None,
        input_layer_partitioner: object = None,
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
        batch_norm: bool = False,
    ) -> None:
        body = Deep(listed(hidden_units), listed(feature_columns), optimizer, activation_fn, dropout, batch_norm)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class DNNLinearCombinedClassifier(Estimator):
    def __init__(
        self,
        model_dir: PathLike | None = None,
        linear_feature_columns: Columns | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Columns | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = relu,
        dnn_dropout: float | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        input_layer_partitioner: object = None,
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=True)
        body = combined(
            (linear_feature_columns, linear_optimizer, linear_sparse_combiner),
            (dnn_hidden_units, dnn_feature_columns, dnn_optimizer, dnn_activation_fn, dnn_dropout, batch_norm),
        )
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class DNNLinearCombinedRegressor(Estimator):
    def __init__(
        self,
        model_dir: PathLike | None = None,
        linear_feature_columns: Columns | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Columns | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = relu,
        dnn_dropout: float | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        input_layer_partitioner: object = None,
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
        loss_reduction: str = SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        body = combined(
            (linear_feature_columns, linear_optimizer, linear_sparse_combiner),
            (dnn_hidden_units, dnn_feature_columns, dnn_optimizer, dnn_activation_fn, dnn_dropout, batch_norm),
        )
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, warm_start_from)


class DNNLinearCombinedEstimator(Estimator):
    def __init__(
        self,
        head: Head,
        model_dir: PathLike | None = None,
        linear_feature_columns: Columns | None = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Columns | None = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = relu,
        dnn_dropout: float | None = None,
        input_layer_partitioner: object = None,
        config: RunConfig | None = None,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        body = combined(
            (linear_feature_columns, linear_optimizer, linear_sparse_combiner),
            (dnn_hidden_units, dnn_feature_columns, dnn_optimizer, dnn_activation_fn, dnn_dropout, batch_norm),
        )
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config)


class BaselineClassifier(Estimator):
    def __init__(
        self,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        loss_reduction: str = SUM,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=True)
        body = Baseline(optimizer)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config)


class BaselineRegressor(Estimator):
    def __init__(
        self,
        model_dir: PathLike | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: RunConfig | None = None,
        loss_reduction: str = SUM,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        body = Baseline(optimizer)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config)


class BaselineEstimator(Estimator):
    def __init__(
        self, head: Head, model_dir: PathLike | None = None, optimizer: Any = "Ftrl", config: RunConfig | None = None
    ) -> None:
        body = Baseline(optimizer)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config)
