"""DeepFM and DCN-v2, which TensorFlow lacks. Their arguments are a DNN's, and a few of their own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import _reckon as core
from reckon._columns.library import features_for_columns
from reckon._estimator.calling import PathLike
from reckon._estimator.estimator import Estimator
from reckon._estimator.head import Head
from reckon._estimator.heads import MEAN_OF_BATCH, RegressionHead, classifier_head
from reckon._estimator.models import Columns, WarmStart
from reckon._estimator.networks import Deep, listed, ready_made_model_fn
from reckon._estimator.run_config import RunConfig
from reckon._framework.arguments import static_int
from reckon._training.keras_optimizers import Adagrad, Ftrl
from reckon.nn import relu


def _tuned(optimizer: Any) -> Any:
    """The two that accumulate gradients get the settings that suit these models, if they are only named."""
    kind = {"Adagrad": Adagrad, "Ftrl": Ftrl}.get(optimizer) if isinstance(optimizer, str) else None
    rate, accumulator = core.recommender_adagrad_options()
    return kind(learning_rate=rate, initial_accumulator_value=accumulator) if kind else optimizer


def _optional_int(value: Any, what: str) -> int | None:
    return None if value is None else static_int(value, what)


@dataclass
class _Recommender:
    deep: Deep
    embedding_dimension: int | None
    standardize: bool
    crossing: tuple[int, int | None, bool] | None = None  # Of a DCN.

    def build(self, features: Any, mode: core.Mode, units: int, *, v1: bool) -> core.Network:
        options, features = self.deep.options(None, v1=v1), features_for_columns(features)
        arguments = features, mode, units, options, self.embedding_dimension, bool(self.standardize)
        return core.build_dcn(*arguments, *self.crossing) if self.crossing else core.build_deep_fm(*arguments)


class DeepFMEstimator(Estimator):
    def __init__(
        self,
        head: Head,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        *,
        optimizer: Any = "Adagrad",
        activation_fn: Any = relu,
        dropout: float | None = None,
        batch_norm: bool = False,
        embedding_dimension: int | None = None,
        standardize: bool = True,
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
    ) -> None:
        deep = Deep(
            listed(hidden_units), listed(feature_columns), _tuned(optimizer), activation_fn, dropout, batch_norm
        )
        body = _Recommender(deep, _optional_int(embedding_dimension, "embedding_dimension"), standardize)
        super().__init__(ready_made_model_fn(head, body, v1=False), model_dir, config, None, warm_start_from)


class DCNEstimator(Estimator):
    def __init__(
        self,
        head: Head,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        *,
        optimizer: Any = "Adagrad",
        activation_fn: Any = relu,
        dropout: float | None = None,
        batch_norm: bool = False,
        embedding_dimension: int | None = None,
        standardize: bool = True,
        cross_layers: int = 2,
        projection_dim: int | None = None,
        structure: str = "parallel",
        config: RunConfig | None = None,
        warm_start_from: WarmStart = None,
    ) -> None:
        if structure not in ("parallel", "stacked"):
            raise ValueError(f'structure is {structure!r}; it must be "parallel" or "stacked".')
        deep = Deep(
            listed(hidden_units), listed(feature_columns), _tuned(optimizer), activation_fn, dropout, batch_norm
        )
        rank = _optional_int(projection_dim, "projection_dim")
        crossing = static_int(cross_layers, "cross_layers"), rank, structure == "stacked"
        body = _Recommender(deep, _optional_int(embedding_dimension, "embedding_dimension"), standardize, crossing)
        super().__init__(ready_made_model_fn(head, body, v1=False), model_dir, config, None, warm_start_from)


class DeepFMClassifier(DeepFMEstimator):
    """`options` are the keywords of DeepFMEstimator."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        *,
        loss_reduction: str = MEAN_OF_BATCH,
        **options: Any,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=False)
        super().__init__(head, hidden_units, feature_columns, model_dir, **options)


class DeepFMRegressor(DeepFMEstimator):
    """`options` are the keywords of DeepFMEstimator."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        *,
        loss_reduction: str = MEAN_OF_BATCH,
        **options: Any,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        super().__init__(head, hidden_units, feature_columns, model_dir, **options)


class DCNClassifier(DCNEstimator):
    """`options` are the keywords of DCNEstimator."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Sequence[str] | None = None,
        *,
        loss_reduction: str = MEAN_OF_BATCH,
        **options: Any,
    ) -> None:
        head = classifier_head(n_classes, weight_column, label_vocabulary, loss_reduction, v1=False)
        super().__init__(head, hidden_units, feature_columns, model_dir, **options)


class DCNRegressor(DCNEstimator):
    """`options` are the keywords of DCNEstimator."""

    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Columns,
        model_dir: PathLike | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        *,
        loss_reduction: str = MEAN_OF_BATCH,
        **options: Any,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column, loss_reduction)
        super().__init__(head, hidden_units, feature_columns, model_dir, **options)
