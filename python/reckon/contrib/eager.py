"""tf.contrib.eager."""

from reckon import GradientTape, Variable, executing_eagerly
from reckon import function as defun
from reckon._framework.graph import enable_eager_execution
from reckon._framework.namespace import namespace
from reckon._framework.variable_scope import EagerVariableStore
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
    "in_eager_mode",
]

namespace(__name__)
