"""The optimizers that took the legacy ones' names in Keras 2.11.

Eagerly they have their own arithmetic and checkpoint keys. In a graph they are the legacy ones, into which an Estimator
converts them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import _reckon as core
import reckon as tf
from reckon._framework import deferred
from reckon._framework.tensor import Tensor
from reckon._framework.variables import Variable
from reckon._training import keras_optimizers as legacy
from reckon._training.dense import cast
from reckon._training.keras_optimizer import Optimizer
from reckon._training.optimizer import Pairs, is_keyed

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Adamax", "Ftrl", "Lion", "Nadam", "Optimizer", "RMSprop"]


class _Newer(Optimizer):
    """A Checkpoint has its slots in one list, and not beside their variables."""

    # That list has these for each variable in turn, and then each other kind of slot for all variables.
    _interleaved: ClassVar[tuple[str, ...]] = ()

    def _listed_slots(self) -> list[Variable]:
        each = [self._slots_of(variable, make=False) for variable in list(self._state.trained.values())]
        later = [name for name in next(iter(each), ()) if name not in self._interleaved]
        later.sort(key=["rms", "momentum", "mg", "vhat"].index)
        first = [slots[name] for slots in each for name in self._interleaved]
        return first + [slots[name] for name in later for slots in each]

    @property
    def _lists_its_slots(self) -> bool:
        return core.executing_eagerly()

    def _trackable_children(self) -> dict[str, Any]:
        if not self._lists_its_slots:
            return super()._trackable_children()
        own = {"_iterations": self.iterations, "_learning_rate": self.learning_rate}
        scalars = {f"_{name}": each for name, each in self._state.scalars.items() if name != "iter"}
        return own | scalars | {"_variables": [self.iterations, *self._listed_slots()]}

    def build(self, var_list: Iterable[Variable]) -> None:
        super().build(var_list)
        deferred.settle()

    def _transformed(self, pairs: Pairs) -> Pairs:
        if not core.executing_eagerly():
            return super()._transformed(pairs)
        if not self._state.trained:
            self.build(variable for _, variable in pairs)
        pairs = super()._transformed(pairs)
        if not self._moves_idle_rows():
            return pairs
        return [(g if is_keyed(variable) else tf.convert_to_tensor(g), variable) for g, variable in pairs]

    def _moves_idle_rows(self) -> bool:
        """Whether a sparse step changes the rows that it has no gradient for, or their slots."""
        return bool(self._rule_slots())


class _Composed(_Newer):
    """Eagerly its step is made of ops, since the library has only the legacy rule."""

    @property
    def _is_built_in(self) -> bool:  # type: ignore[override]
        return not core.executing_eagerly()

    def _create_slots(self, var_list: list[Variable]) -> None:
        self._refuse_keyed_tables(var_list)
        for variable in var_list:
            for name in self._rule_slots():
                self.add_slot(variable, name)

    def _find_slot(self, variable: Variable, name: str) -> Variable | None:
        return super()._find_slot(variable, name) if self._is_built_in else self._state.slots.get((id(variable), name))

    def _averaged(self, variable: Variable, slot: str, value: Tensor, keep: float) -> Tensor:
        average = self.get_slot(variable, slot)
        return tf.convert_to_tensor(average.assign(keep * average + (1 - keep) * value))


class SGD(_Newer, legacy.SGD):
    def _listed_slots(self) -> list[Variable]:
        if self._rule_slots():
            return super()._listed_slots()
        # Keras stores a momentum even where it has no use for one.
        return [self.add_slot(variable, "momentum") for variable in list(self._state.trained.values())]


class Adagrad(_Newer, legacy.Adagrad):
    _interleaved = ("accumulator",)

    def _moves_idle_rows(self) -> bool:
        return False

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        """Epsilon is under the root, which is the same as starting the sum of squares with it."""
        legacy_rule = super()._make_rule(rate)
        start = sum(self._constants("initial_accumulator_value", "epsilon"))
        return core.adagrad(rate, start, 0.0) if core.executing_eagerly() else legacy_rule


class Adadelta(_Newer, legacy.Adadelta):
    _interleaved = ("accum_grad", "accum_var")


class Adam(_Newer, legacy.Adam):
    _interleaved = ("m", "v")


class AdamW(_Newer, legacy.AdamW):
    _interleaved = ("m", "v")


class Adamax(_Newer, legacy.Adamax):
    _interleaved = ("m", "v")


class Ftrl(_Newer, legacy.Ftrl):
    _interleaved = ("accumulator", "linear")


class RMSprop(_Composed, legacy.RMSprop):  # type: ignore[override]
    def _resource_apply_dense(self, grad: Tensor, handle: Variable) -> Any:
        rho, momentum, epsilon = self._constants("rho", "momentum", "epsilon")
        spread = self._averaged(handle, "rms", grad * grad, rho)
        if self.centered:
            spread -= tf.square(self._averaged(handle, "mg", grad, rho))
        step = self._decayed_lr(handle.dtype) * grad * tf.math.rsqrt(spread + epsilon)
        if momentum:
            velocity = self.get_slot(handle, "momentum")
            step = velocity.assign(momentum * velocity + step)
        return handle.assign_sub(step, read_value=False)


class Nadam(_Composed, legacy.Nadam):  # type: ignore[override]
    _interleaved = ("m", "v")

    def _create_slots(self, var_list: list[Variable]) -> None:
        super()._create_slots(var_list)
        self.add_weight("u_product", [], initializer="ones")

    def _momentum(self, steps_ahead: int) -> Tensor:
        """It rises towards beta_1."""
        step = cast(self.iterations + steps_ahead, tf.float32)
        return tf.convert_to_tensor(self._constants("beta_1")[0] * (1 - 0.5 * 0.96**step))

    def _apply_own_rule(self, pairs: Pairs) -> Any:
        product = self.add_weight("u_product", [], initializer="ones")
        product.assign(product * self._momentum(1))
        return super()._apply_own_rule(pairs)

    def _resource_apply_dense(self, grad: Tensor, handle: Variable) -> Any:
        beta_1, beta_2, epsilon = self._constants("beta_1", "beta_2", "epsilon")
        scalars = self._momentum(1), self._momentum(2), self._state.scalars["u_product"], self.iterations + 1
        now, following, product, step = (cast(each, handle.dtype) for each in scalars)
        mean, square = self._averaged(handle, "m", grad, beta_1), self._averaged(handle, "v", grad * grad, beta_2)
        direction = following * mean / (1 - product * following) + (1 - now) * grad / (1 - product)
        size = self._decayed_lr(handle.dtype) / (tf.sqrt(square / (1 - beta_2**step)) + epsilon)
        return handle.assign_sub(size * direction, read_value=False)


class Lion(_Composed):
    _is_built_in = False

    def __init__(
        self, learning_rate: Any = 0.0001, beta_1: float = 0.9, beta_2: float = 0.99, name: str = "Lion", **kwargs: Any
    ) -> None:
        super().__init__(name, **kwargs)
        self._rate.value = learning_rate
        self._hyper.update(beta_1=beta_1, beta_2=beta_2)

    def _rule_slots(self) -> Sequence[str]:
        return ["momentum"]

    def _resource_apply_dense(self, grad: Tensor, handle: Variable) -> Any:
        direction = tf.sign(self.beta_1 * self.get_slot(handle, "momentum") + (1 - self.beta_1) * grad)
        with tf.control_dependencies([direction]):
            average = self._averaged(handle, "momentum", grad, self.beta_2)
        return tf.group(average, handle.assign_sub(self._decayed_lr(handle.dtype) * direction, read_value=False))


_BY_NAME = {name.lower(): globals()[name] for name in __all__ if name != "Optimizer"}


def get(identifier: Any, use_legacy_optimizer: bool = False) -> Any:
    """From an optimizer, its name in any case, or what `serialize` gave."""
    config = {"class_name": identifier, "config": {}} if isinstance(identifier, str) else identifier
    return deserialize(config) if isinstance(config, dict) and not use_legacy_optimizer else legacy.get(identifier)


def deserialize(
    config: dict[str, Any], custom_objects: dict[str, Any] | None = None, use_legacy_format: bool = False
) -> Any:
    name = config["class_name"]
    newer = {name: _BY_NAME[name.lower()]} if name.lower() in _BY_NAME else {}
    return legacy.deserialize(config, newer | (custom_objects or {}))
