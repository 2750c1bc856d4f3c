"""Saving and restoring variables by the objects that hold them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework import deferred
from reckon._framework.refusal import refuse
from reckon._framework.session import Session, require_session
from reckon._framework.tensor import Tensor
from reckon._framework.variables import Role, Variable
from reckon._io.files import local_path
from reckon._training.checkpoint_files import get_checkpoint_state, latest_checkpoint
from reckon._training.object_graph import GRAPH_KEY, ObjectGraph, children_of, is_trackable
from reckon._training.restoration import LoadStatus, Restoration


class CheckpointOptions:
    """Files are local and written at once, so no option changes what they hold."""

    def __init__(
        self,
        experimental_io_device: str | None = None,
        experimental_enable_async_checkpoint: bool = False,
        *,
        enable_async: bool = False,
    ) -> None:
        self.experimental_io_device = experimental_io_device
        self.enable_async = enable_async or experimental_enable_async_checkpoint


class Checkpoint:
    """Holds variables, modules, layers, optimizers and metrics, and lists and dicts of them."""

    _root: Any
    _save_counter: Variable | None

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        for name, value in kwargs.items():
            if hasattr(value, "get_next") or hasattr(value, "element_spec"):
                refuse(f"Saving the position of the input `{name}`", "Leave it out, and skip what has been read.")
            if not is_trackable(value) and not isinstance(value, list | tuple | dict):
                raise ValueError(f"`{name}` is {value!r:.100}, and a Checkpoint takes variables and what holds them.")
        vars(self).update(kwargs, _root=root, _save_counter=None)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        deferred.settle()

    def _trackable_children(self) -> dict[str, Any]:
        own = {name.removeprefix("_"): value for name, value in sorted(vars(self).items()) if name != "_root"}
        return own if self._root is None else children_of(self._root) | own

    @property
    def save_counter(self) -> Variable:
        if self._save_counter is None:
            with core.eager_scope():
                self._save_counter = Variable(0, False, name="save_counter/", dtype=tf.int64)
        return self._save_counter

    def _values(self, session: Session | None) -> dict[str, Tensor]:
        graph = ObjectGraph(self)
        of_graph = {key: each for key, each in graph.variables.items() if not each._is_eager}
        fetched = require_session(session).run(of_graph) if of_graph else {}
        with core.eager_scope():
            values = graph.variables | fetched | {GRAPH_KEY: graph.description.SerializeToString()}
            return {key: tf.convert_to_tensor(value) for key, value in values.items()}

    def write(self, file_prefix: Any, options: Any = None, *, session: Session | None = None) -> str:
        """Unlike `save`, it neither numbers the checkpoint nor makes it the folder's latest."""
        prefix = local_path(file_prefix)
        core.write_checkpoint(prefix, self._values(_session_in(options, session)))
        return prefix

    def save(self, file_prefix: Any, options: Any = None, *, session: Session | None = None) -> str:
        return self._save_numbered(local_path(file_prefix), None, _session_in(options, session), 0, None)

    def _save_numbered(self, path: str, number: Any, session: Session | None, keep: int, hours: float | None) -> str:
        with core.eager_scope():
            count = self.save_counter.assign_add(1)
        return self._write_as_latest(f"{path}-{int(count if number is None else number)}", session, keep, hours)

    def _write_as_latest(
        self, prefix: str, session: Session | None = None, keep: int = 0, hours: float | None = None
    ) -> str:
        values = self._values(session)
        with core.eager_scope():
            holders = {key: core.make_variable(value, "value", Role.STATE) for key, value in values.items()}
            return core.Saver(holders, keep, hours).save(None, prefix)

    def read(self, save_path: Any, options: Any = None) -> LoadStatus:
        if save_path is None:
            return LoadStatus(self, None)
        restoration = Restoration(local_path(save_path))
        restoration.start(self)
        if self._root is not None and self in deferred.waiting:
            # The root may outlive this object.
            deferred.waiting[self._root] = deferred.waiting[self]
        return LoadStatus(self, restoration)

    def restore(self, save_path: Any, options: Any = None) -> LoadStatus:
        _ = self.save_counter
        exported = save_path and Path(local_path(save_path), "variables", "variables")
        return self.read(exported if exported and exported.with_suffix(".index").exists() else save_path)

    @property
    def _handle(self) -> core.Saver:
        """For an Estimator, whose Scaffold may have it as its saver."""
        graph = ObjectGraph(self)
        handles = {key: each._handle for key, each in graph.variables.items() if not each._is_eager}
        description = tf.constant(graph.description.SerializeToString())
        with tf.init_scope():
            handles[GRAPH_KEY] = core.make_variable(description, GRAPH_KEY, Role.SETTING)
        return core.Saver(handles, 5, None)


def _session_in(options: Any, session: Session | None) -> Session | None:
    """TF 1 has the session where TF 2 has the options."""
    return options if isinstance(options, Session) else session


class CheckpointManager:
    """Numbers a Checkpoint's files, and deletes the old ones."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Any,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Variable | None = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], object] | None = None,
    ) -> None:
        if max_to_keep is not None and max_to_keep < 1:
            raise ValueError(f"max_to_keep is {max_to_keep}; it must be positive, or None to keep all.")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("A checkpoint_interval needs a step_counter.")
        self.checkpoint, self.directory, self.checkpoint_interval = (
            checkpoint,
            local_path(directory),
            checkpoint_interval,
        )
        self._path = f"{self.directory.rstrip('/')}/{checkpoint_name}"
        self._rotation = max_to_keep or 0, keep_checkpoint_every_n_hours or None
        self._step_counter, self._init_fn = step_counter, init_fn
        self._last_step: int | None = None

    @property
    def latest_checkpoint(self) -> str | None:
        return latest_checkpoint(self.directory)

    @property
    def checkpoints(self) -> list[str]:
        state = get_checkpoint_state(self.directory)
        return state.all_model_checkpoint_paths if state else []

    def save(self, checkpoint_number: Any = None, check_interval: bool = True, options: Any = None) -> str | None:
        if self.checkpoint_interval is not None:
            step, last = _as_int(self._step_counter), self._last_step
            if last is not None and (step == last or (check_interval and step < last + self.checkpoint_interval)):
                return None
            self._last_step = step
        number = None if checkpoint_number is None else _as_int(checkpoint_number)
        return self.checkpoint._save_numbered(self._path, number, None, *self._rotation)

    def restore_or_initialize(self) -> str | None:
        if (newest := self.latest_checkpoint) is not None:
            self.checkpoint.restore(newest)
            if self.checkpoint_interval is not None:
                self._last_step = _as_int(self._step_counter)
        elif self._init_fn is not None:
            self._init_fn()
        return newest


def _as_int(number: Any) -> int:
    return int(number.eval() if tf.is_tensor(number) and not core.executing_eagerly() else number)
