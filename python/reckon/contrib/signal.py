"""tf.contrib.signal."""

from reckon._framework.namespace import namespace
from reckon.signal import *

namespace(__name__)
