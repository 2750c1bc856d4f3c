"""tf.keras: the part of it that Estimator scripts use."""

from reckon._framework.namespace import namespace
from reckon._layers.model import Model, Sequential
from reckon._layers.network import Input

__all__ = ["Input", "Model", "Sequential"]

namespace(__name__)
