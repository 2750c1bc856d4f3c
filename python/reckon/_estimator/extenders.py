"""Estimators and model functions made from others."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import _reckon as core
from reckon._estimator.calling import Function, call_by_names, expect_parameters_among, parameters_of
from reckon._estimator.estimator import Estimator
from reckon._estimator.model_call import Passage
from reckon._estimator.outputs import PredictOutput
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys, checked_metrics
from reckon._framework.composites import SparseTensor
from reckon._framework.tensor import convert_to_tensor


def _with_model(estimator: Estimator, model_fn: Function) -> Estimator:
    extended = Estimator(model_fn, config=estimator.config, warm_start_from=estimator._warm_start_settings)
    extended._call_input_fn = estimator._call_input_fn  # type: ignore[method-assign]
    return extended


def add_metrics(estimator: Estimator, metric_fn: Function) -> Estimator:
    """Those of `metric_fn` replace any of the same name."""
    expect_parameters_among(metric_fn, "metric_fn", "features", "labels", "predictions", "config")

    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> Any:
        spec = estimator.model_fn(features, labels, mode, config)
        if mode != ModeKeys.EVAL:
            return spec
        added = call_by_names(metric_fn, features=features, labels=labels, predictions=spec.predictions, config=config)
        return spec._replace(eval_metric_ops=spec.eval_metric_ops | checked_metrics(added))

    return _with_model(estimator, model_fn)


def forward_features(
    estimator: Estimator,
    keys: str | Iterable[str] | None = None,
    sparse_default_values: Mapping[str, Any] | None = None,
) -> Estimator:
    """Copies features, by default all, into the predictions and into the exports that give those."""

    def dense(features: Any, key: str) -> Any:
        from reckon import sparse

        if key not in features:
            raise ValueError(f"There is no feature {key!r} to forward. There are {list(features)}.")
        if not isinstance(features[key], SparseTensor):
            return convert_to_tensor(features[key])
        if key not in (sparse_default_values or {}):
            raise ValueError(f"The feature {key!r} is sparse. Give it an entry in sparse_default_values.")
        return sparse.to_dense(features[key], (sparse_default_values or {})[key])

    def model_fn(features: Any, labels: Any, mode: str, config: RunConfig) -> Any:
        spec = estimator.model_fn(dict(features), labels, mode, config)
        if mode != ModeKeys.PREDICT:
            return spec
        if not isinstance(spec.predictions, Mapping):
            raise ValueError("Features can only be forwarded into predictions that are a dict.")
        forwarded = {key: dense(features, key) for key in ([keys] if isinstance(keys, str) else keys or features)}
        if taken := sorted(forwarded.keys() & spec.predictions.keys()):
            raise ValueError(f"The feature {taken[0]!r} cannot be forwarded: a prediction has that key.")
        outputs = {
            name: PredictOutput(output.outputs | forwarded) if isinstance(output, PredictOutput) else output
            for name, output in spec.export_outputs.items()
        }
        return spec._replace(predictions={**spec.predictions, **forwarded}, export_outputs=outputs)

    return _with_model(estimator, model_fn)


def replicate_model_fn(
    model_fn: Function, loss_reduction: str | None = None, devices: Sequence[str] | None = None
) -> Function:
    """Splits each batch among devices. The loss shows whether it is a sum or a mean, whatever `loss_reduction` is."""
    from reckon._estimator.strategies import device_names

    parameters_of(model_fn)

    def replicated(features: Any, labels: Any, mode: str, params: Any = None, config: Any = None) -> Any:
        inputs = Passage(features), Passage(labels)
        built: list[tuple[EstimatorSpec, Passage]] = []

        def build(own_features: Any, own_labels: Any, _: core.Mode) -> core.EstimatorSpec:
            share = {"features": inputs[0].decode(own_features), "labels": inputs[1].decode(own_labels)}
            spec = call_by_names(model_fn, **share, mode=mode, params=params, config=config)
            built.append((spec, Passage(spec.predictions)))
            meeting = core.EstimatorSpec()
            meeting.loss, meeting.predictions = spec.loss, built[0][1].encoded
            return meeting

        met = core.call_replicated(build, device_names(devices), inputs[0].encoded, inputs[1].encoded, core.Mode[mode])
        ((spec, predictions),) = built
        return spec._replace(loss=met.loss, predictions=predictions.decode(met.predictions))

    return replicated
