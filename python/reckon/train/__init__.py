"""tf.train."""

from reckon._framework.namespace import namespace
from reckon._io.train_names import *
from reckon._training.train_names import *

namespace(__name__)
