"""tf.contrib.tpu."""

from reckon._estimator.tpu import InputPipelineConfig, RunConfig, TPUConfig, TPUEstimator, TPUEstimatorSpec
from reckon._estimator.wrapped_optimizers import CrossShardOptimizer
from reckon._framework.namespace import namespace

__all__ = ["CrossShardOptimizer", "InputPipelineConfig", "RunConfig", "TPUConfig", "TPUEstimator", "TPUEstimatorSpec"]

namespace(__name__)
