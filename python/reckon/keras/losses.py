"""tf.keras.losses."""

from reckon._framework.namespace import namespace
from reckon._training.loss_classes import *
from reckon._training.loss_classes import get as get
from reckon._training.loss_functions import *

namespace(__name__)
