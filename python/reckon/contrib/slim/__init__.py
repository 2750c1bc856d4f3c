"""tf.contrib.slim: the layers of tf.contrib.layers, and the scopes and variables of tf.contrib.framework."""

from reckon._framework.namespace import namespace
from reckon.contrib.framework import *
from reckon.contrib.layers import *

namespace(__name__)
