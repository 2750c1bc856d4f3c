"""tf.config.experimental."""

from reckon._estimator.devices import LogicalDeviceConfiguration as VirtualDeviceConfiguration
from reckon._estimator.devices import changes_no_result as enable_op_determinism
from reckon._estimator.devices import get_logical_device_configuration as get_virtual_device_configuration
from reckon._estimator.devices import (
    get_memory_growth,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_memory_growth,
    set_visible_devices,
)
from reckon._estimator.devices import set_logical_device_configuration as set_virtual_device_configuration
from reckon._framework.namespace import namespace

__all__ = [
    "VirtualDeviceConfiguration",
    "enable_op_determinism",
    "get_memory_growth",
    "get_virtual_device_configuration",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "set_memory_growth",
    "set_virtual_device_configuration",
    "set_visible_devices",
]

namespace(__name__)
