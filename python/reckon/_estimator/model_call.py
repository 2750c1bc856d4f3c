"""The functions that the library calls to build the graph of a call, which in turn call the user's."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

import _reckon as core
from reckon._estimator.calling import Function
from reckon._estimator.hook import StepFetches, to_library_hooks
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._framework import graph, nest
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.effects import as_effect
from reckon._framework.fetches import Fetches
from reckon._framework.structure import decode, encode, spec_of
from reckon._framework.tensor import Tensor
from reckon.errors import FailedPreconditionError, NotFoundError, UnusableCheckpointError

if TYPE_CHECKING:
    from reckon._estimator.estimator import Estimator


class Passage:
    """Takes a nest's tensors through the library, which may split them among replicas. Its other leaves stay here."""

    def __init__(self, structure: Any) -> None:
        self._structure, self._leaves = structure, nest.flatten(structure)
        self._places = [
            i for i, leaf in enumerate(self._leaves) if isinstance(leaf, Tensor | SparseTensor | RaggedTensor)
        ]
        tensors = tuple(self._leaves[i] for i in self._places)
        self._spec, self.encoded = spec_of(tensors), encode(tensors)

    def decode(self, encoded: Any) -> Any:
        leaves = list(self._leaves)
        for place, tensor in zip(self._places, decode(self._spec, encoded) if self._places else (), strict=True):
            leaves[place] = tensor
        return nest.pack_sequence_as(self._structure, leaves)


class GraphInput:
    """What a graph's input function or receiver gave."""

    features: Passage
    labels = Passage(None)
    is_for_export = False


def features_and_labels(result: Any) -> tuple[Any, Any]:
    if hasattr(result, "_next_batch"):
        result = result._next_batch()
    if result is None:
        raise ValueError("The input_fn returned None. It must return a Dataset, or features and labels.")
    if callable(result):
        raise TypeError("The input_fn returned a function. Pass that function itself as the input_fn.")
    if not isinstance(result, list | tuple):
        return result, None
    if len(result) != 2:
        raise ValueError(f"An input_fn must give features, or a pair of features and labels, not {len(result)} things.")
    return result[0], result[1]


def _chosen(predictions: Any, keys: Sequence[str] | None) -> Any:
    if not keys:
        return predictions
    keys = [keys] if isinstance(keys, str) else keys
    if not isinstance(predictions, Mapping):
        raise ValueError("predict_keys needs predictions that are a dict, and the model gives one tensor.")
    if not (chosen := {key: value for key, value in predictions.items() if key in keys}):
        raise ValueError(f"None of the predict_keys {keys} is among the predictions, which are {list(predictions)}.")
    return chosen


def metrics_of(result: core.EvaluateResult, dtypes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """As `evaluate` returns them. A number whose dtype is not given is a float32."""
    numbers = {name: (dtypes or {}).get(name, np.float32)(value) for name, value in result.metrics.items()}
    others = {name: tensor.numpy() for name, tensor in result.tensors.items()}
    return {**dict(sorted((numbers | others).items())), "global_step": np.int64(result.global_step)}


@contextmanager
def restoring() -> Iterator[None]:
    """Gives the library's complaints about a checkpoint the types that scripts catch. Those of user code pass."""
    try:
        yield
    except (NotFoundError, FailedPreconditionError) as error:
        frames = sum(1 for _ in traceback.walk_tb(error.__traceback__))
        if frames > 2 or not re.search(
            r"\b(the|no) checkpoint ", error.message, re.IGNORECASE
        ):  # Ours and the caller's.
            raise
        raise UnusableCheckpointError(message=error.message) from None


class ModelCall:
    """Keeps what is needed to give the library's results their Python form."""

    predictions: Fetches

    def __init__(self, estimator: Estimator, predict_keys: Sequence[str] | None = None) -> None:
        self._estimator, self._predict_keys = estimator, predict_keys
        self.metric_dtypes: dict[str, Any] = {}

    def library_estimator(self) -> core.Estimator:
        config, warm_start = self._estimator._config._to_library(), self._estimator._warm_start_settings
        config.model_dir = self._estimator.model_dir
        return core.Estimator(self._build, config, warm_start._to_library() if warm_start else None)

    def reader(self, input_fn: Function, mode: str) -> Callable[[], Any]:
        def read() -> Any:
            features, labels = features_and_labels(self._estimator._call_input_fn(input_fn, mode))
            given = graph.current_data().local(GraphInput)
            given.features, given.labels = Passage(features), Passage(None if mode == ModeKeys.PREDICT else labels)
            return given.features.encoded, given.labels.encoded

        return read

    def _build(self, features: Any, labels: Any, mode: core.Mode) -> core.EstimatorSpec:
        given, estimator = graph.current_data().local(GraphInput), self._estimator
        graph.current_data().seed = estimator._config.tf_random_seed
        spec = estimator._call_model_fn(
            given.features.decode(features), given.labels.decode(labels), mode.name, estimator.config
        )
        built = core.EstimatorSpec()
        built.scaffold = spec.scaffold._to_library()
        fill = {"train": self._for_training, "eval": self._for_evaluation, "infer": self._for_prediction}[mode.name]
        spec = spec if spec.mode == mode.name else EstimatorSpec(mode.name, *spec[1:])
        graph.current_data().local(StepFetches).extend(fill(spec, built))
        return built

    def _for_training(self, spec: EstimatorSpec, built: core.EstimatorSpec) -> list[Any]:
        built.loss, built.train_op = spec.loss, as_effect(spec.train_op)
        built.training_hooks = to_library_hooks(spec.training_hooks)
        built.training_chief_hooks = to_library_hooks(spec.training_chief_hooks)
        return [spec.train_op, spec.loss]

    def _for_evaluation(self, spec: EstimatorSpec, built: core.EstimatorSpec) -> list[Any]:
        from reckon._training.library import to_library_metrics

        metrics = to_library_metrics(spec.eval_metric_ops)
        self.metric_dtypes.update({name: metric.value.dtype.as_numpy_dtype for name, metric in metrics.items()})
        built.loss, built.eval_metric_ops = spec.loss, metrics
        built.evaluation_hooks = to_library_hooks(spec.evaluation_hooks)
        return [metric.update_op for metric in metrics.values()]

    def _for_prediction(self, spec: EstimatorSpec, built: core.EstimatorSpec) -> list[Any]:
        predictions = _chosen(spec.predictions, self._predict_keys)
        self.predictions = Fetches(predictions, graph.get_default_graph())
        built.predictions = tuple(self.predictions.tensors)
        built.prediction_hooks = to_library_hooks(spec.prediction_hooks)
        if graph.current_data().local(GraphInput).is_for_export:
            built.export_outputs = {key: output._to_library() for key, output in spec.export_outputs.items()}
        return [predictions]
