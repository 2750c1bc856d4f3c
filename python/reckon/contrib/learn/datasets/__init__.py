"""tf.contrib.learn.datasets."""

from reckon._framework.namespace import namespace

namespace(__name__)
