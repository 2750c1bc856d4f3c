"""The ready-made hooks that write checkpoints and event files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import _reckon as core
from reckon._estimator.calling import PathLike, path_text, whole
from reckon._estimator.hook import (
    CheckpointSaverListener,
    LibraryHook,
    SecondOrStepTimer,
    SessionRunArgs,
    SessionRunContext,
    SessionRunValues,
    to_library_listeners,
)
from reckon._estimator.hooks import global_step_for
from reckon._estimator.scaffold import Scaffold, one_summary
from reckon._framework.log import logger
from reckon._framework.session import Session


class CheckpointSaverHook(LibraryHook):
    """No graph is written beside a checkpoint, whatever `save_graph_def` says, and none is needed to restore one."""

    def __init__(
        self,
        checkpoint_dir: PathLike,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Scaffold | None = None,
        listeners: Iterable[CheckpointSaverListener] | None = None,
        save_graph_def: bool = True,
    ) -> None:
        if saver is not None and scaffold is not None:
            raise ValueError("A CheckpointSaverHook takes a saver or a scaffold, not both.")
        self._checkpoint_dir, self._basename = path_text(checkpoint_dir), checkpoint_basename
        self._save_path = str(Path(self._checkpoint_dir, checkpoint_basename))
        self._period = save_secs, whole(save_steps)
        self._timer = SecondOrStepTimer(*self._period)
        self._saver, self._scaffold, self._listeners = saver, scaffold, list(listeners or ())

    def _to_library(self) -> core.Hook:
        saver, listeners = (
            self._saver or (self._scaffold and self._scaffold.saver),
            to_library_listeners(self._listeners),
        )
        handle = saver._handle if saver else None
        return core.checkpoint_saver_hook(self._checkpoint_dir, *self._period, handle, self._basename, listeners)

    def _get_saver(self) -> Any:
        return self._saver or self._chosen_scaffold.finalize().saver

    def _save(self, session: Session, step: int) -> bool:
        """Returns whether a listener wants to stop."""
        self._timer.update_last_triggered_step(step)
        for listener in self._listeners:
            listener.before_save(session, step)
        with session.graph.as_default():
            self._get_saver().save(session, self._save_path, global_step=step)
        verdicts = [listener.after_save(session, step) for listener in self._listeners]
        return any(verdicts)

    def begin(self) -> None:
        self._global_step_tensor = global_step_for(self)
        self._chosen_scaffold = self._scaffold or Scaffold()
        for listener in self._listeners:
            listener.begin()

    def after_create_session(self, session: Session, coord: Any) -> None:
        self._save(session, session.run(self._global_step_tensor))

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(self._global_step_tensor)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = run_context.session.run(self._global_step_tensor)
        if self._timer.should_trigger_for_step(step) and self._save(run_context.session, step):
            run_context.request_stop()

    def end(self, session: Session) -> None:
        step = session.run(self._global_step_tensor)
        if step != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self._listeners:
            listener.end(session, step)


class _WritingHook(LibraryHook):
    def __init__(self, steps: int | None, secs: float | None, output_dir: PathLike | None, writer: Any) -> None:
        self._period = whole(steps), secs
        self._timer = SecondOrStepTimer(secs, steps)
        self._output_dir, self._summary_writer = path_text(output_dir), writer

    def _destination(self) -> tuple[str, Any]:
        return (self._output_dir, None) if self._summary_writer is None else ("", self._summary_writer._handle)

    def begin(self) -> None:
        from reckon.compat.v1 import summary

        self._global_step_tensor = global_step_for(self)
        if self._summary_writer is None and self._output_dir:
            self._summary_writer = summary.FileWriter(self._output_dir)

    def end(self, session: Session) -> None:
        if self._summary_writer is not None:
            self._summary_writer.flush()


class StepCounterHook(_WritingHook):
    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: PathLike | None = None,
        summary_writer: Any = None,
    ) -> None:
        super().__init__(every_n_steps, every_n_secs, output_dir, summary_writer)

    def _to_library(self) -> core.Hook:
        return core.step_counter_hook(*self._period, *self._destination())

    def _log_and_record(self, elapsed_steps: int, elapsed_time: float, global_step: int) -> None:
        from reckon.compat import v1

        rate = elapsed_steps / elapsed_time
        logger.info("step %d: %.1f steps/s", global_step, rate)
        if self._summary_writer is not None:
            value = v1.Summary.Value(tag="global_step/sec", simple_value=rate)
            self._summary_writer.add_summary(v1.Summary(value=[value]), global_step)

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(self._global_step_tensor)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._timer.should_trigger_for_step(step := run_values.results + 1):
            seconds, steps = self._timer.update_last_triggered_step(step)
            if seconds:
                self._log_and_record(steps, seconds, step)


class SummarySaverHook(_WritingHook):
    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: PathLike | None = None,
        summary_writer: Any = None,
        scaffold: Scaffold | None = None,
        summary_op: Any = None,
    ) -> None:
        if scaffold is not None and summary_op is not None:
            raise ValueError("A SummarySaverHook takes a scaffold or a summary_op, not both.")
        super().__init__(save_steps, save_secs, output_dir, summary_writer)
        self._scaffold, self._summary_op = scaffold, summary_op

    def _get_summary_op(self) -> Any:
        return self._summary_op if self._scaffold is None else self._scaffold.summary_op

    def _to_library(self) -> core.Hook:
        return core.Hook.late(
            lambda: core.summary_saver_hook(*self._period, *self._destination(), one_summary(self._get_summary_op()))
        )

    def begin(self) -> None:
        super().begin()
        self._next_step: int | None = None

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        self._request_summary = self._next_step is None or self._timer.should_trigger_for_step(self._next_step)
        fetches = {"global_step": self._global_step_tensor}
        if self._request_summary and (summaries := self._get_summary_op()) is not None:
            fetches["summary"] = summaries if isinstance(summaries, list) else [summaries]  # type: ignore[assignment]
        return SessionRunArgs(fetches)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        step = run_values.results["global_step"] + 1
        self._next_step = step + 1
        if self._request_summary and self._summary_writer is not None:
            self._timer.update_last_triggered_step(step)
            for summary in run_values.results.get("summary", ()):
                self._summary_writer.add_summary(summary, step)
