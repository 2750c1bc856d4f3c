"""Training with pauses for evaluation, in one process or as any task of a cluster."""

import os
from collections import namedtuple
from collections.abc import Iterable
from typing import Any, Self

import _reckon as core
from reckon._estimator.calling import Function, parameters_of, whole
from reckon._estimator.estimator import Estimator, Hooks
from reckon._estimator.exporters import Exporter, LibraryExporter
from reckon._estimator.hook import CheckpointSaverListener, checked_hooks, to_library_hooks, to_library_listeners
from reckon._estimator.model_call import ModelCall, metrics_of, restoring
from reckon._estimator.spec import ModeKeys


def _expect_positive(name: str, value: float | None) -> None:
    if value is not None and value <= 0:
        raise ValueError(f"{name} is {value}; it must be positive, or None for no limit.")


class TrainSpec(namedtuple("TrainSpec", "input_fn max_steps hooks saving_listeners")):
    __slots__ = ()

    def __new__(
        cls,
        input_fn: Function,
        max_steps: int | None = None,
        hooks: Hooks = None,
        saving_listeners: Iterable[CheckpointSaverListener] | None = None,
    ) -> Self:
        parameters_of(input_fn)
        _expect_positive("max_steps", max_steps)
        return super().__new__(cls, input_fn, max_steps, checked_hooks(hooks), tuple(saving_listeners or ()))


class EvalSpec(namedtuple("EvalSpec", "input_fn steps name hooks exporters start_delay_secs throttle_secs")):
    """As in TensorFlow, `start_delay_secs` holds only in a cluster."""

    __slots__ = ()

    def __new__(
        cls,
        input_fn: Function,
        steps: int | None = 100,
        name: str | None = None,
        hooks: Hooks = None,
        exporters: Exporter | Iterable[Exporter] | None = None,
        start_delay_secs: float = 120,
        throttle_secs: float = 600,
    ) -> Self:
        parameters_of(input_fn)
        _expect_positive("steps", steps)
        if min(start_delay_secs, throttle_secs) < 0:
            raise ValueError(
                f"start_delay_secs is {start_delay_secs} and throttle_secs {throttle_secs}; neither can be negative."
            )
        listed = (exporters,) if isinstance(exporters, Exporter) else tuple(exporters or ())
        for exporter in listed:
            if not isinstance(exporter, Exporter):
                raise TypeError(f"An exporter must be a tf.estimator.Exporter, not {exporter!r:.100}.")
        if len({exporter.name for exporter in listed}) < len(listed):
            raise ValueError(f"The exporters {[each.name for each in listed]} each need a name of their own.")
        return super().__new__(
            cls, input_fn, steps, name, checked_hooks(hooks), listed, start_delay_secs, throttle_secs
        )


def train_and_evaluate(estimator: Estimator, train_spec: TrainSpec, eval_spec: EvalSpec) -> tuple[Any, Any]:
    """Returns the last evaluation and its exports. A worker or a parameter server has neither."""
    for value, kind in ((estimator, Estimator), (train_spec, TrainSpec), (eval_spec, EvalSpec)):
        if not isinstance(value, kind):
            raise TypeError(f"A tf.estimator.{kind.__name__} is needed, not {value!r:.100}.")
    call = ModelCall(estimator)
    own_results: dict[str, Any] = {}

    def library_exporter(exporter: Exporter) -> core.Exporter:
        if isinstance(exporter, LibraryExporter) and type(exporter).export is LibraryExporter.export:
            return exporter._handle

        def export(folder: str, checkpoint: str, result: core.EvaluateResult, is_final: bool) -> None:
            own_results[exporter.name] = exporter.export(
                estimator=estimator,
                export_path=folder,
                checkpoint_path=checkpoint,
                eval_result=metrics_of(result, call.metric_dtypes),
                is_the_final_export=is_final,
            )

        return core.Exporter.of(exporter.name, export)

    training = core.TrainSpec(
        call.reader(train_spec.input_fn, ModeKeys.TRAIN),
        whole(train_spec.max_steps),
        to_library_hooks(train_spec.hooks),
        to_library_listeners(train_spec.saving_listeners),
    )
    evaluation = core.EvalSpec(
        call.reader(eval_spec.input_fn, ModeKeys.EVAL),
        whole(eval_spec.steps),
        eval_spec.name or "",
        to_library_hooks(eval_spec.hooks),
        [library_exporter(exporter) for exporter in eval_spec.exporters],
        eval_spec.start_delay_secs if estimator.config.cluster_spec else 0,
        eval_spec.throttle_secs,
    )
    with restoring():
        result, folders = call.library_estimator().train_and_evaluate(training, evaluation)
    if result is None:
        return None, None
    made = zip(eval_spec.exporters, folders, strict=False)
    exports = [own_results.get(exporter.name, folder and os.fsencode(folder)) for exporter, folder in made]
    return metrics_of(result, call.metric_dtypes), exports
