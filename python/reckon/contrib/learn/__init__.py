"""tf.contrib.learn."""

import sys
from typing import TYPE_CHECKING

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
from reckon._estimator.learn.reading import read_batch_examples, read_batch_features, read_batch_record_features
from reckon._framework.namespace import namespace
from reckon.errors import NanLossDuringTrainingError

if TYPE_CHECKING:
    from reckon.contrib.learn import datasets as datasets
    from reckon.contrib.learn import estimators as estimators
    from reckon.contrib.learn import io as io
    from reckon.contrib.learn import learn_runner as learn_runner
    from reckon.contrib.learn import monitors as monitors
    from reckon.contrib.learn import preprocessing as preprocessing
    from reckon.contrib.learn import python as python
    from reckon.contrib.learn import utils as utils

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
    "read_batch_examples",
    "read_batch_features",
    "read_batch_record_features",
]

metric_spec = experiment = sys.modules[__name__]  # Where scripts import those classes from.

namespace(__name__)
