"""tf.contrib.learn.learn_runner."""

from reckon._estimator.learn.experiment import run
from reckon._framework.namespace import namespace

__all__ = ["run"]

namespace(__name__)
