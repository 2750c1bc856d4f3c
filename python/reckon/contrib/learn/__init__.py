"""tf.contrib.learn."""

from reckon._estimator.learn.estimator import Estimator, MetricSpec, ModelFnOps, NotFittedError, SKCompat
from reckon._estimator.learn.estimator import LearnModeKeys as ModeKeys
from reckon._estimator.learn.experiment import (
    Experiment,
    InputFnOps,
    RunConfig,
    build_parsing_serving_input_fn,
    make_export_strategy,
)
from reckon._estimator.learn.models import (
    DNNClassifier,
    DNNLinearCombinedClassifier,
    DNNLinearCombinedRegressor,
    DNNRegressor,
    LinearClassifier,
    LinearRegressor,
    PredictionKey,
    infer_real_valued_columns_from_input,
    infer_real_valued_columns_from_input_fn,
)
from reckon._framework.namespace import namespace
from reckon.errors import NanLossDuringTrainingError

__all__ = [
    "DNNClassifier",
    "DNNLinearCombinedClassifier",
    "DNNLinearCombinedRegressor",
    "DNNRegressor",
    "Estimator",
    "Experiment",
    "InputFnOps",
    "LinearClassifier",
    "LinearRegressor",
    "MetricSpec",
    "ModeKeys",
    "ModelFnOps",
    "NanLossDuringTrainingError",
    "NotFittedError",
    "PredictionKey",
    "RunConfig",
    "SKCompat",
    "build_parsing_serving_input_fn",
    "infer_real_valued_columns_from_input",
    "infer_real_valued_columns_from_input_fn",
    "make_export_strategy",
]

namespace(__name__)
