"""tf.config.experimental."""

from reckon._estimator.devices import changes_no_result as enable_op_determinism
from reckon._estimator.devices import (
    get_memory_growth,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_memory_growth,
    set_visible_devices,
)
from reckon._framework.namespace import namespace

__all__ = [
    "enable_op_determinism",
    "get_memory_growth",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "set_memory_growth",
    "set_visible_devices",
]

namespace(__name__)
