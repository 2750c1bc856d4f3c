"""tf.distribute."""

from typing import TYPE_CHECKING

from reckon._estimator.strategies import (
    CrossDeviceOps,
    InputContext,
    MirroredStrategy,
    MultiWorkerMirroredStrategy,
    OneDeviceStrategy,
    ParameterServerStrategy,
    ReduceOp,
    Strategy,
    get_strategy,
    has_strategy,
)
from reckon._estimator.strategies import CrossDeviceOps as HierarchicalCopyAllReduce
from reckon._estimator.strategies import CrossDeviceOps as NcclAllReduce
from reckon._estimator.strategies import CrossDeviceOps as ReductionToOneDevice
from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.distribute import cluster_resolver as cluster_resolver
    from reckon.distribute import experimental as experimental

__all__ = [
    "CrossDeviceOps",
    "HierarchicalCopyAllReduce",
    "InputContext",
    "MirroredStrategy",
    "MultiWorkerMirroredStrategy",
    "NcclAllReduce",
    "OneDeviceStrategy",
    "ParameterServerStrategy",
    "ReduceOp",
    "ReductionToOneDevice",
    "Strategy",
    "get_strategy",
    "has_strategy",
]

namespace(__name__)
