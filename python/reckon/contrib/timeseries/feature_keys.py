"""tf.contrib.timeseries.python.timeseries.feature_keys."""

from reckon._framework.namespace import namespace
from reckon._timeseries.keys import (
    FilteringFeatures,
    FilteringResults,
    PredictionFeatures,
    PredictionResults,
    State,
    TrainEvalFeatures,
)

__all__ = [
    "FilteringFeatures",
    "FilteringResults",
    "PredictionFeatures",
    "PredictionResults",
    "State",
    "TrainEvalFeatures",
]

namespace(__name__)
