"""The parts of a device's name."""

import dataclasses
from typing import Any, Self


@dataclasses.dataclass(unsafe_hash=True)
class DeviceSpec:
    job: str | None = None
    replica: int | None = None
    task: int | None = None
    device_type: str | None = None
    device_index: int | None = None

    @classmethod
    def from_string(cls, spec: str) -> Self:
        parts: dict[str, Any] = {}
        for part in filter(None, spec.split("/")):
            key, _, value = part.removeprefix("device:").partition(":")
            if key in ("job", "replica", "task"):
                parts[key] = value if key == "job" else int(value)
            else:
                parts |= {"device_type": key.upper(), "device_index": int(value) if value.isdigit() else None}
        return cls(**parts)

    def to_string(self) -> str:
        place = [f"/{key}:{value}" for key in ("job", "replica", "task") if (value := getattr(self, key)) is not None]
        index = "*" if self.device_index is None else self.device_index
        return "".join(place) + (f"/device:{self.device_type.upper()}:{index}" if self.device_type else "")

    def replace(self, **parts: Any) -> Self:
        return dataclasses.replace(self, **parts)

    def merge_from(self, dev: Self) -> None:
        vars(self).update({key: value for key, value in vars(dev).items() if value is not None})

    def make_merged_spec(self, dev: Self) -> Self:
        (merged := self.replace()).merge_from(dev)
        return merged


class NodeDef:
    """An ordinary op, for a function that chooses devices to look at."""

    name = op = type = "Identity"
    device = ""

    @property
    def node_def(self) -> Self:
        return self
