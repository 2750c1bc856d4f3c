"""tf.estimator.export."""

from reckon._estimator.outputs import ClassificationOutput, ExportOutput, PredictOutput, RegressionOutput
from reckon._estimator.receivers import (
    ServingInputReceiver,
    TensorServingInputReceiver,
    build_parsing_serving_input_receiver_fn,
    build_raw_serving_input_receiver_fn,
)
from reckon._framework.namespace import namespace

__all__ = [
    "ClassificationOutput",
    "ExportOutput",
    "PredictOutput",
    "RegressionOutput",
    "ServingInputReceiver",
    "TensorServingInputReceiver",
    "build_parsing_serving_input_receiver_fn",
    "build_raw_serving_input_receiver_fn",
]

namespace(__name__)
