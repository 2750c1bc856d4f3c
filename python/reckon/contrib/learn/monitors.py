"""tf.contrib.learn.monitors."""

from reckon._estimator.learn.experiment import ValidationMonitor
from reckon._framework.namespace import namespace

__all__ = ["ValidationMonitor"]

namespace(__name__)
