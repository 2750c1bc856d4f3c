"""The older Estimator, which also takes arrays, on top of the newer one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from reckon._estimator import estimator
from reckon._estimator.calling import Function, PathLike, parameters_of
from reckon._estimator.hook import CheckpointSaverListener
from reckon._estimator.hooks import FeedFnHook
from reckon._estimator.inputs import numpy_input_fn
from reckon._estimator.model_call import features_and_labels
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework import nest
from reckon._framework.arguments import get_static_value
from reckon._framework.refusal import refuse_if_set
from reckon._framework.structure import with_lists_as_tensors


class LearnModeKeys:
    TRAIN, EVAL, INFER = ModeKeys.TRAIN, ModeKeys.EVAL, ModeKeys.PREDICT


class NotFittedError(ValueError, AttributeError):
    """The model has no checkpoint."""


class ModelFnOps(NamedTuple):
    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Any = None
    eval_metric_ops: Any = None
    output_alternatives: Any = None
    training_chief_hooks: Any = None
    training_hooks: Any = None
    scaffold: Any = None

    def estimator_spec(self, default_serving_output_alternative_key: str | None = None) -> EstimatorSpec:
        refuse_if_set("ModelFnOps", "An export gives the predictions.", output_alternatives=self.output_alternatives)
        fields = self._asdict()
        del fields["output_alternatives"]
        return EstimatorSpec(**fields)


class MetricSpec:
    """Says which predictions, labels and weights a metric is for."""

    def __init__(
        self, metric_fn: Function, prediction_key: Any = None, label_key: Any = None, weight_key: Any = None
    ) -> None:
        self.metric_fn, self.prediction_key, self.label_key, self.weight_key = (
            metric_fn,
            prediction_key,
            label_key,
            weight_key,
        )

    def create_metric_ops(self, inputs: Any, labels: Any, predictions: Any) -> Any:
        predictions, labels = (
            _part(predictions, self.prediction_key, "prediction_key"),
            _part(labels, self.label_key, "label_key"),
        )
        weights = {} if self.weight_key is None else {"weights": inputs[self.weight_key]}
        takes_labels_first = next(iter(parameters_of(self.metric_fn)), "") in ("labels", "label", "targets", "target")
        return self.metric_fn(*((labels, predictions) if takes_labels_first else (predictions, labels)), **weights)


def _part(tensors: Any, key: Any, argument: str) -> Any:
    if key is None and not isinstance(tensors, Mapping):
        return tensors
    if not isinstance(tensors, Mapping) or not (key in tensors or (key is None and len(tensors) == 1)):
        known = f"one of {list(tensors)}" if isinstance(tensors, Mapping) else "None, as there is just one tensor"
        raise ValueError(f"A MetricSpec's {argument} is {key!r}; it must be {known}.")
    return next(iter(tensors.values())) if key is None else tensors[key]


def _arrays(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: np.asarray(value) for key, value in data.items()}
    return None if data is None else np.asarray(data)


def input_from(x: Any, y: Any, input_fn: Function | None, batch_size: int | None, *, trains: bool = False) -> Function:
    """Without a `batch_size`, each batch is all of the arrays."""
    if (x is None) == (input_fn is None) or (input_fn is not None and (y is not None or batch_size is not None)):
        raise ValueError("Give either an input_fn, or x with y and a batch_size as needed.")
    if input_fn is not None:
        return input_fn
    features = _arrays(x)
    rows = len(nest.flatten(features)[0])
    return numpy_input_fn(features, _arrays(y), min(batch_size or rows, rows), None if trains else 1, shuffle=trains)


def joined(parts: Sequence[Any], join: Function) -> Any:
    return nest.map_structure(lambda *leaves: join(leaves), *parts) if parts else np.array([])


class Estimator:
    """`model_fn` takes features and labels under any names, and returns ModelFnOps or (predictions, loss, train_op)."""

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        params: Any = None,
        feature_engineering_fn: Function | None = None,
    ) -> None:
        if params is not None and "params" not in parameters_of(model_fn):
            raise ValueError("The Estimator has params, and its model_fn has no parameter named `params`. Add one.")
        self._model_fn, self.params, self._feature_engineering_fn = model_fn, params, feature_engineering_fn
        self.config = estimator.Estimator(lambda features: None, model_dir, config).config
        self.model_dir: str = self.config.model_dir

    def _newer(self, metrics: Mapping[Any, Any] | None = None) -> estimator.Estimator:
        def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
            features, labels = with_lists_as_tensors(features), with_lists_as_tensors(labels)
            if self._feature_engineering_fn is not None:
                features, labels = self._feature_engineering_fn(features, labels)
            spec = self._spec(features, labels, mode)
            added = {}
            for key, metric in (metrics or {}).items() if mode == ModeKeys.EVAL else ():
                name, prediction_key = key if isinstance(key, tuple) else (key, None)
                how = metric if isinstance(metric, MetricSpec) else MetricSpec(metric, prediction_key)
                added[name] = how.create_metric_ops(features, labels, spec.predictions)
            return spec._replace(eval_metric_ops=spec.eval_metric_ops | added)

        return estimator.Estimator(model_fn, config=self.config)

    def _spec(self, features: Any, labels: Any, mode: str) -> EstimatorSpec:
        offered = {
            "mode": mode,
            "params": estimator.copy_of_params(self.params),
            "config": self.config,
            "model_dir": self.model_dir,
        }
        wanted = {name: offered[name] for name in parameters_of(self._model_fn) if name in offered}
        result = self._model_fn(features, labels, **wanted)
        if isinstance(result, EstimatorSpec):
            return result
        if not isinstance(result, ModelFnOps) and not (isinstance(result, tuple | list) and len(result) == 3):
            raise ValueError(
                f"The model_fn must return ModelFnOps or (predictions, loss, train_op), not {result!r:.100}."
            )
        return (result if isinstance(result, ModelFnOps) else ModelFnOps(mode, *result)).estimator_spec()

    def _fitted(self, metrics: Mapping[Any, Any] | None = None) -> estimator.Estimator:
        newer = self._newer(metrics)
        if newer.latest_checkpoint() is None:
            raise NotFittedError(f"There is no trained model in {self.model_dir}. Call fit first.")
        return newer

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Function | None = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Iterable[Any] | None = None,
        max_steps: int | None = None,
    ) -> Self:
        hooks, listeners = split_monitors(monitors, self)
        self._newer().train(input_from(x, y, input_fn, batch_size, trains=True), hooks, steps, max_steps, listeners)
        return self

    def partial_fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Function | None = None,
        steps: int = 1,
        batch_size: int | None = None,
        monitors: Iterable[Any] | None = None,
    ) -> Self:
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Function | None = None,
        feed_fn: Any = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: Mapping[Any, Any] | None = None,
        name: str | None = None,
        checkpoint_path: PathLike | None = None,
        hooks: estimator.Hooks = None,
        log_progress: bool = True,
    ) -> dict[str, Any]:
        newer = self._newer(metrics) if checkpoint_path else self._fitted(metrics)
        every_hook = [*(hooks or ()), *([FeedFnHook(feed_fn)] if feed_fn else ())]
        return newer.evaluate(input_from(x, y, input_fn, batch_size), steps, every_hook, checkpoint_path, name)

    def _batches(self, input_fn: Function, outputs: Sequence[str] | None) -> Iterator[Any]:
        """Input that is a constant gives one batch, and not the same for ever."""
        is_constant = False

        def watched_input_fn() -> Any:
            nonlocal is_constant
            features = with_lists_as_tensors(features_and_labels(input_fn())[0])
            is_constant = all(
                get_static_value(each) is not None for each in nest.flatten(features, expand_composites=True)
            )
            return features, None

        batches = self._fitted().predict(watched_input_fn, outputs, yield_single_examples=False)
        yield from islice(batches, 1)
        yield from () if is_constant else batches

    def predict(
        self,
        x: Any = None,
        input_fn: Function | None = None,
        batch_size: int | None = None,
        outputs: Sequence[str] | None = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        self._fitted()
        batches = self._batches(input_from(x, None, input_fn, batch_size), outputs)
        if not as_iterable:
            return joined(list(batches), np.concatenate)
        return batches if iterate_batches else (row for batch in batches for row in estimator.rows_of(batch))

    def export_savedmodel(
        self,
        export_dir_base: PathLike,
        serving_input_fn: Function,
        default_output_alternative_key: str | None = None,
        assets_extra: estimator.Files = None,
        as_text: bool = False,
        checkpoint_path: PathLike | None = None,
        strip_default_attrs: bool = False,  # It changes only the size of the file.
    ) -> bytes:
        refuse_if_set("export_savedmodel", default_output_alternative_key=default_output_alternative_key)
        return self._newer().export_saved_model(
            export_dir_base, serving_input_fn, assets_extra, as_text, checkpoint_path
        )

    def get_variable_names(self) -> list[str]:
        return self._fitted().get_variable_names()

    def get_variable_value(self, name: str) -> Any:
        return self._fitted().get_variable_value(name)


def split_monitors(monitors: Iterable[Any] | None, watched: Any) -> tuple[list[Any], list[Any]]:
    """Into hooks and listeners."""
    given = list(monitors or ())
    for monitor in given:
        if hasattr(monitor, "set_estimator"):
            monitor.set_estimator(watched)
    listeners = [each for each in given if isinstance(each, CheckpointSaverListener)]
    return [each for each in given if each not in listeners], listeners


class SKCompat:
    """Gives an estimator the methods that scikit-learn's have."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Any = None,
    ) -> Self:
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        metrics: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        return self._estimator.evaluate(x, y, batch_size=batch_size, steps=steps, metrics=metrics, name=name)

    def predict(self, x: Any, batch_size: int = 128, outputs: Sequence[str] | None = None) -> Any:
        return Estimator.predict(self._estimator, x, None, batch_size, outputs, as_iterable=False)
