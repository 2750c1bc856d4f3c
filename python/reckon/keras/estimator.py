"""tf.keras.estimator."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from reckon import estimator
from reckon._framework import effects, nest
from reckon._framework.graph import name_scope
from reckon._framework.namespace import namespace
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.variables import Variable
from reckon._layers import context, values
from reckon._layers.model import Model, Sequential
from reckon._layers.objective import named_outputs
from reckon._training.optimizer import is_keyed
from reckon.compat.v1 import train
from reckon.estimator import export

__all__ = ["model_to_estimator"]


class _ModelFunction:
    def __init__(self, model: Model, metric_names: Mapping[str, str] | None, export_outputs: Mapping[str, Any]) -> None:
        self._model, self._metric_names, self._export_outputs = model, metric_names, export_outputs
        self._compile_objective, self._optimizer = model._compiled(), model.optimizer
        self._starts = dict(zip(map(id, model.weights), model.get_weights(), strict=True))

    def _build(self, features: Any) -> None:
        """Those layers that have waited for an input. Their variables are made eagerly, to outlast this graph."""
        if not self._model.built:
            context.state().is_sketch = True
            with context.sketching():
                self._model(features)
            context.state().is_sketch = False

    @contextmanager
    def _in_this_graph(self) -> Iterator[list[Variable]]:
        """Makes each weight anew, and has the model's own stand for that meanwhile. Gives those that train."""
        weights, training = self._model.weights, set(map(id, self._model.trainable_weights))
        twins = []
        for weight in weights:
            if is_keyed(weight):
                refuse(f"model_to_estimator with the keyed table {weight.name}", "Make the layers in a model_fn.")
            if id(weight) not in self._starts:
                self._starts[id(weight)] = values.get_value(weight)
            start, name = self._starts[id(weight)], weight.name.removesuffix(":0") + "/"
            twins.append(
                Variable(start, id(weight) in training, name=name, dtype=weight.dtype, constraint=weight.constraint)
            )
        originals = [vars(weight) for weight in weights]
        try:
            for weight, twin in zip(weights, twins, strict=True):
                weight.__dict__ = vars(twin)
            yield [twin for twin in twins if twin.trainable]
        finally:
            for weight, original in zip(weights, originals, strict=True):
                weight.__dict__ = original

    def __call__(self, features: Any, labels: Any, mode: str) -> Any:
        model, weights = self._model, None
        if isinstance(features, Mapping) and set(features) == {"features", "sample_weights"}:
            features, weights = features["features"], features["sample_weights"]
        if isinstance(features, Mapping) and model._keras_network is not None:
            keys = list(model.input) if isinstance(model.input, Mapping) else model.input_names
            if not set(keys) <= set(features):
                raise KeyError(
                    f"The features must have the names of the model's inputs, {keys}. They have {list(features)}."
                )
        self._build(features)
        with self._in_this_graph() as trainable:
            outputs = model(features, training=mode == estimator.ModeKeys.TRAIN)
            predictions = {name.replace("/", "_"): y for name, y in named_outputs(model, outputs).items()}
            if isinstance(model, Sequential) and not any(map(nest.is_nested, (features, outputs))):
                predictions = {model.layers[-1].name: outputs}
            if mode == estimator.ModeKeys.PREDICT:
                return estimator.EstimatorSpec(mode, predictions, export_outputs=self._signatures(predictions))
            objective = self._compile_objective.anew()
            loss, _ = objective.measure(model, outputs, labels, weights, with_metrics=mode == estimator.ModeKeys.EVAL)
            if mode == estimator.ModeKeys.EVAL:
                return estimator.EstimatorSpec(
                    mode, predictions, loss, eval_metric_ops=self._renamed(objective.metrics())
                )
            return estimator.EstimatorSpec(
                mode, predictions, loss, effects.group(self._step(loss, trainable), model.updates)
            )

    def _step(self, loss: Any, variables: list[Variable]) -> Any:
        step = train.get_or_create_global_step()
        if isinstance(self._optimizer, train.Optimizer):
            return self._optimizer.minimize(loss, step, variables)
        optimizer = type(self._optimizer).from_config(self._optimizer.get_config())
        optimizer.iterations = step
        with name_scope("training/"):
            return optimizer.get_updates(loss, variables)

    def _renamed(self, metrics: dict[str, Any]) -> dict[str, Any]:
        if self._metric_names is None:
            return metrics
        if set(self._metric_names) != set(metrics):
            raise KeyError(
                f"metric_names_map must rename just the metrics {list(metrics)}, not {list(self._metric_names)}."
            )
        return {self._metric_names[name]: metric for name, metric in metrics.items()}

    def _signatures(self, predictions: dict[str, Any]) -> dict[str, Any]:
        if not set(self._export_outputs) <= set(predictions):
            raise KeyError(
                f"The model's outputs are {list(predictions)}, and export_outputs has {list(self._export_outputs)}."
            )
        chosen = {name: kind(predictions[name]) for name, kind in self._export_outputs.items()}
        return {"serving_default": export.PredictOutput(predictions), **chosen}


def model_to_estimator(
    keras_model: Model | None = None,
    keras_model_path: str | None = None,
    custom_objects: object = None,
    model_dir: Any = None,
    config: Any = None,
    checkpoint_format: str = "checkpoint",
    metric_names_map: Mapping[str, str] | None = None,
    export_outputs: Mapping[str, Any] | None = None,
) -> Any:
    """An Estimator that starts from the model's present weights, and leaves the model as it is.

    The model itself is called and not made again from a config, so `custom_objects` is not needed. Its checkpoints hold
    the variables by name, in either `checkpoint_format`.
    """
    refuse_if_set(
        "model_to_estimator", "Build the model in code, and give it as keras_model.", keras_model_path=keras_model_path
    )
    if keras_model is None:
        raise ValueError("model_to_estimator needs a keras_model.")
    if keras_model._compile_objective is None:
        raise ValueError(f"{keras_model.name} has no loss and no optimizer. Call its compile() first.")
    if checkpoint_format not in ("checkpoint", "saver"):
        refuse(f"The checkpoint_format {checkpoint_format!r}", 'Use "checkpoint" or "saver".')
    function = _ModelFunction(keras_model, metric_names_map, export_outputs or {})
    return estimator.Estimator(lambda features, labels, mode: function(features, labels, mode), model_dir, config)


namespace(__name__)
