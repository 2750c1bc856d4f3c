"""tf.contrib.timeseries.saved_model_utils."""

from reckon._framework.namespace import namespace
from reckon._timeseries.serving import cold_start_filter, filter_continuation, predict_continuation

__all__ = ["cold_start_filter", "filter_continuation", "predict_continuation"]

namespace(__name__)
