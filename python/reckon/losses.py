"""tf.losses, which is tf.keras.losses."""

from reckon._framework.namespace import namespace
from reckon.keras.losses import *

namespace(__name__)
