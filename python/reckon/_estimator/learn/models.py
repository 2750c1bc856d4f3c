"""The older ready-made models. Their loss is a mean, and their variables have the newer models' names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from reckon._columns.contrib import real_valued_column
from reckon._estimator.calling import Function, PathLike
from reckon._estimator.head import Head
from reckon._estimator.heads import MEAN_OF_BATCH, RegressionHead, classifier_head
from reckon._estimator.learn.estimator import Estimator, input_from
from reckon._estimator.networks import (
    DNN_RATE_V1,
    LINEAR_RATE,
    Body,
    Combined,
    Deep,
    Linear,
    listed,
    ready_made_model_fn,
)
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec
from reckon._estimator.wrapped_optimizers import clip_gradients_by_norm
from reckon._framework.refusal import refuse_if_set
from reckon._training.library import optimizer_instance
from reckon.nn import relu

_OLD_METRIC_NAMES = {
    "label/mean": ["labels/actual_label_mean", "accuracy/baseline_label_mean"],
    "prediction/mean": ["labels/prediction_mean"],
    "accuracy": ["accuracy", "accuracy/threshold_0.500000_mean"],
    "precision": ["precision/positive_threshold_0.500000_mean"],
    "recall": ["recall/positive_threshold_0.500000_mean"],
    "auc": ["auc"],
    "auc_precision_recall": ["auc_precision_recall"],
}


class PredictionKey:
    CLASSES, PROBABILITIES, LOGITS, LOGISTIC, SCORES = "classes", "probabilities", "logits", "logistic", "scores"


def infer_real_valued_columns_from_input(x: Any) -> list[Any]:
    arrays = {key: np.asarray(value) for key, value in (x if isinstance(x, Mapping) else {"": x}).items()}
    return [real_valued_column(key, int(np.prod(array.shape[1:]))) for key, array in arrays.items()]


def infer_real_valued_columns_from_input_fn(input_fn: Function) -> list[Any]:
    from reckon._estimator.model_call import features_and_labels
    from reckon._framework.graph import Graph
    from reckon._framework.structure import with_lists_as_tensors

    with Graph().as_default():
        features = with_lists_as_tensors(features_and_labels(input_fn())[0])
    named = features if isinstance(features, Mapping) else {"": features}
    return infer_real_valued_columns_from_input(
        {key: np.empty([0, *x.shape.as_list()[1:]]) for key, x in named.items()}
    )


def _clipped(optimizer: Any, rate: float, clip_norm: float | None) -> Any:
    if not clip_norm:
        return lambda: optimizer_instance(optimizer, rate, v1=True)
    return lambda: clip_gradients_by_norm(optimizer_instance(optimizer, rate, v1=True), clip_norm)


def _linear(
    columns: Iterable[Any] | None, optimizer: Any, clip_norm: float | None, rate: float = LINEAR_RATE
) -> Linear:
    body = Linear(listed(columns))
    body.optimizer = _clipped(optimizer or "Ftrl", body.capped(rate), clip_norm)
    return body


def _deep(
    units: Any,
    columns: Any,
    optimizer: Any,
    activation: Any,
    dropout: float | None,
    clip_norm: float | None,
    rate: float = DNN_RATE_V1,
) -> Deep:
    return Deep(listed(units), listed(columns), _clipped(optimizer or "Adagrad", rate, clip_norm), activation, dropout)


def _combined(linear: tuple[Any, Any], deep: tuple[Any, Any, Any, Any, Any], clip_norm: float | None) -> Combined:
    linear_rate, dnn_rate = Combined.rates
    return Combined(_linear(*linear, clip_norm, linear_rate), _deep(*deep, clip_norm, dnn_rate))


class _ReadyMade(Estimator):
    _default_key: str

    def __init__(
        self,
        head: Head,
        body: Body,
        model_dir: PathLike | None,
        config: RunConfig | None,
        feature_engineering_fn: Function | None,
        **lacking: Any,
    ) -> None:
        refuse_if_set(type(self).__name__, **lacking)
        super().__init__(ready_made_model_fn(head, body, v1=True), model_dir, config, None, feature_engineering_fn)

    def _spec(self, features: Any, labels: Any, mode: str) -> EstimatorSpec:
        return self._in_old_terms(
            super()._spec(features if isinstance(features, Mapping) else {"": features}, labels, mode)
        )

    def _in_old_terms(self, spec: EstimatorSpec) -> EstimatorSpec:
        raise NotImplementedError

    def _one_output(
        self, key: str, x: Any, input_fn: Function | None, batch_size: int | None, as_iterable: bool
    ) -> Any:
        self._fitted()
        batches = (batch[key] for batch in self._batches(input_from(x, None, input_fn, batch_size), [key]))
        return (row for batch in batches for row in batch) if as_iterable else np.concatenate(list(batches))

    def predict(
        self,
        x: Any = None,
        input_fn: Function | None = None,
        batch_size: int | None = None,
        outputs: Sequence[str] | None = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable, iterate_batches)
        return self._one_output(self._default_key, x, input_fn, batch_size, as_iterable)

    def get_variable_value(self, name: str) -> Any:
        """It also takes the older names of a linear model's variables."""
        if name == "linear/bias_weight":
            name = "linear/linear_model/bias_weights"
        elif found := re.fullmatch(r"linear/([^/]*)/weights?", name):
            name = f"linear/linear_model/{found[1]}/weights"
        return super().get_variable_value(
            re.sub(r"^(dnn/\w+)/weights$", r"\1/kernel", name).replace("/biases", "/bias")
        )


class _Classifier(_ReadyMade):
    _default_key = PredictionKey.CLASSES

    def _in_old_terms(self, spec: EstimatorSpec) -> EstimatorSpec:
        kept = {key: value for key, value in spec.predictions.items() if key in ("logits", "logistic", "probabilities")}
        classes = spec.predictions["classes" if self._has_label_keys else "class_ids"][:, 0]
        metrics = spec.eval_metric_ops
        if "logistic" in kept:
            metrics = {old: metrics[new] for new, names in _OLD_METRIC_NAMES.items() if new in metrics for old in names}
        return spec._replace(
            predictions=kept | {"classes": classes},
            eval_metric_ops={name: each for name, each in metrics.items() if name != "average_loss"},
        )

    def _head(self, n_classes: int, weight_column_name: str | None, label_keys: Sequence[str] | None) -> Head:
        self._has_label_keys = label_keys is not None
        return classifier_head(n_classes, weight_column_name, label_keys, MEAN_OF_BATCH, v1=True)

    def predict_classes(
        self, x: Any = None, input_fn: Function | None = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        return self._one_output(PredictionKey.CLASSES, x, input_fn, batch_size, as_iterable)

    def predict_proba(
        self, x: Any = None, input_fn: Function | None = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        return self._one_output(PredictionKey.PROBABILITIES, x, input_fn, batch_size, as_iterable)


class _Regressor(_ReadyMade):
    _default_key = PredictionKey.SCORES

    def _in_old_terms(self, spec: EstimatorSpec) -> EstimatorSpec:
        scores = spec.predictions["predictions"]
        return spec._replace(
            predictions={"scores": scores[:, 0] if scores.shape[-1] == 1 else scores}, eval_metric_ops={}
        )

    def predict_scores(
        self, x: Any = None, input_fn: Function | None = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        return self._one_output(PredictionKey.SCORES, x, input_fn, batch_size, as_iterable)


# A cluster splits large tables itself, so the arguments for slices and joint weights change nothing. A combined model's
# global step always grows by one in a step.


class LinearClassifier(_Classifier):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        _joint_weight: bool = False,
        config: RunConfig | None = None,
        feature_engineering_fn: Function | None = None,
        label_keys: Sequence[str] | None = None,
    ) -> None:
        head = self._head(n_classes, weight_column_name, label_keys)
        body = _linear(feature_columns, optimizer, gradient_clip_norm)
        super().__init__(
            head, body, model_dir, config, feature_engineering_fn, enable_centered_bias=enable_centered_bias
        )


class LinearRegressor(_Regressor):
    def __init__(
        self,
        feature_columns: Iterable[Any],
        model_dir: PathLike | None = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        _joint_weights: bool = False,
        config: RunConfig | None = None,
        feature_engineering_fn: Function | None = None,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column_name)
        body = _linear(feature_columns, optimizer, gradient_clip_norm)
        super().__init__(
            head, body, model_dir, config, feature_engineering_fn, enable_centered_bias=enable_centered_bias
        )


class DNNClassifier(_Classifier):
    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: RunConfig | None = None,
        feature_engineering_fn: Function | None = None,
        embedding_lr_multipliers: object = None,
        input_layer_min_slice_size: int | None = None,
        label_keys: Sequence[str] | None = None,
    ) -> None:
        head = self._head(n_classes, weight_column_name, label_keys)
        body = _deep(hidden_units, feature_columns, optimizer, activation_fn, dropout, gradient_clip_norm)
        super().__init__(
            head,
            body,
            model_dir,
            config,
            feature_engineering_fn,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )


class DNNRegressor(_Regressor):
    def __init__(
        self,
        hidden_units: Iterable[int],
        feature_columns: Iterable[Any],
        model_dir: PathLike | None = None,
        weight_column_name: str | None = None,
        optimizer: Any = None,
        activation_fn: Any = relu,
        dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: RunConfig | None = None,
        feature_engineering_fn: Function | None = None,
        label_dimension: int = 1,
        embedding_lr_multipliers: object = None,
        input_layer_min_slice_size: int | None = None,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column_name)
        body = _deep(hidden_units, feature_columns, optimizer, activation_fn, dropout, gradient_clip_norm)
        super().__init__(
            head,
            body,
            model_dir,
            config,
            feature_engineering_fn,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )


class DNNLinearCombinedClassifier(_Classifier):
    def __init__(
        self,
        model_dir: PathLike | None = None,
        n_classes: int = 2,
        weight_column_name: str | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        config: RunConfig | None = None,
        feature_engineering_fn: Function | None = None,
        embedding_lr_multipliers: object = None,
        input_layer_min_slice_size: int | None = None,
        label_keys: Sequence[str] | None = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        head = self._head(n_classes, weight_column_name, label_keys)
        body = _combined(
            (linear_feature_columns, linear_optimizer),
            (dnn_hidden_units, dnn_feature_columns, dnn_optimizer, dnn_activation_fn, dnn_dropout),
            gradient_clip_norm,
        )
        super().__init__(
            head,
            body,
            model_dir,
            config,
            feature_engineering_fn,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )


class DNNLinearCombinedRegressor(_Regressor):
    def __init__(
        self,
        model_dir: PathLike | None = None,
        weight_column_name: str | None = None,
        linear_feature_columns: Iterable[Any] | None = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Iterable[Any] | None = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Iterable[int] | None = None,
        dnn_activation_fn: Any = relu,
        dnn_dropout: float | None = None,
        gradient_clip_norm: float | None = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        config: RunConfig | None = None,
        feature_engineering_fn: Function | None = None,
        embedding_lr_multipliers: object = None,
        input_layer_min_slice_size: int | None = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        head = RegressionHead(label_dimension, weight_column_name)
        body = _combined(
            (linear_feature_columns, linear_optimizer),
            (dnn_hidden_units, dnn_feature_columns, dnn_optimizer, dnn_activation_fn, dnn_dropout),
            gradient_clip_norm,
        )
        super().__init__(
            head,
            body,
            model_dir,
            config,
            feature_engineering_fn,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )
