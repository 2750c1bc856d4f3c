"""tf.keras, as TF 1 had it."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.compat.v1.keras import initializers as initializers
    from reckon.compat.v1.keras import layers as layers
    from reckon.compat.v1.keras import optimizers as optimizers
    from reckon.keras import *
    from reckon.keras import activations as activations
    from reckon.keras import backend as backend
    from reckon.keras import callbacks as callbacks
    from reckon.keras import constraints as constraints
    from reckon.keras import estimator as estimator
    from reckon.keras import experimental as experimental
    from reckon.keras import losses as losses
    from reckon.keras import metrics as metrics
    from reckon.keras import models as models
    from reckon.keras import preprocessing as preprocessing
    from reckon.keras import regularizers as regularizers
    from reckon.keras import utils as utils

namespace(__name__)
