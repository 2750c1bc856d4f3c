"""tf.train.Supervisor, which came before MonitoredTrainingSession."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reckon._estimator.calling import PathLike, path_text
from reckon._estimator.coordinator import Coordinator
from reckon._estimator.monitored_session import ChiefSessionCreator
from reckon._estimator.scaffold import Scaffold
from reckon._framework.config import ConfigProto
from reckon._framework.graph import Graph, get_default_graph
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse
from reckon._framework.session import Session
from reckon._training.saver import Saver
from reckon._training.steps import get_global_step
from reckon._training.writers import FileWriter


class Supervisor:
    """It starts no threads: checkpoints and summaries are written when they are due in a call of `should_stop`."""

    USE_DEFAULT: Any = 0

    def __init__(
        self,
        graph: Graph | None = None,
        *,
        is_chief: bool = True,
        init_op: Any = USE_DEFAULT,
        init_feed_dict: Any = None,
        local_init_op: Any = USE_DEFAULT,
        logdir: PathLike | None = None,
        summary_op: Any = USE_DEFAULT,
        saver: Any = USE_DEFAULT,
        global_step: Any = USE_DEFAULT,
        save_summaries_secs: float = 120,
        save_model_secs: float = 600,
        recovery_wait_secs: float = 30,  # For a chief, which is the only role here.
        stop_grace_secs: float = 120,
        checkpoint_basename: str = "model.ckpt",
        summary_writer: Any = USE_DEFAULT,
        init_fn: Callable[[Session], Any] | None = None,
    ) -> None:
        from reckon.compat.v1 import summary

        def chosen(given: Any, usual: Callable[[], Any] = lambda: None) -> Any:
            return usual() if given is self.USE_DEFAULT else given

        if not is_chief:
            refuse("A Supervisor on a worker", "For a cluster, use train_and_evaluate with TF_CONFIG.")
        self._graph, self._logdir = graph or get_default_graph(), path_text(logdir)
        self.is_chief, self.coord, self._grace = True, Coordinator(), stop_grace_secs
        self.save_model_secs, self.save_summaries_secs = save_model_secs, save_summaries_secs
        self.save_path = self._logdir and str(Path(self._logdir, checkpoint_basename))
        with self._graph.as_default():
            self.saver, self.global_step = chosen(saver, Saver), chosen(global_step, get_global_step)
            self.summary_op = chosen(summary_op, summary.merge_all)
            self._scaffold = Scaffold(
                init_op=chosen(init_op),
                init_feed_dict=init_feed_dict,
                init_fn=None if init_fn is None else lambda _, session: init_fn(session),
                local_init_op=chosen(local_init_op),
                saver=self.saver,
            )
        self.summary_writer = chosen(summary_writer, lambda: self._logdir and FileWriter(self._logdir))
        self._session: Session | None = None
        self._saved_at = self._summarized_at = -float("inf")

    def prepare_or_wait_for_session(
        self, master: str = "", config: ConfigProto | None = None, *, start_standard_services: bool = True
    ) -> Session:
        with self._graph.as_default():
            session = ChiefSessionCreator(self._scaffold, master, config, self._logdir).create_session()
        self.coord.clear_stop()
        if start_standard_services:
            self.start_standard_services(session)
        return session

    def start_standard_services(self, sess: Session) -> None:
        self._session, self._summarized_at = sess, time.monotonic()
        self._serve()

    def start_queue_runners(self, sess: Session, queue_runners: object = None) -> list[Any]:
        """Input reads ahead by itself."""
        return []

    @contextmanager
    def managed_session(
        self,
        master: str = "",
        config: ConfigProto | None = None,
        start_standard_services: bool = True,
        close_summary_writer: bool = True,
    ) -> Iterator[Session]:
        session = self.prepare_or_wait_for_session(master, config, start_standard_services=start_standard_services)
        try:
            yield session
        except Exception as error:
            self.request_stop(error)
        finally:
            session.close()
            self.stop()

    def _serve(self) -> None:
        session, now = self._session, time.monotonic()
        if session is None or not self._logdir:
            return
        if self.saver and 0 < (self.save_model_secs or 0) <= now - self._saved_at:
            self._saved_at = now
            self.saver.save(session, self.save_path, self.global_step)
        if self.summary_op is not None and 0 < (self.save_summaries_secs or 0) <= now - self._summarized_at:
            self._summarized_at = now
            self.summary_computed(session, session.run(self.summary_op))

    def summary_computed(self, sess: Session, summary: Any, global_step: Any = None) -> None:
        if not self.summary_writer:
            raise RuntimeError("To write summaries, a Supervisor needs a logdir or a summary_writer.")
        if global_step is None and self.global_step is not None:
            global_step = sess.run(self.global_step)
        self.summary_writer.add_summary(summary, global_step)

    def should_stop(self) -> bool:
        if not self.coord.should_stop():
            self._serve()
        return self.coord.should_stop()

    def request_stop(self, ex: Any = None) -> None:
        self.coord.request_stop(ex)

    def stop(self, threads: Any = None, close_summary_writer: bool = True, ignore_live_threads: bool = False) -> None:
        self._session = None
        self.request_stop()
        if self.summary_writer:
            self.summary_writer.flush()
        self.coord.join(threads, self._grace, ignore_live_threads)

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)
