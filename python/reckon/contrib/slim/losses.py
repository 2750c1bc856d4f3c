"""tf.contrib.slim.losses."""

from reckon._framework.namespace import namespace
from reckon.contrib.losses import *

namespace(__name__)
