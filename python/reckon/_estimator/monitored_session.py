"""A session that restores or initializes its variables, and calls hooks around each run."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NoReturn, Self

from reckon._estimator.calling import PathLike, path_text
from reckon._estimator.coordinator import Coordinator
from reckon._estimator.hook import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues, checked_hooks
from reckon._estimator.run_config import UNSET
from reckon._estimator.saving_hooks import CheckpointSaverHook, StepCounterHook, SummarySaverHook
from reckon._estimator.scaffold import Scaffold
from reckon._framework.config import ConfigProto
from reckon._framework.graph import Graph
from reckon._framework.refusal import refuse
from reckon._framework.session import Session
from reckon._framework.tracing import RunMetadata, wants_trace
from reckon._framework.variables import global_variables, local_variables, variables_initializer
from reckon.errors import OutOfRangeError

type Hooks = Iterable[SessionRunHook] | None


class SessionCreator:
    def create_session(self) -> Session:
        raise NotImplementedError(f"{type(self).__name__} needs a method `create_session`.")


class ChiefSessionCreator(SessionCreator):
    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: ConfigProto | None = None,
        checkpoint_dir: PathLike | None = None,
        checkpoint_filename_with_path: PathLike | None = None,
    ) -> None:
        if checkpoint_dir and checkpoint_filename_with_path:
            raise ValueError("Give checkpoint_dir or checkpoint_filename_with_path, not both.")
        self._scaffold, self._master, self._config = scaffold or Scaffold(), master, config
        self._folder, self._checkpoint = path_text(checkpoint_dir), path_text(checkpoint_filename_with_path)

    def create_session(self) -> Session:
        from reckon.compat.v1 import train

        scaffold, session = self._scaffold.finalize(), Session(self._master or "", config=self._config)
        checkpoint = self._checkpoint or (self._folder and train.latest_checkpoint(self._folder))
        session.run(variables_initializer(global_variables() + local_variables()))
        if checkpoint and scaffold.saver:
            scaffold.saver.restore(session, checkpoint)
        else:
            if scaffold.init_op is not None:
                session.run(scaffold.init_op, scaffold.init_feed_dict)
            if scaffold.init_fn is not None:
                scaffold.init_fn(session)
        session.run(scaffold.local_init_op, scaffold.local_init_feed_dict)
        return session


class MonitoredSession:
    """The end of the input ends its `with` block quietly. It starts no threads, so it needs no grace period."""

    class StepContext:
        def __init__(self, session: Session, run_with_hooks_fn: Callable[..., Any]) -> None:
            self.session, self.run_with_hooks = session, run_with_hooks_fn

        def request_stop(self) -> NoReturn:
            raise StopIteration

    def __init__(
        self, session_creator: SessionCreator | None = None, hooks: Hooks = None, stop_grace_period_secs: float = 120
    ) -> None:
        self._hooks, self._coordinator = checked_hooks(hooks), Coordinator()
        for hook in self._hooks:
            hook.begin()
        self._sess = (session_creator or ChiefSessionCreator()).create_session()
        self._is_closed = False
        for hook in self._hooks:
            hook.after_create_session(self._sess, self._coordinator)

    @property
    def graph(self) -> Graph:
        return self._sess.graph

    def should_stop(self) -> bool:
        return self._is_closed or self._coordinator.should_stop()

    def run(
        self, fetches: Any, feed_dict: Any = None, options: object = None, run_metadata: RunMetadata | None = None
    ) -> Any:
        if self.should_stop():
            raise RuntimeError(
                "The session was asked to stop, so it cannot run. Loop `while not session.should_stop()`."
            )
        context = SessionRunContext(SessionRunArgs(fetches, feed_dict), self._sess)
        feeds, wanted = dict(feed_dict or {}), {-1: fetches}
        for place, hook in enumerate(self._hooks):
            asked = hook.before_run(context) or SessionRunArgs(None)
            if asked.fetches is not None:
                wanted[place] = asked.fetches
            if twice := feeds.keys() & (asked.feed_dict or {}).keys():
                raise RuntimeError(f"{type(hook).__name__} feeds {twice.pop()}, which is fed already.")
            feeds.update(asked.feed_dict or {})
            if wants_trace(asked.options) and not wants_trace(options):
                options = asked.options
        metadata = run_metadata or RunMetadata()
        results = self._sess.run(wanted, feeds, options, metadata)
        for place, hook in enumerate(self._hooks):
            hook.after_run(context, SessionRunValues(results.get(place), options, metadata))
        if context.stop_requested:
            self._coordinator.request_stop()
        return results[-1]

    def run_step_fn(self, step_fn: Callable[[StepContext], Any]) -> Any:
        return step_fn(self.StepContext(self._sess, self.run))

    def close(self) -> None:
        self._close(calls_hooks=True)

    def _close(self, *, calls_hooks: bool) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        try:
            for hook in self._hooks if calls_hooks else ():
                hook.end(self._sess)
        finally:
            self._coordinator.request_stop()
            with suppress(OutOfRangeError):
                self._coordinator.join()
            self._sess.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> bool:
        is_in_order = kind is None or issubclass(kind, OutOfRangeError | StopIteration)
        self._close(calls_hooks=is_in_order)
        return is_in_order


class SingularMonitoredSession(MonitoredSession):
    def __init__(
        self,
        hooks: Hooks = None,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: ConfigProto | None = None,
        checkpoint_dir: PathLike | None = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: PathLike | None = None,
    ) -> None:
        super().__init__(
            ChiefSessionCreator(scaffold, master, config, checkpoint_dir, checkpoint_filename_with_path), hooks
        )

    def raw_session(self) -> Session:
        return self._sess


def _period(steps: Any, secs: Any, default: tuple[int | None, float | None]) -> tuple[Any, Any]:
    if steps is UNSET and secs is UNSET:
        return default
    return None if steps is UNSET else steps or None, None if secs is UNSET else secs or None


def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    checkpoint_dir: PathLike | None = None,
    scaffold: Scaffold | None = None,
    hooks: Hooks = None,
    chief_only_hooks: Hooks = None,
    save_checkpoint_secs: float | None = UNSET,
    save_summaries_steps: int | None = UNSET,
    save_summaries_secs: float | None = UNSET,
    config: ConfigProto | None = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,  # For a chief, which is the only role here.
    save_checkpoint_steps: int | None = UNSET,
    summary_dir: PathLike | None = None,
    save_graph_def: bool = True,
) -> MonitoredSession:
    if not is_chief:
        refuse("A MonitoredTrainingSession on a worker", "For a cluster, use train_and_evaluate with TF_CONFIG.")
    scaffold, every_hook = scaffold or Scaffold(), list(chief_only_hooks or ())
    if events := summary_dir or checkpoint_dir:
        if log_step_count_steps:
            every_hook.append(StepCounterHook(log_step_count_steps, output_dir=events))
        steps, secs = _period(save_summaries_steps, save_summaries_secs, (100, None))
        if steps or secs:
            every_hook.append(SummarySaverHook(steps, secs, events, scaffold=scaffold))
    steps, secs = _period(save_checkpoint_steps, save_checkpoint_secs, (None, 600))
    if checkpoint_dir and (steps or secs):
        every_hook.append(CheckpointSaverHook(checkpoint_dir, secs, steps, scaffold=scaffold))
    return MonitoredSession(
        ChiefSessionCreator(scaffold, master, config, checkpoint_dir), [*every_hook, *(hooks or ())]
    )
