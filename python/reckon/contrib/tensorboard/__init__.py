"""tf.contrib.tensorboard."""

from reckon._framework.namespace import namespace

namespace(__name__)
