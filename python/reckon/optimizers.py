"""tf.optimizers, which is tf.keras.optimizers."""

from reckon._framework.namespace import namespace
from reckon.keras import optimizers as _optimizers
from reckon.keras.optimizers import *
from reckon.keras.optimizers import experimental, legacy, schedules

__all__ = ["experimental", "legacy", "schedules"]
__all__ += vars(_optimizers)["__all__"]

namespace(__name__)
