"""tf.compat.v1.estimator.tpu."""

from reckon._estimator.tpu import InputPipelineConfig, RunConfig, TPUConfig, TPUEstimator, TPUEstimatorSpec
from reckon._framework.namespace import namespace

__all__ = ["InputPipelineConfig", "RunConfig", "TPUConfig", "TPUEstimator", "TPUEstimatorSpec"]

namespace(__name__)
