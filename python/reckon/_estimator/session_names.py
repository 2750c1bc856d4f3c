"""What tf.compat.v1.train has of this package."""

from reckon._estimator.cluster import ClusterSpec, replica_device_setter
from reckon._estimator.coordinator import Coordinator, start_queue_runners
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
from reckon._estimator.monitored_session import (
    ChiefSessionCreator,
    MonitoredSession,
    MonitoredTrainingSession,
    SessionCreator,
    SingularMonitoredSession,
)
from reckon._estimator.saving_hooks import CheckpointSaverHook, StepCounterHook, SummarySaverHook
from reckon._estimator.scaffold import Scaffold
from reckon._estimator.supervisor import Supervisor
from reckon._estimator.warm_start import VocabInfo
from reckon.errors import NanLossDuringTrainingError

__all__ = [
    "CheckpointSaverHook",
    "CheckpointSaverListener",
    "ChiefSessionCreator",
    "ClusterSpec",
    "Coordinator",
    "FeedFnHook",
    "FinalOpsHook",
    "GlobalStepWaiterHook",
    "LoggingTensorHook",
    "MonitoredSession",
    "MonitoredTrainingSession",
    "NanLossDuringTrainingError",
    "NanTensorHook",
    "ProfilerHook",
    "Scaffold",
    "SecondOrStepTimer",
    "SessionCreator",
    "SessionRunArgs",
    "SessionRunContext",
    "SessionRunHook",
    "SessionRunValues",
    "SingularMonitoredSession",
    "StepCounterHook",
    "StopAtStepHook",
    "SummarySaverHook",
    "Supervisor",
    "VocabInfo",
    "replica_device_setter",
    "start_queue_runners",
]
