"""tf.contrib.slim: the layers of tf.contrib.layers, and the scopes and variables of tf.contrib.framework."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon.contrib.framework import *
from reckon.contrib.layers import *

if TYPE_CHECKING:
    from reckon.contrib.slim import learning as learning
    from reckon.contrib.slim import losses as losses
    from reckon.contrib.slim import metrics as metrics
    from reckon.contrib.slim import utils as utils

namespace(__name__)
