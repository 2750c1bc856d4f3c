"""Names that TensorFlow has only in its private modules."""

import itertools
from collections.abc import Callable
from typing import Any

import reckon.compat.v1 as v1
from reckon import cond
from reckon import get_static_value as constant_value
from reckon._estimator.devices import LogicalDevice, list_logical_devices
from reckon._framework.device_spec import NodeDef
from reckon._framework.shapes import TensorShape
from reckon._framework.tracing import Timeline
from reckon._framework.variable_scope import EagerVariableStore
from reckon._training.moving_average import assign_moving_average
from reckon.io.gfile import GFile as FileIO
from reckon.io.gfile import exists as file_exists
from reckon.io.gfile import glob as get_matching_files
from reckon.io.gfile import makedirs as recursive_create_dir

__all__ = [
    "EagerVariableStore",
    "FileIO",
    "NodeDef",
    "Timeline",
    "_RoundRobinStrategy",
    "_get_or_create_global_step_read",
    "_streaming_confusion_matrix",
    "assign_moving_average",
    "constant_value",
    "deprecated",
    "deprecated_args",
    "deprecated_endpoints",
    "enabled",
    "file_exists",
    "get_matching_files",
    "list_local_devices",
    "recursive_create_dir",
    "smart_cond",
]


def _get_or_create_global_step_read(graph: Any = None) -> Any:
    return v1.train.get_global_step(graph)


def list_local_devices() -> list[LogicalDevice]:
    return list_logical_devices()


def smart_cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any], name: str | None = None) -> Any:
    if (known := constant_value(pred)) is None:
        return cond(pred, true_fn, false_fn, name)
    return true_fn() if known else false_fn()


def _RoundRobinStrategy(num_tasks: int) -> Callable[[object], int]:
    tasks = itertools.cycle(range(num_tasks))
    return lambda op: next(tasks)


def _streaming_confusion_matrix(
    labels: Any, predictions: Any, num_classes: int, weights: Any = None
) -> tuple[Any, Any]:
    keys = [v1.GraphKeys.LOCAL_VARIABLES, v1.GraphKeys.METRIC_VARIABLES]
    total = v1.Variable(v1.zeros([num_classes] * 2, v1.float64), False, collections=keys, name="total_confusion_matrix")
    rows, columns, counts = (None if x is None else v1.reshape(x, [-1]) for x in (labels, predictions, weights))
    counts = None if counts is None else v1.cast(counts, v1.float64)
    return total, total.assign_add(v1.confusion_matrix(rows, columns, num_classes, v1.float64, weights=counts))


def deprecated[F](*reasons: object, **options: object) -> Callable[[F], F]:
    """No warning is printed."""
    return lambda function: function


deprecated_args = deprecated_endpoints = deprecated


def enabled() -> bool:
    """Whether TF 2's behaviour is."""
    return not TensorShape.gives_dimensions
