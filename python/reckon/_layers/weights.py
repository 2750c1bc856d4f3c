"""The part of a layer that keeps variables, and the losses and updates that come with them."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import _reckon as core
from reckon._autograph.function import append_tentatively
from reckon._framework import deferred, graph, nest
from reckon._framework.dtypes import as_dtype
from reckon._framework.effects import as_effects
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variable_scope import EagerVariableStore, initial_value
from reckon._framework.variables import Variable
from reckon._layers import constraints, context, initializers, regularizers, values
from reckon._layers.module import Module, distinct, members_in


@dataclasses.dataclass
class _Byproducts:
    """What a layer's calls have added in one graph, or eagerly in the latest call."""

    owner: graph.GraphData | None = None
    call: context.Call = dataclasses.field(default_factory=context.Call)
    inputs: list[Any] = dataclasses.field(default_factory=list)
    losses: list[Tensor] = dataclasses.field(default_factory=list)
    updates: list[Any] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class _Ledger:
    """Not a list or a dict, so that a search of the attributes passes it by."""

    added: list[tuple[str, Variable, bool]] = dataclasses.field(default_factory=list)
    penalties: list[Callable[[], Any]] = dataclasses.field(default_factory=list)
    byproducts: _Byproducts = dataclasses.field(default_factory=_Byproducts)
    store: EagerVariableStore | None = None


def _depends_on(result: Any, inputs: Any) -> bool:
    wanted = {x._handle.node for x in nest.flatten(inputs, expand_composites=True) if isinstance(x, Tensor)}
    pending, seen = as_effects(result), set()
    while pending:
        if (node := (tensor := pending.pop())._handle.node) in wanted:
            return True
        if node not in seen:
            seen.add(node)
            pending += core.op_inputs(tensor)
    return False


class WeightHolder(Module):
    def __init__(self, trainable: bool, dtype: Any) -> None:
        self._trainable, self._dtype = trainable, dtype and as_dtype(getattr(dtype, "name", dtype)).name
        self._ledger = _Ledger()

    @property
    def dtype(self) -> Any:
        return self._dtype

    compute_dtype = variable_dtype = dtype

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, value: bool) -> None:
        for layer in self._with_sublayers():
            layer._trainable = value

    @property
    def name_scope(self) -> AbstractContextManager[str]:
        return graph.name_scope(f"{graph.name_prefix()}{self.name}/")

    def _trackable_children(self) -> dict[str, Any]:
        children: dict[str, Any] = {name: variable for name, variable, _ in self._ledger.added}
        if self._ledger.store is not None:
            children["_tf1_style_var_store"] = {"_vars": dict(self._ledger.store._by_name)}
        return children | {
            name: value for name, value in vars(self).items() if next(members_in(value), None) is not None
        }

    def _sublayers(self) -> list[WeightHolder]:
        return [member for member in self._members() if isinstance(member, WeightHolder)]

    def _with_sublayers(self) -> list[WeightHolder]:
        return distinct([self, *(inner for layer in self._sublayers() for inner in layer._with_sublayers())])

    def add_weight(
        self,
        name: str | None = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        synchronization: Any = None,
        aggregation: object = None,
        *,
        collections: list[str] | None = None,
        caching_device: object = None,
        partitioner: object = None,
        experimental_autocast: bool = True,
    ) -> Variable:
        """As for tf.Variable, the options about placement and replicas change no result."""
        if trainable is None:
            trainable = getattr(synchronization, "name", None) != "ON_READ"
        with context.lifted():
            variable = self._make_variable(
                name or "Variable",
                TensorShape(() if shape is None else shape),
                as_dtype(dtype or self.dtype or "float32"),
                initializer,
                regularizers.get(regularizer),
                trainable=trainable,
                constraint=constraints.get(constraint),
                collections=collections,
            )
        self._track(name or f"unnamed_{len(self._ledger.added)}", variable, trainable=trainable)
        return variable

    def add_variable(self, *args: Any, **kwargs: Any) -> Variable:
        return self.add_weight(*args, **kwargs)

    def _make_variable(
        self, name: str, shape: TensorShape, dtype: Any, initializer: Any, regularizer: Any, **options: Any
    ) -> Variable:
        if not shape.is_fully_defined():
            raise ValueError(f"The weight {name!r} of {self.name} needs a fully known shape, not {shape}.")
        variable = Variable(lambda: initial_value(initializers.get(initializer), shape, dtype), name=name, **options)
        if regularizer is not None:
            self._ledger.penalties.append(functools.partial(regularizer, variable))
        return variable

    def _track(self, name: str, variable: Variable, *, trainable: bool) -> None:
        if all(variable is not each for _, each, _ in self._ledger.added):
            self._ledger.added.append((name, variable, trainable))
            deferred.settle()

    def _own_weights(self) -> tuple[list[Variable], list[Variable]]:
        """Those that train if the layer does, and the others."""
        trains = {id(variable): trainable for _, variable, trainable in self._ledger.added}
        found = [variable for _, variable, _ in self._ledger.added]
        for member in self._members():
            if not isinstance(member, WeightHolder):
                found += [member] if isinstance(member, Variable) else member.variables
        sides: tuple[list[Variable], list[Variable]] = [], []
        for variable in distinct(found):
            sides[not trains.get(id(variable), variable.trainable)].append(variable)
        return sides

    def _in_order(self, own: list[Variable], inner: Iterator[Variable]) -> list[Variable]:
        return distinct([*own, *inner])

    @property
    def trainable_weights(self) -> list[Variable]:
        if not self.trainable:
            return []
        return self._in_order(
            self._own_weights()[0], (v for layer in self._sublayers() for v in layer.trainable_weights)
        )

    @property
    def non_trainable_weights(self) -> list[Variable]:
        training, fixed = self._own_weights()
        inner = (v for layer in self._sublayers() for v in layer.non_trainable_weights)
        if self.trainable:
            return self._in_order(fixed, inner)
        frozen = (v for layer in self._sublayers() for v in layer.trainable_weights)
        return distinct([*frozen, *self._in_order(training + fixed, inner)])

    @property
    def weights(self) -> list[Variable]:
        return distinct(self.trainable_weights + self.non_trainable_weights)

    @property
    def variables(self) -> list[Variable]:
        return self.weights

    @property
    def trainable_variables(self) -> list[Variable]:
        return self.trainable_weights

    @property
    def non_trainable_variables(self) -> list[Variable]:
        return self.non_trainable_weights

    def get_weights(self) -> list[Any]:
        return values.batch_get_value(self.weights)

    def set_weights(self, weights: Any) -> None:
        own, given = self.weights, list(weights)
        if len(given) != len(own):
            raise ValueError(f"{self.name} has {len(own)} weights, and was given {len(given)}.")
        for variable, value in zip(own, given, strict=True):
            if not variable.shape.is_compatible_with(shape := convert_to_tensor(value).shape):
                raise ValueError(
                    f"{variable.name} has the shape {variable.shape}, and was given a value of shape {shape}."
                )
        values.batch_set_value(zip(own, given, strict=True))

    def count_params(self) -> int:
        return sum(variable.shape.num_elements() or 0 for variable in self.weights)

    def _byproducts(self) -> _Byproducts:
        if self._ledger.byproducts.owner is not graph.current_data():
            self._ledger.byproducts = _Byproducts(graph.current_data())
        return self._ledger.byproducts

    def _begin_call(self, call: context.Call, inputs: Any) -> None:
        last = self._byproducts().call
        if last.outermost is not call.outermost and (last.is_symbolic or core.executing_eagerly()):
            self._ledger.byproducts = _Byproducts(graph.current_data())
        self._ledger.byproducts.call = call
        if not core.executing_eagerly():
            self._ledger.byproducts.inputs.append(inputs)

    def add_loss(self, losses: Any, inputs: object = None) -> None:
        """What a loss depends on is read from the graph, so `inputs` adds nothing."""
        for loss in nest.flatten(losses):
            if callable(loss):
                self._ledger.penalties.append(loss)
            elif loss is not None:
                append_tentatively(self._byproducts().losses, convert_to_tensor(loss))

    def add_update(self, updates: Any, inputs: object = None) -> None:
        for update in nest.flatten(updates):
            if callable(update):
                update = None if context.current_call().is_frozen else update()
            if update is not None and not core.executing_eagerly():
                append_tentatively(self._byproducts().updates, update)

    def _penalties(self) -> list[Tensor]:
        stored = self._ledger.store.regularization_losses() if self._ledger.store else []
        return [
            convert_to_tensor(x) for x in (*(penalty() for penalty in self._ledger.penalties), *stored) if x is not None
        ]

    @property
    def losses(self) -> list[Tensor]:
        return [loss for layer in self._with_sublayers() for loss in (*layer._byproducts().losses, *layer._penalties())]

    @property
    def updates(self) -> list[Any]:
        """In a graph they are not in UPDATE_OPS, as they are not in TensorFlow. Eagerly they have happened."""
        return [update for layer in self._with_sublayers() if layer.trainable for update in layer._byproducts().updates]

    def _for_inputs(self, results: list[Any], inputs: Any) -> list[Any]:
        """Those that depend on the inputs, or with None those that depend on no call's."""
        if inputs is not None:
            return [result for result in results if _depends_on(result, inputs)]
        all_inputs = [layer._byproducts().inputs for layer in self._with_sublayers()]
        return [result for result in results if not _depends_on(result, all_inputs)]

    def get_losses_for(self, inputs: Any) -> list[Tensor]:
        return self._for_inputs(self.losses, inputs)

    def get_updates_for(self, inputs: Any) -> list[Any]:
        return self._for_inputs(self.updates, inputs)
