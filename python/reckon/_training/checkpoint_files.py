"""Finding and reading checkpoints."""

import glob
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import _reckon as core
from reckon import errors
from reckon._framework.dtypes import FROM_CORE, DType
from reckon._framework.refusal import refuse
from reckon._io.files import local_path


@dataclass
class CheckpointState:
    model_checkpoint_path: str
    all_model_checkpoint_paths: list[str]


def expect_usual_list(latest_filename: str | None) -> None:
    if latest_filename not in (None, "checkpoint"):
        refuse(f"The latest_filename {latest_filename!r}", "Keep each series of checkpoints in a folder of its own.")


def get_checkpoint_state(checkpoint_dir: Any, latest_filename: str | None = None) -> CheckpointState | None:
    expect_usual_list(latest_filename)
    prefixes = core.list_checkpoints(local_path(checkpoint_dir))
    return CheckpointState(prefixes[-1], prefixes) if prefixes else None


def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    return state.model_checkpoint_path if state else None


def _once_saved(checkpoint_prefix: Any) -> str:
    """Its path, when this process saves nothing there in the background. Listing the checkpoints waits for that."""
    prefix = local_path(checkpoint_prefix)
    with suppress(errors.OpError):
        core.list_checkpoints(str(Path(prefix).parent))
    return prefix


def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    return bool(glob.glob(_once_saved(checkpoint_prefix) + ".index"))  # noqa: PTH207, since it may be absolute.


def get_checkpoint_mtimes(checkpoint_prefixes: list[Any]) -> list[float]:
    indexes = (Path(_once_saved(prefix) + ".index") for prefix in checkpoint_prefixes)
    return [index.stat().st_mtime for index in indexes if index.exists()]


def remove_checkpoint(checkpoint_prefix: Any) -> None:
    core.remove_checkpoint(_once_saved(checkpoint_prefix))


def checkpoints_iterator(
    checkpoint_dir: Any,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Each new one, until `timeout` seconds have brought none and `timeout_fn`, if there is one, says to stop."""
    last, waiting_since = None, time.monotonic()
    while True:
        newest, now = latest_checkpoint(checkpoint_dir), time.monotonic()
        if newest is not None and newest != last:
            yield (last := newest)
            time.sleep(max(0, now + min_interval_secs - time.monotonic()))
            waiting_since = time.monotonic()
        elif timeout is None or now - waiting_since < timeout:
            time.sleep(0.1)
        elif timeout_fn is None or timeout_fn():
            return
        else:
            waiting_since = now


class CheckpointReader:
    def __init__(self, filepattern: Any) -> None:
        self._handle = core.CheckpointReader(local_path(filepattern))

    def has_tensor(self, tensor_str: str) -> bool:
        return self._handle.has_tensor(tensor_str)

    def get_tensor(self, tensor_str: str) -> Any:
        return self._handle.get_tensor(tensor_str).numpy()

    def get_variable_to_shape_map(self) -> dict[str, list[Any]]:
        return {name: list(shape or ()) for name, shape in self._handle.shapes().items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        """Without the tensors of a dtype that Reckon lacks."""
        return {name: FROM_CORE[dtype] for name, dtype in self._handle.dtypes().items() if dtype in FROM_CORE}

    def debug_string(self) -> bytes:
        dtypes = self._handle.dtypes()
        shapes = self.get_variable_to_shape_map()
        return "".join(f"{name} ({dtypes[name].name}) {shape}\n" for name, shape in shapes.items()).encode()


def load_checkpoint(ckpt_dir_or_file: Any) -> CheckpointReader:
    path = local_path(ckpt_dir_or_file)
    if Path(path).is_dir() and latest_checkpoint(path) is None:
        raise ValueError(f"There is no checkpoint in {path}. Train a model there first, or check the path.")
    return CheckpointReader(path)


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[Any]]]:
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())
