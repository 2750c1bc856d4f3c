"""tf.contrib.distributions."""

from reckon._framework.namespace import namespace
from reckon.compat.v1.distributions import *

namespace(__name__)
