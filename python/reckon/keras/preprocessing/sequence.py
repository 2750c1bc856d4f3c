"""tf.keras.preprocessing.sequence."""

from reckon._framework.namespace import namespace
from reckon.keras.utils import pad_sequences

__all__ = ["pad_sequences"]

namespace(__name__)
