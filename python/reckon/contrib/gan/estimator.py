"""tf.contrib.gan.estimator."""

from reckon._framework.namespace import namespace
from reckon._gan.estimator import GANEstimator, SummaryType

__all__ = ["GANEstimator", "SummaryType"]

namespace(__name__)
