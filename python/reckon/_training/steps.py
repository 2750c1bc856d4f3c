"""The global step."""

from contextlib import nullcontext
from typing import Any

import _reckon as core
from reckon._framework.graph import Graph, GraphKeys, get_default_graph, init_scope
from reckon._framework.variables import Variable, find_variable, wrap_variable


def get_global_step(graph: Graph | None = None) -> Any:
    with graph.as_default() if graph else nullcontext():
        listed = get_default_graph().get_collection(GraphKeys.GLOBAL_STEP)
        step = listed[0] if listed else find_variable("global_step")
    if step is not None:
        assert_global_step(step)
    return step


def create_global_step(graph: Graph | None = None) -> Variable:
    if get_global_step(graph) is not None:
        raise ValueError("There is a global step already. Use get_or_create_global_step.")
    with graph.as_default() if graph else nullcontext(), init_scope():
        step = wrap_variable(core.global_step())
        if core.executing_eagerly():
            get_default_graph().add_to_collection(GraphKeys.GLOBAL_STEP, step)
    return step


def get_or_create_global_step(graph: Graph | None = None) -> Any:
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step


def global_step(sess: Any, global_step_tensor: Any) -> int:
    return int(global_step_tensor if sess is None else sess.run(global_step_tensor))


def assert_global_step(global_step_tensor: Any) -> None:
    if not global_step_tensor.dtype.is_integer or global_step_tensor.shape.rank:
        raise TypeError(f"The global step must be an integer scalar, not {global_step_tensor!r}.")
