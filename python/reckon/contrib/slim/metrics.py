"""tf.contrib.slim.metrics."""

from reckon._framework.namespace import namespace
from reckon.contrib.metrics import *

namespace(__name__)
