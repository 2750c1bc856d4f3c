"""tf.keras.optimizers."""

from reckon._framework.namespace import namespace
from reckon._training.keras_optimizers import *
from reckon._training.keras_optimizers import deserialize, get, serialize

namespace(__name__)
