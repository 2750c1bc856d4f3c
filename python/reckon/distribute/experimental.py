"""tf.distribute.experimental."""

from reckon._estimator.strategies import (
    CentralStorageStrategy,
    CollectiveCommunication,
    MultiWorkerMirroredStrategy,
    ParameterServerStrategy,
)
from reckon._estimator.strategies import CollectiveCommunication as CommunicationImplementation
from reckon._framework.namespace import namespace

__all__ = [
    "CentralStorageStrategy",
    "CollectiveCommunication",
    "CommunicationImplementation",
    "MultiWorkerMirroredStrategy",
    "ParameterServerStrategy",
]

namespace(__name__)
