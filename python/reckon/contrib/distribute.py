"""tf.contrib.distribute."""

from reckon._estimator.strategies import CollectiveAllReduceStrategy, OneDeviceStrategy
from reckon._estimator.strategies import ContribMirroredStrategy as MirroredStrategy
from reckon._estimator.strategies import ContribParameterServerStrategy as ParameterServerStrategy
from reckon._estimator.strategies import CrossDeviceOps as AllReduceCrossDeviceOps
from reckon._estimator.strategies import CrossDeviceOps as AllReduceCrossTowerOps
from reckon._framework.namespace import namespace

__all__ = [
    "AllReduceCrossDeviceOps",
    "AllReduceCrossTowerOps",
    "CollectiveAllReduceStrategy",
    "MirroredStrategy",
    "OneDeviceStrategy",
    "ParameterServerStrategy",
]

namespace(__name__)
