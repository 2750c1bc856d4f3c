"""tf.contrib.timeseries.python.timeseries.estimators."""

from reckon._framework.namespace import namespace
from reckon._timeseries.regressors import ARRegressor, LSTMAutoRegressor, StructuralEnsembleRegressor
from reckon._timeseries.sequential import TimeSeriesRegressor

__all__ = ["ARRegressor", "LSTMAutoRegressor", "StructuralEnsembleRegressor", "TimeSeriesRegressor"]

namespace(__name__)
