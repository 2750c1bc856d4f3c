"""The hooks that stop, feed and log. The methods of a LibraryHook serve its subclasses and MonitoredSession."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import _reckon as core
from reckon._estimator.calling import PathLike, path_text, whole
from reckon._estimator.hook import (
    LibraryHook,
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
)
from reckon._framework import graph
from reckon._framework.log import NOTICE, logger
from reckon._framework.session import Session
from reckon._framework.tensor import Operation, Tensor, convert_to_tensor
from reckon._framework.tracing import RunOptions, Timeline
from reckon._framework.variables import Variable, find_variable
from reckon.errors import NanLossDuringTrainingError


def global_step_for(hook: object) -> Variable:
    collected = graph.get_default_graph().get_collection(graph.GraphKeys.GLOBAL_STEP)
    step: Variable | None = collected[0] if collected else find_variable("global_step")
    if step is None:
        raise RuntimeError(f"A {type(hook).__name__} needs a global step. Call tf.train.get_or_create_global_step().")
    return step


def _tensor_for(tensor_or_name: Any) -> Tensor:
    if isinstance(tensor_or_name, str):
        return graph.get_default_graph().get_tensor_by_name(tensor_or_name)
    return tensor_or_name._tensor if isinstance(tensor_or_name, Operation) else convert_to_tensor(tensor_or_name)


class LoggingTensorHook(LibraryHook):
    """Its lines show without a call of set_verbosity."""

    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[dict[Any, Any]], object] | None = None,
    ) -> None:
        is_periodic = every_n_iter is not None or every_n_secs is not None
        if (every_n_iter is not None and every_n_secs is not None) or not (is_periodic or at_end):
            raise ValueError("A LoggingTensorHook needs either every_n_iter or every_n_secs, or else at_end.")
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"every_n_iter is {every_n_iter}; it must be positive.")
        self._tensors = dict(tensors) if isinstance(tensors, Mapping) else {each: each for each in tensors}
        self._tag_order = list(self._tensors)
        self._period = whole(every_n_iter), every_n_secs
        self._timer = SecondOrStepTimer(every_n_secs, every_n_iter) if is_periodic else SecondOrStepTimer(np.inf)
        self._log_at_end, self._formatter = at_end, formatter

    def _to_library(self) -> core.Hook:
        return core.Hook.late(self._for_this_graph)

    def _for_this_graph(self) -> core.Hook:
        tags = {str(getattr(tag, "name", tag)): tag for tag in self._tensors}
        tensors = [(label, _tensor_for(self._tensors[tag])) for label, tag in tags.items()]
        line: Any = self._formatter and (lambda got: self._line({tags[key]: got[key].numpy() for key in tags}))
        return core.logging_tensor_hook(tensors, *self._period, bool(self._log_at_end), line)

    def _line(self, values: dict[Any, Any]) -> str:
        if self._formatter is not None:
            return str(self._formatter(values))
        return ", ".join(f"{getattr(tag, 'name', tag)} = {values[tag]!s}" for tag in self._tag_order)

    def _log_tensors(self, tensor_values: dict[Any, Any]) -> None:
        self._timer.update_last_triggered_step(self._iter_count)
        logger.log(NOTICE, "%s", self._line(tensor_values))

    def begin(self) -> None:
        self._timer.reset()
        self._iter_count = 0
        self._current_tensors = {tag: _tensor_for(each) for tag, each in self._tensors.items()}

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        self._should_trigger = any(self._period) and self._timer.should_trigger_for_step(self._iter_count)
        return SessionRunArgs(self._current_tensors) if self._should_trigger else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._should_trigger:
            self._log_tensors(run_values.results)
        self._iter_count += 1

    def end(self, session: Session) -> None:
        if self._log_at_end:
            self._log_tensors(session.run(self._current_tensors))


class StopAtStepHook(LibraryHook):
    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("A StopAtStepHook needs either num_steps or last_step.")
        self._num_steps, self._last_step = whole(num_steps), whole(last_step)

    def _to_library(self) -> core.Hook:
        return core.stop_at_step_hook(self._num_steps, self._last_step)

    def begin(self) -> None:
        self._global_step_tensor = global_step_for(self)

    def after_create_session(self, session: Session, coord: Any) -> None:
        if self._num_steps is not None:
            self._last_step = session.run(self._global_step_tensor) + self._num_steps

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(self._global_step_tensor)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if run_context.session.run(self._global_step_tensor) >= self._last_step:
            run_context.request_stop()


class NanTensorHook(LibraryHook):
    def __init__(self, loss_tensor: Any, fail_on_nan_loss: bool = True) -> None:
        self._loss_tensor, self._fail_on_nan_loss = loss_tensor, fail_on_nan_loss

    def _to_library(self) -> core.Hook:
        return core.Hook.late(lambda: core.nan_tensor_hook(_tensor_for(self._loss_tensor), self._fail_on_nan_loss))

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(self._loss_tensor)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if not np.isnan(run_values.results).any():
            return
        if self._fail_on_nan_loss:
            raise NanLossDuringTrainingError
        logger.warning("Stopping, since the loss is NaN.")
        run_context.request_stop()


class FinalOpsHook(SessionRunHook):
    def __init__(self, final_ops: Any, final_ops_feed_dict: Any = None) -> None:
        self._final_ops, self._final_ops_feed_dict = final_ops, final_ops_feed_dict
        self.final_ops_values: Any = None

    def end(self, session: Session) -> None:
        if self._final_ops is not None:
            self.final_ops_values = session.run(self._final_ops, self._final_ops_feed_dict)


class FeedFnHook(SessionRunHook):
    def __init__(self, feed_fn: Callable[[], Any]) -> None:
        self.feed_fn = feed_fn

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(None, self.feed_fn())


class GlobalStepWaiterHook(SessionRunHook):
    def __init__(self, wait_until_step: int) -> None:
        self._wait_until_step = wait_until_step

    def begin(self) -> None:
        self._global_step_tensor = global_step_for(self)

    def after_create_session(self, session: Session, coord: Any) -> None:
        while session.run(self._global_step_tensor) < self._wait_until_step:
            time.sleep(0.1)


class ProfilerHook(LibraryHook):
    """Writes timeline-N.json so often. In an Estimator it also logs where the time went, and needs no period."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: PathLike = "",
        show_dataflow: bool = True,
        show_memory: bool = False,
    ) -> None:
        self._period, self._output_dir = (whole(save_steps), save_secs), path_text(output_dir) or "."
        self._show_dataflow, self._show_memory = bool(show_dataflow), bool(show_memory)
        self._to_library()  # It checks the arguments.

    def _to_library(self) -> core.Hook:
        return core.profiler_hook(*self._period, self._output_dir, self._show_dataflow, self._show_memory)

    def begin(self) -> None:
        self._timer = SecondOrStepTimer(every_steps=self._period[0], every_secs=self._period[1])
        self._global_step_tensor = global_step_for(self)

    def after_create_session(self, session: Session, coord: Any) -> None:
        self._step = int(session.run(self._global_step_tensor))
        self._timer.update_last_triggered_step(self._step)

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        self._is_due = self._timer.should_trigger_for_step(self._step + 1)
        return SessionRunArgs(None, options=RunOptions(RunOptions.FULL_TRACE)) if self._is_due else None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        before, self._step = self._step, int(run_context.session.run(self._global_step_tensor))
        if self._is_due:
            self._timer.update_last_triggered_step(step := max(self._step, before + 1))
            timeline = Timeline(run_values.run_metadata.step_stats)
            path = Path(self._output_dir, f"timeline-{step}.json")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(timeline.generate_chrome_trace_format(self._show_dataflow, self._show_memory), "utf-8")
