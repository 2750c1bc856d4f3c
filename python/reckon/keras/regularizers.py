"""tf.keras.regularizers."""

from reckon._framework.namespace import namespace
from reckon._layers.registry import serialize
from reckon._layers.regularizers import L1, L1L2, L2, Regularizer, deserialize, get, l1, l1_l2, l2

__all__ = ["L1", "L1L2", "L2", "Regularizer", "deserialize", "get", "l1", "l1_l2", "l2", "serialize"]

namespace(__name__)
