"""tf.contrib.learn.python.learn is tf.contrib.learn."""

from reckon._framework.namespace import namespace
from reckon.contrib import learn

__all__ = ["learn"]

namespace(__name__)
