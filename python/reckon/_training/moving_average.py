"""tf.train.ExponentialMovingAverage."""

from collections.abc import Iterable
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.effects import group
from reckon._framework.graph import GraphKeys, get_default_graph
from reckon._framework.refusal import refuse
from reckon._framework.tensor import Operation, Reference, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import get_variable, get_variable_scope, variable_scope
from reckon._framework.variables import Variable, global_variables, trainable_variables
from reckon._training.dense import cast
from reckon._training.optimizer import is_keyed


def assign_moving_average(
    variable: Variable, value: TensorLike, decay: TensorLike, zero_debias: bool = True, name: str | None = None
) -> Any:
    """With `zero_debias` it keeps the plain average beside the variable, which gets that less its pull towards 0."""
    rate = cast(1 - convert_to_tensor(decay, dtype_hint=variable.dtype), variable.dtype)
    if not zero_debias:
        return variable.assign_sub((variable - value) * rate, name=name)
    with variable_scope(None, variable.op.name) as scope:
        scope.set_regularizer(None)
        biased, count = (
            get_variable(part, shape, variable.dtype, tf.zeros_initializer(), trainable=False)
            for part, shape in (("biased", variable.shape), ("local_step", []))
        )
    unbiased = biased.assign_sub((biased - value) * rate) / (1 - (1 - rate) ** count.assign_add(1))
    return variable.assign(unbiased, name=name)


class ExponentialMovingAverage:
    """The average of a variable starts from its value, and that of a tensor from 0."""

    def __init__(
        self,
        decay: TensorLike,
        num_updates: TensorLike = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay, self._num_updates, self._zero_debias = decay, num_updates, zero_debias
        self.name = name
        self._averages: dict[Reference, Variable] = {}

    def apply(self, var_list: Iterable[Any] | None = None) -> Operation | None:
        decay = convert_to_tensor(self._decay, dtype_hint=tf.float32)
        if self._num_updates is not None:
            updates = cast(self._num_updates, decay.dtype)
            decay = tf.minimum(decay, (1 + updates) / (10 + updates))
        moves = []
        for source in trainable_variables() if var_list is None else var_list:
            if source.ref() not in self._averages:
                self._averages[source.ref()] = self._make_average(source)
            average = self._averages[source.ref()]
            debiases = self._zero_debias and not isinstance(source, Variable)
            moves.append(assign_moving_average(average, source, decay, debiases))
        return group(moves, name=self.name)

    def _make_average(self, source: Any) -> Variable:
        if not source.dtype.is_floating:
            raise TypeError(f"Only floats have a moving average, and {source.name} is {source.dtype.name}.")
        name = self.average_name(source) + "/"
        if isinstance(source, Variable):
            if is_keyed(source):
                refuse(f"A moving average of the keyed table {source.name}", "Leave it out of var_list.")
            if not core.executing_eagerly():
                get_default_graph().add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, source)
            return Variable(source.read_value, False, name=name)
        return Variable(lambda: tf.zeros(source.shape, source.dtype), False, name=name)

    def average(self, var: Any) -> Variable | None:
        return self._averages.get(var.ref())

    def average_name(self, var: Any) -> str:
        if (average := self.average(var)) is not None:
            return average.op.name
        return get_variable_scope()._inner(f"{var.op.name}/{self.name}")

    def variables_to_restore(self, moving_avg_variables: Iterable[Variable] | None = None) -> dict[str, Variable]:
        """For a Saver that gives each variable its stored average, and the others their own values."""
        if moving_avg_variables is None:
            listed = get_default_graph().get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES)
            moving_avg_variables = trainable_variables() + listed
        by_name = {self.average_name(variable): variable for variable in moving_avg_variables}
        averaged = set(map(id, by_name.values()))
        return {each.op.name: each for each in global_variables() if id(each) not in averaged} | by_name
