"""tf.keras.optimizers.experimental."""

from reckon._framework.namespace import namespace
from reckon._training.newer_optimizers import *

namespace(__name__)
