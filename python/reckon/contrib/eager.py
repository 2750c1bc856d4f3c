"""tf.contrib.eager."""

from types import SimpleNamespace

from reckon import GradientTape, Variable, config, executing_eagerly
from reckon import function as defun
from reckon._framework.graph import enable_eager_execution
from reckon._framework.namespace import namespace
from reckon._framework.variable_scope import EagerVariableStore
from reckon._training.eager import (
    Accuracy,
    Mean,
    gradients_function,
    implicit_gradients,
    implicit_value_and_gradients,
    value_and_gradients_function,
)
from reckon.train import Checkpoint

Iterator = iter
in_eager_mode = executing_eagerly
metrics = SimpleNamespace(Accuracy=Accuracy, Mean=Mean)


def num_gpus() -> int:
    return len(config.list_physical_devices("GPU"))


__all__ = [
    "Checkpoint",
    "EagerVariableStore",
    "GradientTape",
    "Iterator",
    "Variable",
    "defun",
    "enable_eager_execution",
    "executing_eagerly",
    "gradients_function",
    "implicit_gradients",
    "implicit_value_and_gradients",
    "in_eager_mode",
    "metrics",
    "num_gpus",
    "value_and_gradients_function",
]

namespace(__name__)
