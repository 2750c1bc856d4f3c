"""Names that TensorFlow has only in its private modules."""

from dataclasses import dataclass

import _reckon as core
from reckon._framework.variable_scope import EagerVariableStore
from reckon.io.gfile import GFile as FileIO
from reckon.io.gfile import exists as file_exists
from reckon.io.gfile import glob as get_matching_files
from reckon.io.gfile import makedirs as recursive_create_dir

__all__ = [
    "EagerVariableStore",
    "FileIO",
    "file_exists",
    "get_matching_files",
    "list_local_devices",
    "recursive_create_dir",
]


@dataclass(frozen=True)
class DeviceAttributes:
    name: str
    device_type: str


def list_local_devices() -> list[DeviceAttributes]:
    gpus = [DeviceAttributes(f"/device:GPU:{index}", "GPU") for index in range(core.gpu_count())]
    return [DeviceAttributes("/device:CPU:0", "CPU"), *gpus]
