"""tf.contrib.timeseries.python.timeseries.input_pipeline."""

from reckon._framework.namespace import namespace
from reckon._timeseries.inputs import (
    CSVReader,
    NumpyReader,
    RandomWindowInputFn,
    WholeDatasetInputFn,
    predict_continuation_input_fn,
)

__all__ = ["CSVReader", "NumpyReader", "RandomWindowInputFn", "WholeDatasetInputFn", "predict_continuation_input_fn"]

namespace(__name__)
