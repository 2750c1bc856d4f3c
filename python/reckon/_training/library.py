"""Optimizers, metrics and reductions, in the forms that the library's Estimator takes."""

from collections.abc import Mapping
from typing import Any

import _reckon as core
from reckon._framework.effects import as_effects, as_result
from reckon._framework.gradients import from_core
from reckon._framework.graph import name_scope
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Operation, Tensor, convert_to_tensor, is_dense
from reckon._framework.variables import wrap_variable
from reckon._training import keras_optimizers, v1_optimizers
from reckon._training.optimizer import overrides

_NAMED = {
    "Adagrad": (v1_optimizers.AdagradOptimizer, keras_optimizers.Adagrad),
    "Adam": (v1_optimizers.AdamOptimizer, keras_optimizers.Adam),
    "Ftrl": (v1_optimizers.FtrlOptimizer, keras_optimizers.Ftrl),
    "RMSProp": (v1_optimizers.RMSPropOptimizer, keras_optimizers.RMSprop),
    "SGD": (v1_optimizers.GradientDescentOptimizer, keras_optimizers.SGD),
}

_REDUCTIONS = {
    "none": core.Reduction.NONE,
    "sum": core.Reduction.SUM,
    "sum_over_batch_size": core.Reduction.SUM_OVER_BATCH_SIZE,
    "auto": core.Reduction.SUM_OVER_BATCH_SIZE,
    "weighted_sum": core.Reduction.SUM,
    "weighted_mean": core.Reduction.MEAN,
    "weighted_sum_over_batch_size": core.Reduction.SUM_OVER_BATCH_SIZE,
    "weighted_sum_by_nonzero_weights": core.Reduction.SUM_BY_NONZERO_WEIGHTS,
}


def to_library_reduction(value: str) -> core.Reduction:
    """From a member of either version's Reduction."""
    if value not in _REDUCTIONS:
        raise ValueError(f"{value!r} is no reduction. Use a member of tf.losses.Reduction, such as SUM.")
    return _REDUCTIONS[value]


def optimizer_instance(optimizer: Any, learning_rate: float | None = None, *, v1: bool = False) -> Any:
    """From a name, which takes `learning_rate` if there is one, an optimizer, or a function that makes one."""
    if isinstance(optimizer, str):
        if optimizer not in _NAMED:
            raise ValueError(f"There is no optimizer {optimizer!r}. Pass an instance, or one of {', '.join(_NAMED)}.")
        kind: Any = _NAMED[optimizer][0 if v1 else 1]
        return kind() if learning_rate is None else kind(learning_rate)
    instance = optimizer() if callable(optimizer) else optimizer
    if not hasattr(instance, "apply_gradients"):
        raise ValueError(f"{instance!r:.100} is no optimizer. Pass one, its name, or a function that makes one.")
    for method in ("minimize", "compute_gradients", "get_updates", "get_gradients"):
        if overrides(instance, method):
            refuse(
                f"An optimizer that overrides {method}, for a ready-made model or a head,",
                "Change the gradients in apply_gradients instead.",
            )
    return instance


def to_library_optimizer(optimizer: Any, learning_rate: float | None = None, *, v1: bool = False) -> core.Optimizer:
    """Of what `optimizer_instance` takes. A function is called in each graph, where it can ask for the global step."""
    if not callable(optimizer):
        optimizer = optimizer_instance(optimizer, learning_rate, v1=v1)

    def apply(gradients: list[core.Gradient], global_step: core.Variable | None) -> Tensor:
        instance = optimizer_instance(optimizer)
        pairs = [(from_core(gradient), wrap_variable(gradient.variable)) for gradient in gradients]
        step = None if global_step is None else wrap_variable(global_step)
        if not isinstance(instance, keras_optimizers.Optimizer):
            return core.group(as_effects(instance.apply_gradients(pairs, global_step=step)))
        instance.iterations = step
        with name_scope("training/"):
            return core.group(as_effects(instance.apply_gradients(pairs)))

    return core.delegating_optimizer(apply)


def to_library_metrics(metrics: Mapping[str, Any] | None) -> dict[str, core.Metric]:
    """From pairs of a value and an update op, and from Keras metrics."""
    return {name: _to_library_metric(name, metric) for name, metric in (metrics or {}).items()}


def _to_library_metric(name: str, metric: Any) -> core.Metric:
    if hasattr(metric, "update_state"):
        if not metric.updates:
            raise ValueError(f"The metric {name!r} has seen no data. Call its update_state(...) in the model function.")
        metric = metric.result(), metric.updates
    if not isinstance(metric, tuple | list) or len(metric) != 2:
        raise TypeError(
            f"The metric {name!r} must be a Keras metric or a pair (value, update_op), not {metric!r:.100}. Wrap a "
            "plain tensor in tf.compat.v1.metrics.mean."
        )
    value, update = metric
    if isinstance(value, Operation) or not (is_dense(update) or isinstance(update, Operation | list | tuple)):
        raise TypeError(f"The metric {name!r} must be a tensor and the op that updates it, not {metric!r:.200}.")
    return core.Metric(convert_to_tensor(value), core.group(as_effects(update)))


def from_library_metrics(metrics: Mapping[str, core.Metric]) -> dict[str, tuple[Tensor, Tensor | Operation]]:
    return {name: (metric.value, as_result(metric.update_op)) for name, metric in metrics.items()}
