"""tf.metrics, which is tf.keras.metrics."""

from reckon._framework.namespace import namespace
from reckon.keras.metrics import *

namespace(__name__)
