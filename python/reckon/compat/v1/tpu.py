"""tf.compat.v1.tpu."""

from reckon._estimator.wrapped_optimizers import CrossShardOptimizer
from reckon._framework.namespace import namespace

__all__ = ["CrossShardOptimizer"]

namespace(__name__)
