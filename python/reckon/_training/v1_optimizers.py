"""The optimizers of tf.compat.v1.train. The rate may be a tensor, and the other settings must be constants."""

from collections.abc import Sequence
from typing import Any, ClassVar

import _reckon as core
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike
from reckon._training.optimizer import constants, current
from reckon._training.v1_optimizer import Optimizer

__all__ = [
    "AdadeltaOptimizer",
    "AdagradOptimizer",
    "AdamOptimizer",
    "FtrlOptimizer",
    "GradientDescentOptimizer",
    "MomentumOptimizer",
    "ProximalAdagradOptimizer",
    "ProximalGradientDescentOptimizer",
    "RMSPropOptimizer",
]


class _BuiltIn(Optimizer):
    _is_built_in = True
    _slot_names: Sequence[str] = ()

    def __init__(self, learning_rate: Any, use_locking: bool, name: str, **settings: TensorLike) -> None:
        super().__init__(use_locking, name)
        self._learning_rate, self._settings = learning_rate, constants(**settings)
        self._make_rule(core.LearningRate.of_schedule(current))  # It checks the settings.

    @property
    def _lr(self) -> Any:
        return self._learning_rate

    @property
    def _lr_t(self) -> Tensor:
        return current(self._learning_rate)

    _learning_rate_tensor = _lr_t

    def _library_rate(self) -> core.LearningRate:
        rate = self._learning_rate
        if core.executing_eagerly() and not isinstance(rate, int | float):
            return core.LearningRate.of_schedule(lambda step: current(rate))
        return core.LearningRate.of_tensor(current(rate))

    def _rule_slots(self) -> Sequence[str]:
        return self._slot_names


class GradientDescentOptimizer(_BuiltIn):
    def __init__(self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> None:
        super().__init__(learning_rate, use_locking, name)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.v1_gradient_descent(rate)


class MomentumOptimizer(_BuiltIn):
    _slot_names = ("momentum",)

    def __init__(
        self,
        learning_rate: Any,
        momentum: TensorLike,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        self._use_nesterov = bool(use_nesterov)
        super().__init__(learning_rate, use_locking, name, momentum=momentum)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.v1_momentum(rate, self._settings[0], self._name, self._use_nesterov)


class AdagradOptimizer(_BuiltIn):
    _slot_names = ("accumulator",)

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        super().__init__(learning_rate, use_locking, name, initial_accumulator_value=initial_accumulator_value)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.v1_adagrad(rate, self._settings[0], self._name)


class AdadeltaOptimizer(_BuiltIn):
    _slot_names = ("accum", "accum_update")
    _library_slots: ClassVar = {"accum": "accum_grad", "accum_update": "accum_var"}

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: TensorLike = 0.95,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(learning_rate, use_locking, name, rho=rho, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        rho, epsilon = self._settings
        return core.v1_adadelta(rate, rho, epsilon, self._name)


class AdamOptimizer(_BuiltIn):
    _slot_names = ("m", "v")

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: TensorLike = 0.9,
        beta2: TensorLike = 0.999,
        epsilon: TensorLike = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(learning_rate, use_locking, name, beta1=beta1, beta2=beta2, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        beta1, beta2, epsilon = self._settings
        return core.v1_adam(rate, beta1, beta2, epsilon, self._name)

    def _get_beta_accumulators(self) -> tuple[Any, ...]:
        return tuple(self._trackable_children().values())


class FtrlOptimizer(_BuiltIn):
    _slot_names = ("accum", "linear")
    _library_slots: ClassVar = {"accum": "accumulator"}

    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: TensorLike = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: TensorLike = 0.0,
        l2_regularization_strength: TensorLike = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: TensorLike = 0.0,
        beta: TensorLike = None,
    ) -> None:
        refuse_if_set("FtrlOptimizer", "Use `name`.", accum_name=accum_name, linear_name=linear_name)
        super().__init__(
            learning_rate,
            use_locking,
            name,
            learning_rate_power=learning_rate_power,
            initial_accumulator_value=initial_accumulator_value,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
            l2_shrinkage_regularization_strength=l2_shrinkage_regularization_strength,
            beta=0.0 if beta is None else beta,
        )

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        power, initial, l1, l2, shrinkage, beta = self._settings
        return core.v1_ftrl(rate, power, initial, l1, l2, self._name, shrinkage, beta)


class RMSPropOptimizer(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any,
        decay: TensorLike = 0.9,
        momentum: TensorLike = 0.0,
        epsilon: TensorLike = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        self._centered = centered
        self._slot_names = ("rms", "mg", "momentum") if centered else ("rms", "momentum")
        super().__init__(learning_rate, use_locking, name, decay=decay, momentum=momentum, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        decay, momentum, epsilon = self._settings
        return (core.v1_centered_rmsprop if self._centered else core.v1_rmsprop)(
            rate, decay, momentum, epsilon, self._name
        )


class ProximalGradientDescentOptimizer(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: TensorLike = 0.0,
        l2_regularization_strength: TensorLike = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(
            learning_rate,
            use_locking,
            name,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
        )

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.v1_proximal_gradient_descent(rate, *self._settings)


class ProximalAdagradOptimizer(_BuiltIn):
    _slot_names = ("accumulator",)

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: TensorLike = 0.0,
        l2_regularization_strength: TensorLike = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        super().__init__(
            learning_rate,
            use_locking,
            name,
            initial_accumulator_value=initial_accumulator_value,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
        )

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        initial, l1, l2 = self._settings
        return core.v1_proximal_adagrad(rate, initial, l1, l2, self._name)
