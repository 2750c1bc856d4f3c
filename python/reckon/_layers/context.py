"""What a layer needs to know of the calls around it, and of the graph that it is used in."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import _reckon as core
from reckon._framework import graph


@dataclass(frozen=True)
class Call:
    training: Any = None
    is_frozen: bool = False  # Within a layer that is not trainable.
    is_symbolic: bool = False  # Only to lay out a functional model, or to make variables.
    outermost: object = None  # The same for all calls within one.


class _Thread(threading.local):
    call = Call()


_thread = _Thread()


def current_call() -> Call:
    return _thread.call


@contextmanager
def calling(call: Call) -> Iterator[None]:
    outer, _thread.call = _thread.call, call
    try:
        yield
    finally:
        _thread.call = outer


@dataclass
class KerasState:
    """Each graph has one, and so has eager code."""

    name_counts: Counter[str] = field(default_factory=Counter)
    learning_phase: Any = None
    # The graph is only a sketch, from which eager code learns shapes. What must outlast it is made eagerly.
    is_sketch: bool = False
    sketch: graph.Graph | None = None
    session: Any = None


def state() -> KerasState:
    return graph.current_data().local(KerasState)


@contextmanager
def lifted() -> Iterator[None]:
    """For making variables: leaves a sketch, but not its name scope."""
    if not state().is_sketch:
        yield
        return
    prefix = graph.name_prefix()
    with core.eager_scope(), graph.name_scope(prefix):
        yield


@contextmanager
def sketching() -> Iterator[None]:
    """For calls on tensors that have no value. In a graph they add their ops to that."""
    if not core.executing_eagerly():
        with calling(Call(is_symbolic=True)):
            yield
        return
    eager, prefix = state(), graph.name_prefix()
    eager.sketch = eager.sketch or graph.Graph()
    with eager.sketch.as_default(), graph.name_scope(prefix), calling(Call(is_symbolic=True)):
        state().is_sketch = graph.current_data().is_eager_function = True
        yield


def next_uid(prefix: str = "") -> int:
    with lifted():
        state().name_counts[prefix] += 1
        return state().name_counts[prefix]


def unique_name(base: str) -> str:
    """ "dense", then "dense_1", and so on."""
    earlier = next_uid(base) - 1
    return f"{base}_{earlier}" if earlier else base
