"""tf.keras.optimizers."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._training.keras_optimizers import serialize as serialize
from reckon._training.newer_optimizers import *
from reckon._training.newer_optimizers import deserialize as deserialize
from reckon._training.newer_optimizers import get as get

if TYPE_CHECKING:
    from reckon.keras.optimizers import experimental as experimental
    from reckon.keras.optimizers import legacy as legacy
    from reckon.keras.optimizers import schedules as schedules

namespace(__name__)
