"""tf.contrib.timeseries.python.timeseries is tf.contrib.timeseries."""

from reckon._framework.namespace import namespace
from reckon.contrib import timeseries

__all__ = ["timeseries"]

namespace(__name__)
