"""tf.keras: the part of it that Estimator scripts use."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._layers.model import Model, Sequential
from reckon._layers.network import Input

if TYPE_CHECKING:
    from reckon.keras import activations as activations
    from reckon.keras import backend as backend
    from reckon.keras import callbacks as callbacks
    from reckon.keras import constraints as constraints
    from reckon.keras import estimator as estimator
    from reckon.keras import experimental as experimental
    from reckon.keras import initializers as initializers
    from reckon.keras import layers as layers
    from reckon.keras import losses as losses
    from reckon.keras import metrics as metrics
    from reckon.keras import models as models
    from reckon.keras import optimizers as optimizers
    from reckon.keras import preprocessing as preprocessing
    from reckon.keras import regularizers as regularizers
    from reckon.keras import utils as utils

__all__ = ["Input", "Model", "Sequential"]

namespace(__name__)
