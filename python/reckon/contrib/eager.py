"""tf.contrib.eager."""

from reckon import GradientTape, Variable, executing_eagerly
from reckon import function as defun
from reckon._framework.graph import enable_eager_execution
from reckon._framework.namespace import namespace
from reckon._framework.variable_scope import EagerVariableStore
from reckon._training.eager import (
    gradients_function,
    implicit_gradients,
    implicit_value_and_gradients,
    value_and_gradients_function,
)
from reckon.train import Checkpoint

Iterator = iter
in_eager_mode = executing_eagerly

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
    "value_and_gradients_function",
]

namespace(__name__)
