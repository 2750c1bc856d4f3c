"""Hooks that evaluate, and hooks that end training when its evaluations say so."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import _reckon as core
from reckon._estimator.calling import Function, PathLike, path_text, whole
from reckon._estimator.estimator import Estimator, Hooks
from reckon._estimator.hook import LibraryHook, SessionRunContext, SessionRunValues, driven_hook
from reckon._estimator.hooks import StopAtStepHook
from reckon._framework.refusal import refuse
from reckon._framework.session import Session


class _StoppingHook(LibraryHook):
    def __init__(self, handle: core.Hook) -> None:
        self._handle = handle

    def _to_library(self) -> core.Hook:
        return self._handle

    def begin(self) -> None:
        refuse("Early stopping outside an Estimator", "Call request_stop from a hook of your own.")


def _period(secs: float | None, steps: int | None) -> tuple[float | None, int | None]:
    """The library's own default is to look after each evaluation, and every 60 seconds too."""
    if secs is not None and steps is not None:
        raise ValueError("Both run_every_secs and run_every_steps are set. Pass run_every_secs=None.")
    return None if secs == 60 else secs, whole(steps)


def _options(
    eval_dir: PathLike | None, min_steps: int, secs: float | None, steps: int | None
) -> core.EarlyStoppingOptions:
    return core.EarlyStoppingOptions(path_text(eval_dir), int(min_steps), *_period(secs, steps))


def stop_if_higher_hook(
    estimator: Estimator,
    metric_name: str,
    threshold: float,
    eval_dir: PathLike | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> LibraryHook:
    options = _options(eval_dir, min_steps, run_every_secs, run_every_steps)
    return _StoppingHook(core.stop_if_higher_hook(estimator._library(), metric_name, float(threshold), options))


def stop_if_lower_hook(
    estimator: Estimator,
    metric_name: str,
    threshold: float,
    eval_dir: PathLike | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> LibraryHook:
    options = _options(eval_dir, min_steps, run_every_secs, run_every_steps)
    return _StoppingHook(core.stop_if_lower_hook(estimator._library(), metric_name, float(threshold), options))


def stop_if_no_increase_hook(
    estimator: Estimator,
    metric_name: str,
    max_steps_without_increase: int,
    eval_dir: PathLike | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> LibraryHook:
    options = _options(eval_dir, min_steps, run_every_secs, run_every_steps)
    return _StoppingHook(
        core.stop_if_no_increase_hook(estimator._library(), metric_name, int(max_steps_without_increase), options)
    )


def stop_if_no_decrease_hook(
    estimator: Estimator,
    metric_name: str,
    max_steps_without_decrease: int,
    eval_dir: PathLike | None = None,
    min_steps: int = 0,
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> LibraryHook:
    options = _options(eval_dir, min_steps, run_every_secs, run_every_steps)
    return _StoppingHook(
        core.stop_if_no_decrease_hook(estimator._library(), metric_name, int(max_steps_without_decrease), options)
    )


def make_early_stopping_hook(
    estimator: Estimator,
    should_stop_fn: Callable[[], Any],
    run_every_secs: float | None = 60,
    run_every_steps: int | None = None,
) -> LibraryHook:
    period = _period(run_every_secs, run_every_steps)
    return _StoppingHook(core.make_early_stopping_hook(estimator._library(), lambda: bool(should_stop_fn()), *period))


def make_stop_at_checkpoint_step_hook(
    estimator: Estimator, last_step: int, wait_after_file_check_secs: float = 30
) -> StopAtStepHook:
    """A cluster's job lasts until the chief has saved, so no worker has to wait for the file."""
    return StopAtStepHook(last_step=last_step)


def read_eval_metrics(eval_dir: PathLike) -> dict[int, dict[str, float]]:
    """The evaluations in a folder's event files, by their steps in order."""
    from reckon.compat.v1 import train

    history: dict[int, dict[str, float]] = {}
    for path in sorted(Path(path_text(eval_dir)).glob("events.out.tfevents.*")):
        for event in train.summary_iterator(str(path)):
            if numbers := {
                each.tag: each.simple_value for each in event.summary.value if each.HasField("simple_value")
            }:
                history.setdefault(event.step, {}).update(numbers)
    return dict(sorted(history.items()))


class InMemoryEvaluatorHook(LibraryHook):
    """Evaluates the current weights at the start, periodically and at the end. They go by way of a temporary file."""

    def __init__(
        self,
        estimator: Estimator,
        input_fn: Function,
        steps: int | None = None,
        hooks: Hooks = None,
        name: str | None = None,
        every_n_iter: int = 100,
    ) -> None:
        if every_n_iter is None or every_n_iter <= 0:
            raise ValueError(f"every_n_iter is {every_n_iter}; it must be positive.")
        self._estimator, self._input_fn, self._steps, self._hooks = estimator, input_fn, steps, hooks
        self._name, self._every_n_iter = name, int(every_n_iter)
        self._steps_per_call = 1

    def _to_library(self) -> core.Hook:
        self._steps_per_call = self._every_n_iter
        return driven_hook(self, self._every_n_iter)

    def _evaluate(self, train_session: Session) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            checkpoint = self._saver.save(train_session, f"{folder}/model.ckpt")
            return self._estimator.evaluate(self._input_fn, self._steps, self._hooks, checkpoint, self._name)

    def begin(self) -> None:
        from reckon.compat.v1 import train

        self._saver, self._iter_count = train.Saver(), 0

    def after_create_session(self, session: Session, coord: Any) -> None:
        self._evaluate(session)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        self._iter_count += self._steps_per_call
        if self._iter_count % self._every_n_iter == 0:
            self._evaluate(run_context.session)

    def end(self, session: Session) -> None:
        self._evaluate(session)
