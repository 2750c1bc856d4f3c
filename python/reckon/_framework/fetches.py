"""What a run is asked for and given, in the forms that Session.run and hooks take."""

from collections.abc import Iterator, Mapping
from typing import Any

import _reckon as core
from reckon._framework import arrays
from reckon._framework.graph import Graph
from reckon._framework.nest import flatten, is_nested, pack_sequence_as
from reckon._framework.tensor import Operation, Tensor, is_dense
from reckon._framework.variables import Variable


class _Components(dict[int, tuple[Any, list[Any]]]):
    """The tensors of each sparse tensor that was fetched, so that the next run finds its plan again."""


class Fetches:
    """Any nest of tensors, ops, variables and their names. `tensors` is what the library must compute for it."""

    def __init__(self, fetches: Any, graph: Graph) -> None:
        self.tensors: list[Tensor] = []
        self.initializes: list[core.Variable] = []
        self._structure = fetches
        self._graph = graph
        self._is_flat = type(fetches) is list and not any(map(is_nested, fetches))
        self._leaves = [self._add(leaf) for leaf in (fetches if self._is_flat else flatten(fetches))]

    def _add(self, fetch: Any) -> Any:
        if isinstance(fetch, str):
            fetch = self._graph.as_graph_element(fetch)
        if isinstance(fetch, Variable) and fetch._read is not None:
            fetch = fetch._read
        elif isinstance(fetch, Variable):
            with self._graph.as_default():
                fetch = fetch._snapshot()
        if isinstance(fetch, Operation):
            self.initializes += fetch._initializes
            self.tensors.append(fetch._tensor)
        elif isinstance(fetch, Tensor):
            self.tensors.append(fetch)
        elif hasattr(fetch, "_fetched"):
            known = self._graph._data.local(_Components)
            if id(fetch) not in known:
                with self._graph.as_default():
                    known[id(fetch)] = fetch, fetch._components()
            return fetch, [None if part is None else self._add(part) for part in known[id(fetch)][1]]
        else:
            hint = " Eagerly an op gives None: call tf.compat.v1.disable_eager_execution() first." * (fetch is None)
            raise TypeError(f"{fetch!r:.100} cannot be fetched: it is no tensor, op, variable or name of one.{hint}")
        return fetch

    def results(self, values: list[Tensor]) -> Any:
        """NumPy values in the nest's structure, from one for each of `tensors`, which nothing may use after this."""
        rest = iter(values)
        leaves = [self._take(leaf, rest) for leaf in self._leaves]
        if self._is_flat:
            return leaves
        return pack_sequence_as(self._structure, leaves) if is_nested(self._structure) else leaves[0]

    def _take(self, leaf: Any, rest: Iterator[Tensor]) -> Any:
        if isinstance(leaf, tuple):
            return leaf[0]._fetched([None if part is None else self._take(part, rest) for part in leaf[1]])
        handle = next(rest)._handle
        if isinstance(leaf, Operation) or handle.dtype is core.DType.void:
            return None
        is_constant = leaf._handle.has_value
        return leaf.numpy() if is_constant else arrays.take_from(handle)


def _pairs(target: Any, value: Any, graph: Graph) -> Iterator[tuple[Tensor, Any]]:
    if isinstance(target, str):
        yield graph.get_tensor_by_name(target), value
    elif isinstance(target, Tensor):
        yield (target if target._origin is None else target._origin), value
    elif isinstance(target, Variable):
        raise TypeError(f"The variable {target.name} cannot be fed. Set it with load(), or with an assign op.")
    elif is_nested(target) or hasattr(target, "_components"):
        for inner in zip(target if is_nested(target) else target._components(), value, strict=True):
            yield from _pairs(*inner, graph)
    else:
        raise TypeError(f"The keys of a feed_dict are tensors or their names, not {target!r:.100}.")


def as_feeds(feed_dict: Mapping[Any, Any] | None, graph: Graph) -> list[tuple[Tensor, Tensor]]:
    feeds = []
    for key, given in (feed_dict or {}).items():
        for target, value in _pairs(key, given, graph):
            if is_dense(value):
                value = value._view("fed")
            elif target.dtype.is_integer and not hasattr(value, "__array__"):
                value = arrays._as_array(value)  # As NumPy would, it takes floats for integers too.
            feeds.append((target, arrays.from_value(value, target.dtype, casts=True)))
    return feeds
