"""tf.keras.optimizers."""

from reckon._framework.namespace import namespace
from reckon._training.keras_optimizers import *
from reckon._training.keras_optimizers import deserialize as deserialize
from reckon._training.keras_optimizers import get as get
from reckon._training.keras_optimizers import serialize as serialize

namespace(__name__)
