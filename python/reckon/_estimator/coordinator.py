"""Stops a group of threads together."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from reckon.errors import OutOfRangeError


class Coordinator:
    def __init__(self, clean_stop_exception_types: Iterable[type[BaseException]] | None = None) -> None:
        self._clean = (OutOfRangeError,) if clean_stop_exception_types is None else tuple(clean_stop_exception_types)
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._error: BaseException | None = None
        self.joined = False

    def request_stop(self, ex: Any = None) -> None:
        """`join` raises the first request's exception, which may also be given as `sys.exc_info()`."""
        error = ex[1] if isinstance(ex, tuple) else ex
        with self._lock:
            if not self._stop.is_set() and not isinstance(error, self._clean):
                self._error = error
            self._stop.set()

    def clear_stop(self) -> None:
        with self._lock:
            self._error, self.joined = None, False
            self._stop.clear()

    def should_stop(self) -> bool:
        return self._stop.is_set()

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        return self._stop.wait(timeout)

    @contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.request_stop(sys.exc_info())

    def register_thread(self, thread: threading.Thread) -> None:
        self._threads.append(thread)

    def raise_requested_exception(self) -> None:
        if self._error is not None:
            raise self._error

    def join(
        self,
        threads: Iterable[threading.Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: bool = False,
    ) -> None:
        everyone, self._threads = [*self._threads, *(threads or ())], []
        while any(thread.is_alive() for thread in everyone) and not self.wait_for_stop(0.05):
            pass
        for thread in everyone:
            thread.join(stop_grace_period_secs)
        self.joined = True
        self.raise_requested_exception()
        if (late := [thread.name for thread in everyone if thread.is_alive()]) and not ignore_live_threads:
            raise RuntimeError(f"These threads did not stop within {stop_grace_period_secs} s: {', '.join(late)}.")


def start_queue_runners(
    sess: object = None, coord: object = None, daemon: bool = True, start: bool = True, collection: object = None
) -> list[threading.Thread]:
    """Input reads ahead by itself, so there are no threads to start."""
    return []
