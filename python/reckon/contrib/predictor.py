"""tf.contrib.predictor."""

from reckon._estimator.saved_model import Predictor, from_estimator, from_saved_model
from reckon._framework.namespace import namespace

__all__ = ["Predictor", "from_estimator", "from_saved_model"]

namespace(__name__)
