"""Runs a graph by hand."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import _reckon as core
from reckon._framework.config import ConfigProto
from reckon._framework.fetches import Fetches, as_feeds
from reckon._framework.graph import Graph, get_default_graph
from reckon._framework.nearest import explain_missing_member
from reckon._framework.readiness import answers
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor
from reckon._framework.tracing import RunMetadata, StepStats, wants_trace
from reckon._framework.variables import Variable


class _Defaults(threading.local):
    def __init__(self) -> None:
        self.sessions: list[Session] = []


_defaults = _Defaults()


class Session:
    """Holds the values of a graph's variables and the positions of its input. Runs on several threads take turns."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None) -> None:
        refuse_if_set("tf.Session", "For a cluster, use train_and_evaluate with TF_CONFIG.", target=target or None)
        config = config or ConfigProto()
        if (threads := config._threads()) is not None:
            core.set_num_threads(threads)
        self._start(core.Session((graph or get_default_graph())._handle, config._core()))

    @classmethod
    def _of(cls, handle: core.Session) -> Self:
        """For one that an Estimator made."""
        session = cls.__new__(cls)
        session._start(handle)
        return session

    def _start(self, handle: core.Session) -> None:
        self._open_handle: core.Session | None = handle
        self.graph = Graph(handle.graph)
        self._lock = threading.RLock()
        self._contexts = ExitStack()
        self._ready: set[int] = set()

    def _require_open(self) -> core.Session:
        if self._open_handle is None:
            raise RuntimeError("This Session is closed.")
        return self._open_handle

    @contextmanager
    def _handle(self) -> Iterator[core.Session]:
        with self._lock:
            yield self._require_open()

    def run(
        self,
        fetches: Any,
        feed_dict: Mapping[Any, Any] | None = None,
        options: object = None,
        run_metadata: RunMetadata | None = None,
    ) -> Any:
        is_traced = wants_trace(options)
        wanted, feeds = Fetches(fetches, self.graph), as_feeds(feed_dict, self.graph)
        with self._lock:
            handle = self._require_open()
            if wanted.initializes:
                handle.reinitialize(wanted.initializes)
            feeds += answers(handle, self.graph, self._ready)
            if not is_traced or run_metadata is None:
                return wanted.results(handle.run(wanted.tensors, feeds))
            trace = core.SessionTrace(handle)
            try:
                return wanted.results(handle.run(wanted.tensors, feeds))
            finally:
                run_metadata.step_stats = StepStats(trace.finish())

    def make_callable(self, fetches: Any, feed_list: list[Any] | None = None) -> Callable[..., Any]:
        return lambda *values: self.run(fetches, dict(zip(feed_list or [], values, strict=True)))

    def _set_value(self, variable: Variable, value: Tensor) -> None:
        with self._handle() as handle:
            handle.set_value(variable._handle, value)

    @contextmanager
    def as_default(self) -> Iterator[Self]:
        _defaults.sessions.append(self)
        try:
            yield self
        finally:
            _defaults.sessions.remove(self)

    def close(self) -> None:
        with self._lock:
            self._open_handle = None

    def __enter__(self) -> Self:
        self._contexts.enter_context(self.graph.as_default())
        return self._contexts.enter_context(self.as_default())

    def __exit__(self, *exception: object) -> None:
        self._contexts.close()
        self.close()

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class InteractiveSession(Session):
    """The default session, until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None) -> None:
        super().__init__(target, graph, config)
        if graph is not None:
            self._contexts.enter_context(graph.as_default())
        self._contexts.enter_context(self.as_default())

    def close(self) -> None:
        self._contexts.close()
        super().close()


def get_default_session() -> Session | None:
    return _defaults.sessions[-1] if _defaults.sessions else None


def require_session(session: Session | None) -> Session:
    if (found := session or get_default_session()) is None:
        raise ValueError("There is no default session. Pass one as `session`, or open one with `with tf.Session():`.")
    return found
