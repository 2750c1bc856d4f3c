"""Ops that are run for what they do, and the order in which they run."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.nest import flatten, map_structure
from reckon._framework.tensor import Operation, Tensor, convert_to_tensor, named


class _Initializers(dict[int, Operation]):
    """A graph's ops that initialize variables, by their nodes, for when they are asked for by name."""


def as_effects(ops: Any) -> list[Tensor]:
    """What must run for any nest of ops, tensors and variables to be done."""
    tensors = []
    for op in flatten(ops, expand_composites=True):
        if isinstance(op, Operation):
            tensors.append(op._tensor)
        elif op is not None:
            tensors.append(convert_to_tensor(op).op._tensor)
    return tensors


def as_effect(ops: Any) -> Tensor | None:
    """The same as one tensor, which is how the library takes a `train_op`. None for no ops."""
    tensors = as_effects(ops)
    return core.group(tensors) if len(tensors) > 1 else next(iter(tensors), None)


def as_result(tensor: Tensor) -> Tensor | Operation:
    """What the library gave, as the user expects it."""
    return Operation(tensor) if tensor._handle.dtype is core.DType.void else tensor


def side_effect(tensor: Tensor, name: str | None) -> Operation | None:
    """What the user gets of an op that checks or prints. Eagerly it has run already."""
    if core.executing_eagerly():
        return None
    if (pending := graph.side_effects.get()) is not None:
        pending.append(tensor)
    return Operation(named(tensor, name))


def after_side_effects(result: Any) -> Any:
    """The result of a dataset's function, whose checks and prints run without being asked for."""
    if not (pending := graph.side_effects.get()):
        return result
    with core.control_dependencies(pending):
        return map_structure(
            lambda x: core.identity(x, "") if isinstance(x, Tensor) else x, result, expand_composites=True
        )


class _InOrder(list[Tensor]):
    """The side effects of a tf.function, among which are its writes to variables."""


@contextmanager
def in_order() -> Iterator[list[Tensor]]:
    outer = graph.side_effects.set(pending := _InOrder())
    try:
        yield pending
    finally:
        graph.side_effects.reset(outer)


def after_earlier_effects() -> AbstractContextManager[None]:
    pending = graph.side_effects.get()
    return core.control_dependencies(pending) if pending and isinstance(pending, _InOrder) else nullcontext()


def note_write(write: Tensor) -> None:
    if isinstance(pending := graph.side_effects.get(), _InOrder):
        pending.append(write)


def operation_of(tensor: Tensor, owner: graph.Graph) -> Operation:
    return owner._data.local(_Initializers).get(tensor._handle.node) or Operation(tensor)


def group(*inputs: Any, name: str | None = None) -> Operation | None:
    if core.executing_eagerly():
        return None
    variables = [each for op in flatten(inputs) if isinstance(op, Operation) for each in op._initializes]
    return initializing(variables, name, after=inputs)


def no_op(name: str | None = None) -> Operation | None:
    return group(name=name)


def initializing(variables: list[core.Variable], name: str | None, after: Any = ()) -> Operation:
    """An op by which Session.run gives the variables their initial values, one after the other, as a graph cannot."""
    operation = Operation(named(core.group(as_effects(after)), name), tuple(variables))
    if variables:
        graph.current_data().local(_Initializers)[operation._tensor._handle.node] = operation
    return operation


def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    if control_inputs is None or core.executing_eagerly():
        return core.no_control_dependencies()
    ops = flatten(list(control_inputs))
    variables = [each for op in ops if isinstance(op, Operation) for each in op._initializes]
    assignments = [each.assign(each.initial_value) for each in variables if each.initial_value is not None]
    return core.control_dependencies(as_effects(ops) + assignments)
