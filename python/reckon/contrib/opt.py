"""tf.contrib.opt."""

from reckon._framework.namespace import namespace
from reckon._training.contrib import AdamWOptimizer, LazyAdamOptimizer, MomentumWOptimizer

__all__ = ["AdamWOptimizer", "LazyAdamOptimizer", "MomentumWOptimizer"]

namespace(__name__)
