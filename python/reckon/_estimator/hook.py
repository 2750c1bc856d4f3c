"""What a hook or a listener is, and how the library's step loop calls one."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import _reckon as core
from reckon._framework import graph
from reckon._framework.fetches import Fetches, as_feeds
from reckon._framework.session import Session
from reckon._framework.tensor import Tensor
from reckon._framework.tracing import RunMetadata, StepStats, wants_trace


class SessionRunArgs(NamedTuple):
    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    def __init__(self, original_args: SessionRunArgs, session: Session) -> None:
        self.original_args, self.session = original_args, session
        self.stop_requested = False

    def request_stop(self) -> None:
        """The step that is under way is finished first."""
        self.stop_requested = True


class SessionRunHook:
    """Steps run without Python unless a hook overrides `before_run` or `after_run`."""

    def begin(self) -> None:
        """The graph is built, and ops can still be added to it."""

    def after_create_session(self, session: Session, coord: Any) -> None:
        """The variables have their values."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Returns what else to fetch and feed in the step."""

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """`run_values.results` has what `before_run` asked for."""

    def end(self, session: Session) -> None:
        """Not called after an error."""


class LibraryHook(SessionRunHook):
    """One that the library has too. An Estimator runs that in its place, but not in the place of a subclass."""

    def _to_library(self) -> core.Hook:
        raise NotImplementedError


class CheckpointSaverListener:
    def begin(self) -> None:
        """The graph is built, and ops can still be added to it."""

    def before_save(self, session: Session, global_step_value: int) -> None:
        """Also called for the step that training starts from."""

    def after_save(self, session: Session, global_step_value: int) -> bool | None:
        """Returns True to stop training."""

    def end(self, session: Session, global_step_value: int) -> None:
        """After the last save."""


class SecondOrStepTimer:
    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if (every_secs is None) == (every_steps is None):
            raise ValueError("Give a period either in seconds or in steps.")
        self._every_secs, self._every_steps = every_secs, every_steps
        self.reset()

    def reset(self) -> None:
        self._last: tuple[float, int] | None = None

    def should_trigger_for_step(self, step: int) -> bool:
        if self._last is None or step == self._last[1]:
            return self._last is None
        if self._every_secs is not None:
            return time.monotonic() >= self._last[0] + self._every_secs
        return bool(step >= self._last[1] + (self._every_steps or 0))

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """Returns the seconds and the steps since the last call. The first gives None for both."""
        last, self._last = self._last, (time.monotonic(), step)
        return (None, None) if last is None else (self._last[0] - last[0], step - last[1])

    def last_triggered_step(self) -> int | None:
        return None if self._last is None else self._last[1]


def checked_hooks(hooks: Iterable[Any] | None) -> tuple[SessionRunHook, ...]:
    given = tuple(hooks or ())
    for hook in given:
        if not isinstance(hook, SessionRunHook):
            raise TypeError(f"A hook must be a tf.estimator.SessionRunHook, not {hook!r:.100}.")
    return given


class StepFetches(list[Any]):
    """What each step of a graph computes, for a hook's `original_args`."""


class _HookDriver:
    """As in TensorFlow, the hook's methods run with the model's graph as the default one."""

    _context: SessionRunContext
    _fetches: Fetches | None = None
    _options: Any = None
    _trace: core.SessionTrace | None = None

    def __init__(self, hook: SessionRunHook) -> None:
        self._hook = hook

    def begin(self) -> None:
        self._step = SessionRunArgs(graph.current_data().local(StepFetches))
        self._hook.begin()

    def after_create_session(self, handle: core.Session) -> None:
        from reckon._estimator.coordinator import Coordinator

        session = Session._of(handle)
        session.graph.finalize()
        self._context = SessionRunContext(self._step, session)
        with session.graph._handle.open():
            self._hook.after_create_session(session, Coordinator())

    def before_run(self) -> tuple[list[Tensor], list[tuple[Tensor, Tensor]]]:
        owner = self._context.session.graph
        with owner._handle.open():
            wanted = self._hook.before_run(self._context)
        self._finish_trace()  # Of a step that was lost.
        if wanted is None:
            self._fetches = self._options = None
            return [], []
        self._options = wanted.options
        if wants_trace(wanted.options):
            self._trace = core.SessionTrace(self._context.session._require_open())
        self._fetches = None if wanted.fetches is None else Fetches(wanted.fetches, owner)
        return self._fetches.tensors if self._fetches else [], as_feeds(wanted.feed_dict, owner)

    def _finish_trace(self) -> RunMetadata:
        trace, self._trace = self._trace, None
        return RunMetadata(StepStats(trace.finish())) if trace else RunMetadata()

    def after_run(self, values: list[Tensor]) -> bool:
        metadata = self._finish_trace()
        results = self._fetches.results(values) if self._fetches else None
        with self._context.session.graph._handle.open():
            self._hook.after_run(self._context, SessionRunValues(results, self._options, metadata))
        return self._context.stop_requested

    def end(self) -> None:
        self._finish_trace()
        session = self._context.session
        del self._context
        with session.graph._handle.open():
            self._hook.end(session)


class _ListenerDriver:
    def __init__(self, listener: CheckpointSaverListener) -> None:
        self._listener = listener
        self.begin = listener.begin

    def _call(self, method: Any, handle: core.Session, step: int) -> Any:
        session = Session._of(handle)
        with session.graph._handle.open():
            return method(session, step)

    def before_save(self, handle: core.Session, step: int) -> None:
        self._call(self._listener.before_save, handle, step)

    def after_save(self, handle: core.Session, step: int) -> bool:
        return bool(self._call(self._listener.after_save, handle, step))

    def end(self, handle: core.Session, step: int) -> None:
        self._call(self._listener.end, handle, step)


def driven_hook(hook: SessionRunHook, every_steps: int) -> core.Hook:
    """Its `before_run` and `after_run` are called in one of so many steps, or with 0 in none."""
    return core.Hook.of(_HookDriver(hook), every_steps)


def _library_hook(hook: SessionRunHook) -> core.Hook:
    if isinstance(hook, LibraryHook) and "_to_library" in vars(type(hook)):
        return hook._to_library()
    methods = (getattr(method, "__func__", None) for method in (hook.before_run, hook.after_run))
    is_idle = tuple(methods) == (SessionRunHook.before_run, SessionRunHook.after_run)
    return driven_hook(hook, 0 if is_idle else 1)


def to_library_hooks(hooks: Iterable[Any] | None) -> list[core.Hook]:
    return [_library_hook(hook) for hook in checked_hooks(hooks)]


def to_library_listeners(listeners: Iterable[Any] | None) -> list[core.Listener]:
    given = list(listeners or ())
    for listener in given:
        if not isinstance(listener, CheckpointSaverListener):
            raise TypeError(f"A listener must be a tf.estimator.CheckpointSaverListener, not {listener!r:.100}.")
    return [core.Listener.of(_ListenerDriver(listener)) for listener in given]
