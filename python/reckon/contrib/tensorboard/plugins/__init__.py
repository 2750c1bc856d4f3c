"""tf.contrib.tensorboard.plugins."""

from reckon._framework.namespace import namespace

namespace(__name__)
