"""tf.estimator."""

from typing import TYPE_CHECKING

from reckon._estimator.estimator import Estimator
from reckon._estimator.exporters import BestExporter, Exporter, FinalExporter, LatestExporter
from reckon._estimator.extenders import add_metrics
from reckon._estimator.head import Head
from reckon._estimator.heads import (
    BinaryClassHead,
    LogisticRegressionHead,
    MultiClassHead,
    MultiHead,
    MultiLabelHead,
    PoissonRegressionHead,
    RegressionHead,
)
from reckon._estimator.hook import (
    CheckpointSaverListener,
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
)
from reckon._estimator.hooks import (
    FeedFnHook,
    FinalOpsHook,
    GlobalStepWaiterHook,
    LoggingTensorHook,
    NanTensorHook,
    ProfilerHook,
    StopAtStepHook,
)
from reckon._estimator.models import (
    BaselineClassifier,
    BaselineEstimator,
    BaselineRegressor,
    DNNClassifier,
    DNNEstimator,
    DNNLinearCombinedClassifier,
    DNNLinearCombinedEstimator,
    DNNLinearCombinedRegressor,
    DNNRegressor,
    LinearClassifier,
    LinearEstimator,
    LinearRegressor,
)
from reckon._estimator.parse_spec import classifier_parse_example_spec, regressor_parse_example_spec
from reckon._estimator.recommenders import (
    DCNClassifier,
    DCNEstimator,
    DCNRegressor,
    DeepFMClassifier,
    DeepFMEstimator,
    DeepFMRegressor,
)
from reckon._estimator.run_config import RunConfig
from reckon._estimator.saving_hooks import CheckpointSaverHook, StepCounterHook, SummarySaverHook
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._estimator.training import EvalSpec, TrainSpec, train_and_evaluate
from reckon._estimator.warm_start import VocabInfo, WarmStartSettings
from reckon._framework.namespace import namespace
from reckon.errors import NanLossDuringTrainingError

if TYPE_CHECKING:
    from reckon.estimator import experimental as experimental
    from reckon.estimator import export as export

__all__ = [
    "BaselineClassifier",
    "BaselineEstimator",
    "BaselineRegressor",
    "BestExporter",
    "BinaryClassHead",
    "CheckpointSaverHook",
    "CheckpointSaverListener",
    "DCNClassifier",
    "DCNEstimator",
    "DCNRegressor",
    "DNNClassifier",
    "DNNEstimator",
    "DNNLinearCombinedClassifier",
    "DNNLinearCombinedEstimator",
    "DNNLinearCombinedRegressor",
    "DNNRegressor",
    "DeepFMClassifier",
    "DeepFMEstimator",
    "DeepFMRegressor",
    "Estimator",
    "EstimatorSpec",
    "EvalSpec",
    "Exporter",
    "FeedFnHook",
    "FinalExporter",
    "FinalOpsHook",
    "GlobalStepWaiterHook",
    "Head",
    "LatestExporter",
    "LinearClassifier",
    "LinearEstimator",
    "LinearRegressor",
    "LoggingTensorHook",
    "LogisticRegressionHead",
    "ModeKeys",
    "MultiClassHead",
    "MultiHead",
    "MultiLabelHead",
    "NanLossDuringTrainingError",
    "NanTensorHook",
    "PoissonRegressionHead",
    "ProfilerHook",
    "RegressionHead",
    "RunConfig",
    "SecondOrStepTimer",
    "SessionRunArgs",
    "SessionRunContext",
    "SessionRunHook",
    "SessionRunValues",
    "StepCounterHook",
    "StopAtStepHook",
    "SummarySaverHook",
    "TrainSpec",
    "VocabInfo",
    "WarmStartSettings",
    "add_metrics",
    "classifier_parse_example_spec",
    "regressor_parse_example_spec",
    "train_and_evaluate",
]

namespace(__name__)
