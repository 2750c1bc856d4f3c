"""tf.contrib.timeseries.python.timeseries.model."""

from reckon._framework.namespace import namespace
from reckon._timeseries.sequential import SequentialTimeSeriesModel

__all__ = ["SequentialTimeSeriesModel"]

namespace(__name__)
