"""What TF 1's optimizers and Keras' have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import _reckon as core
import reckon as tf
from reckon._framework import graph
from reckon._framework.arguments import static
from reckon._framework.effects import control_dependencies, group
from reckon._framework.gradients import GradientTape, gradients, to_core
from reckon._framework.nest import flatten
from reckon._framework.refusal import refuse
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor
from reckon._framework.variables import Variable, wrap_variable

# Gradients, which may be None, with their variables.
type Pairs = list[tuple[Any, Variable]]

_HOOKS = ("_create_slots", "_apply_dense", "_apply_sparse", "_resource_apply_dense", "_resource_apply_sparse")


def current(rate: Any) -> Tensor:
    """A learning rate as a scalar, from a number, a tensor, a variable or a function of no arguments."""
    tensor = convert_to_tensor(rate() if callable(rate) else rate, dtype_hint=tf.float32)
    return tensor if tensor.ndim == 0 else tf.reshape(tensor, [])


def constants(**settings: TensorLike) -> list[float]:
    return [float(static(value() if callable(value) else value, name)) for name, value in settings.items()]


def overrides(instance: object, method: str) -> bool:
    """Whether it comes from a class of the user's."""
    owner = next((kind for kind in type(instance).__mro__ if method in vars(kind)), None)
    return owner is not None and not owner.__module__.startswith("reckon.")


def gradients_of(loss: Any, var_list: Callable[[], Iterable[Variable]] | None, grad_loss: TensorLike) -> Pairs:
    """`loss` is a tensor of a graph, or a function. Without `var_list`, it is for the variables that the loss uses."""
    if not callable(loss):
        if core.executing_eagerly():
            raise RuntimeError("Eagerly, `loss` must be a function that computes it. Or use a GradientTape.")
        assert var_list is not None
        variables = list(var_list())
        floats = [variable for variable in variables if variable.dtype.is_floating]
        found = dict(zip(map(id, floats), gradients(loss, floats, grad_loss), strict=True))
        return [(found.get(id(variable)), variable) for variable in variables]
    with GradientTape() as tape:
        value = loss()
    variables = list(tape.watched_variables() if var_list is None else var_list())
    return list(zip(tape.gradient(value, variables, grad_loss), variables, strict=True))


def with_gradients(grads_and_vars: Iterable[tuple[Any, Variable]]) -> Pairs:
    pairs = list(grads_and_vars)
    if not pairs:
        raise ValueError("There are no variables to optimize.")
    for _, variable in pairs:
        if not isinstance(variable, Variable):
            raise TypeError(f"Each pair must be (gradient, variable), and one ends in {variable!r:.100}.")
    if all(gradient is None for gradient, _ in pairs):
        names = ", ".join(variable.name for _, variable in pairs[:5])
        raise ValueError(
            f"No gradients provided for any variable: the loss depends on none of {names}. Look for an op without a "
            "gradient on the way, such as argmax or a cast to an integer."
        )
    return [pair for pair in pairs if pair[0] is not None]


def is_keyed(variable: Variable) -> bool:
    """Only a keyed table has no fixed number of rows."""
    return not variable.shape.is_fully_defined()


def without_repeats(gradient: IndexedSlices) -> IndexedSlices:
    ids, places = tf.unique(gradient.indices)
    rows = core.unsorted_segment_sum(convert_to_tensor(gradient.values), places, tf.size(ids))
    return IndexedSlices(rows, ids, gradient.dense_shape)


@dataclass
class State:
    """What an optimizer has made in one graph, or in eager code."""

    rule: core.Optimizer | None = None
    trained: dict[int, Variable] = field(default_factory=dict)
    counter: Variable | None = None
    # These two are for a rule of the user's.
    slots: dict[tuple[int, str], Variable] = field(default_factory=dict)
    scalars: dict[str, Variable] = field(default_factory=dict)


class _States(dict["OptimizerBase", State]):
    pass


class OptimizerBase:
    """A built-in optimizer has the library make its steps. One of the user's overrides methods that give the ops."""

    _name: str
    _is_built_in: ClassVar[bool] = False
    # TensorFlow's names for the library's slots, where they differ.
    _library_slots: ClassVar[dict[str, str]] = {}

    @property
    def _lists_its_slots(self) -> bool:
        """Whether a Checkpoint finds them among its children."""
        return False

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        raise NotImplementedError

    def _library_rate(self) -> core.LearningRate:
        raise NotImplementedError

    def _rule_slots(self) -> Sequence[str]:
        return ()

    @property
    def _state(self) -> State:
        if core.executing_eagerly():
            state: State = vars(self).get("_eager_state") or vars(self).setdefault("_eager_state", State())
            return state
        return graph.current_data().local(_States).setdefault(self, State())

    def _rule(self) -> core.Optimizer:
        state = self._state
        if state.rule is None:
            if replaced := [hook for hook in _HOOKS if overrides(self, hook)]:
                refuse(f"Overriding {replaced[0]} of a built-in optimizer", "Derive from the Optimizer class itself.")
            state.rule = self._make_rule(self._library_rate())
        return state.rule

    def _apply_rule(self, pairs: Pairs, step: Variable | None) -> Tensor:
        self._state.trained.update((id(variable), variable) for _, variable in pairs)
        given = [to_core(gradient, variable) for gradient, variable in pairs]
        return self._rule().apply_gradients(given, None if step is None else step._handle)

    def _refuse_keyed_tables(self, variables: Iterable[Variable]) -> None:
        """Only the library's rules give rows to new ids."""
        for variable in filter(is_keyed, variables):
            remedy = "Use one of tf.keras.optimizers.legacy or tf.compat.v1.train."
            refuse(f"Training the keyed table {variable.name} with {type(self).__name__}", remedy)

    def _constrained(self, update: Any, pairs: Pairs, name: str | None) -> Operation | None:
        with control_dependencies([update]):
            projections = [each.assign(each.constraint(each.read_value())) for _, each in pairs if each.constraint]
        return group(update, projections, name=name)

    def get_slot_names(self) -> list[str]:
        return sorted({*self._rule_slots(), *(name for _, name in self._state.slots)})

    def _find_slot(self, variable: Variable, name: str) -> Variable | None:
        state = self._state
        if name in self._rule_slots() and id(variable) in state.trained:
            return wrap_variable(self._rule().get_slot(variable._handle, self._library_slots.get(name, name)))
        return state.slots.get((id(variable), name))

    def _add_slot(self, variable: Variable, name: str, initial_value: Any, full_name: str) -> Variable:
        state = self._state
        state.trained[id(variable)] = variable
        if (id(variable), name) not in state.slots:
            state.slots[id(variable), name] = Variable(initial_value, False, name=full_name + "/")
        return state.slots[id(variable), name]

    def _variables(self) -> list[Variable]:
        state = self._state
        made = state.rule.variables([each._handle for each in state.trained.values()]) if state.rule else []
        return [*map(wrap_variable, made), *state.scalars.values(), *state.slots.values()]

    def _slots_of(self, variable: Variable, *, make: bool) -> dict[str, Variable]:
        """For a Checkpoint, which has them made before the first step if it has values for them."""
        if make and self._is_built_in:
            self._state.trained[id(variable)] = variable
        elif make:
            self._create_slots([variable])
        found = {name: self._find_slot(variable, name) for name in self.get_slot_names()}
        return {name: slot for name, slot in found.items() if slot is not None}

    def _create_slots(self, var_list: list[Variable]) -> None:
        pass


def listed(var_list: Any) -> Callable[[], list[Variable]]:
    """`var_list` may be a function, for variables that computing the loss makes."""
    return lambda: flatten(var_list() if callable(var_list) else var_list)
