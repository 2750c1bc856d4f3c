"""tf.contrib.estimator."""

import sys

from reckon._estimator.contrib_heads import poisson_regression_head, regression_head
from reckon._estimator.early_stopping import (
    InMemoryEvaluatorHook,
    make_early_stopping_hook,
    make_stop_at_checkpoint_step_hook,
    read_eval_metrics,
    stop_if_higher_hook,
    stop_if_lower_hook,
    stop_if_no_decrease_hook,
    stop_if_no_increase_hook,
)
from reckon._estimator.extenders import add_metrics, forward_features, replicate_model_fn
from reckon._estimator.heads import BinaryClassHeadV1 as binary_classification_head
from reckon._estimator.heads import LogisticRegressionHead as logistic_regression_head
from reckon._estimator.heads import MultiClassHead as multi_class_head
from reckon._estimator.heads import MultiHead as multi_head
from reckon._estimator.heads import MultiLabelHead as multi_label_head
from reckon._estimator.models_v1 import BaselineEstimator, DNNEstimator, DNNLinearCombinedEstimator, LinearEstimator
from reckon._estimator.networks import call_logit_fn, dnn_logit_fn_builder, linear_logit_fn_builder
from reckon._estimator.wrapped_optimizers import TowerOptimizer, clip_gradients_by_norm
from reckon._framework.namespace import namespace

__all__ = [
    "BaselineEstimator",
    "DNNEstimator",
    "DNNLinearCombinedEstimator",
    "InMemoryEvaluatorHook",
    "LinearEstimator",
    "TowerOptimizer",
    "add_metrics",
    "binary_classification_head",
    "call_logit_fn",
    "clip_gradients_by_norm",
    "dnn_logit_fn_builder",
    "forward_features",
    "linear_logit_fn_builder",
    "logistic_regression_head",
    "make_early_stopping_hook",
    "make_stop_at_checkpoint_step_hook",
    "multi_class_head",
    "multi_head",
    "multi_label_head",
    "poisson_regression_head",
    "read_eval_metrics",
    "regression_head",
    "replicate_model_fn",
    "stop_if_higher_hook",
    "stop_if_lower_hook",
    "stop_if_no_decrease_hook",
    "stop_if_no_increase_hook",
]

# Scripts import names from where they were defined, such as tensorflow.contrib.estimator.python.estimator.head.
python = estimator = early_stopping = extenders = head = sys.modules[__name__]

namespace(__name__)
