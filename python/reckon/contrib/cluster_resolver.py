"""tf.contrib.cluster_resolver."""

from reckon._estimator.strategies import TFConfigClusterResolver, TPUClusterResolver
from reckon._framework.namespace import namespace

__all__ = ["TFConfigClusterResolver", "TPUClusterResolver"]

namespace(__name__)
