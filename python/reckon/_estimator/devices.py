"""Which devices there are, and how the process uses them."""

from typing import Any, NamedTuple

import _reckon as core
from reckon._framework.refusal import refuse


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDeviceConfiguration(NamedTuple):
    memory_limit: float | None = None
    experimental_priority: int | None = None
    experimental_device_ordinal: int | None = None


_cpu_parts: list[LogicalDeviceConfiguration] = []


def set_logical_device_configuration(device: PhysicalDevice, logical_devices: list[LogicalDeviceConfiguration]) -> None:
    if device.device_type != "CPU":
        refuse("Dividing a GPU into logical devices", "To limit its memory, use tf.compat.v1.GPUOptions.")
    if any(part.memory_limit is not None for part in logical_devices):
        raise ValueError("A part of the CPU has no memory_limit. Leave it out.")
    _cpu_parts[:] = logical_devices


def get_logical_device_configuration(device: PhysicalDevice) -> list[LogicalDeviceConfiguration] | None:
    return list(_cpu_parts) if _cpu_parts and device.device_type == "CPU" else None


def _devices(device_type: str | None, cpus: int = 1) -> list[tuple[str, int]]:
    every = [*(("CPU", index) for index in range(cpus)), *(("GPU", index) for index in range(core.gpu_count()))]
    return [device for device in every if device_type in (None, device[0])]


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    return [PhysicalDevice(f"/physical_device:{kind}:{index}", kind) for kind, index in _devices(device_type)]


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    return [
        LogicalDevice(f"/device:{kind}:{index}", kind) for kind, index in _devices(device_type, len(_cpu_parts) or 1)
    ]


get_visible_devices = list_physical_devices


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    chosen = [devices] if isinstance(devices, PhysicalDevice) else list(devices)
    if any(gpu not in chosen for gpu in list_physical_devices("GPU")) and device_type in (None, "GPU"):
        refuse("Hiding a GPU from within the process", "Set CUDA_VISIBLE_DEVICES before Python starts.")


def set_soft_device_placement(enabled: bool) -> None:
    """Eager ops stay on the CPU, and a graph goes by its ConfigProto, so this has nothing to change."""


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    """Memory is claimed as it is needed, unless GPUOptions set a share."""


def get_memory_growth(device: PhysicalDevice) -> bool:
    return True


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    core.set_num_threads(num_threads)


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """There is one pool of threads, which the count within an op sizes."""


def get_intra_op_parallelism_threads() -> int:
    return core.num_threads()


def changes_no_result(enabled: object = True) -> None:
    """For the switches of a compiler, and of what always holds here: functions run eagerly, and runs repeat."""


def functions_run_eagerly() -> bool:
    return True


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: object = None) -> bool:
    return core.gpu_count() > 0


def is_built_with_cuda() -> bool:
    """Scripts choose their data format by it, so it is true only where a GPU can be used."""
    return is_gpu_available()


def gpu_device_name() -> str:
    return "/device:GPU:0" if is_gpu_available() else ""
