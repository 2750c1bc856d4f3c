"""tf.initializers, which are those of Keras."""

from reckon._framework.namespace import namespace
from reckon.keras.initializers import *

namespace(__name__)
