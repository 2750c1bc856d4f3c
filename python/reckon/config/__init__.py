"""tf.config."""

from typing import TYPE_CHECKING

from reckon._estimator.devices import (
    LogicalDevice,
    LogicalDeviceConfiguration,
    PhysicalDevice,
    functions_run_eagerly,
    get_logical_device_configuration,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_logical_device_configuration,
    set_soft_device_placement,
    set_visible_devices,
)
from reckon._estimator.devices import changes_no_result as experimental_run_functions_eagerly
from reckon._estimator.devices import changes_no_result as run_functions_eagerly
from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.config import experimental as experimental
    from reckon.config import optimizer as optimizer
    from reckon.config import threading as threading

__all__ = [
    "LogicalDevice",
    "LogicalDeviceConfiguration",
    "PhysicalDevice",
    "experimental_run_functions_eagerly",
    "functions_run_eagerly",
    "get_logical_device_configuration",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "run_functions_eagerly",
    "set_logical_device_configuration",
    "set_soft_device_placement",
    "set_visible_devices",
]

namespace(__name__)
