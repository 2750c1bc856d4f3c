"""tf.contrib.timeseries."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._timeseries.inputs import CSVReader as CSVReader
from reckon._timeseries.inputs import NumpyReader as NumpyReader
from reckon._timeseries.inputs import RandomWindowInputFn as RandomWindowInputFn
from reckon._timeseries.inputs import WholeDatasetInputFn as WholeDatasetInputFn
from reckon._timeseries.inputs import predict_continuation_input_fn as predict_continuation_input_fn
from reckon._timeseries.keys import ARModel as ARModel
from reckon._timeseries.keys import FilteringFeatures as FilteringFeatures
from reckon._timeseries.keys import FilteringResults as FilteringResults
from reckon._timeseries.keys import PredictionFeatures as PredictionFeatures
from reckon._timeseries.keys import PredictionResults as PredictionResults
from reckon._timeseries.keys import TrainEvalFeatures as TrainEvalFeatures
from reckon._timeseries.regressors import ARRegressor as ARRegressor
from reckon._timeseries.regressors import LSTMAutoRegressor as LSTMAutoRegressor
from reckon._timeseries.regressors import StructuralEnsembleRegressor as StructuralEnsembleRegressor
from reckon._timeseries.sequential import TimeSeriesRegressor as TimeSeriesRegressor

if TYPE_CHECKING:
    from reckon.contrib.timeseries import estimators as estimators
    from reckon.contrib.timeseries import feature_keys as feature_keys
    from reckon.contrib.timeseries import input_pipeline as input_pipeline
    from reckon.contrib.timeseries import model as model
    from reckon.contrib.timeseries import python as python
    from reckon.contrib.timeseries import saved_model_utils as saved_model_utils

namespace(__name__)
