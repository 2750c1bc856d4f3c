"""Keras' optimizers, with the rules of the legacy ones, which are those that an Estimator could use."""

from collections.abc import Sequence
from typing import Any

import _reckon as core
from reckon._framework.refusal import refuse
from reckon._framework.tensor import TensorLike
from reckon._training.keras_optimizer import Optimizer
from reckon._training.optimizer import constants

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Adamax", "Ftrl", "Nadam", "Optimizer", "RMSprop"]


class _BuiltIn(Optimizer):
    _is_built_in = True

    def _configure(self, learning_rate: Any, **settings: TensorLike) -> None:
        if not self._has_old_rate:
            self._rate.value = learning_rate
        if settings.get("epsilon", 0) is None:
            settings["epsilon"] = 1e-7
        self._hyper.update(settings)
        self._make_rule(core.LearningRate.of_schedule(self._rate.at))  # It checks the settings.

    def _constants(self, *names: str) -> list[float]:
        return constants(**{name: self._hyper[name] for name in names})


class SGD(_BuiltIn):
    def __init__(
        self, learning_rate: Any = 0.01, momentum: float = 0.0, nesterov: bool = False, name: str = "SGD", **kwargs: Any
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(learning_rate, momentum=momentum, nesterov=nesterov)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.sgd(rate, self._constants("momentum")[0], bool(self.nesterov))

    def _rule_slots(self) -> Sequence[str]:
        return ["momentum"] if self._constants("momentum")[0] else []


class Adagrad(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float = 1e-7,
        name: str = "Adagrad",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(learning_rate, initial_accumulator_value=initial_accumulator_value, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.adagrad(rate, *self._constants("initial_accumulator_value", "epsilon"))

    def _rule_slots(self) -> Sequence[str]:
        return ["accumulator"]


class Adadelta(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.95,
        epsilon: float = 1e-7,
        name: str = "Adadelta",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(learning_rate, rho=rho, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.adadelta(rate, *self._constants("rho", "epsilon"))

    def _rule_slots(self) -> Sequence[str]:
        return ["accum_grad", "accum_var"]


class RMSprop(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-7,
        centered: bool = False,
        name: str = "RMSprop",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(learning_rate, rho=rho, momentum=momentum, epsilon=epsilon, centered=centered)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        rule = core.centered_rmsprop if self.centered else core.rmsprop
        return rule(rate, *self._constants("rho", "momentum", "epsilon"))

    def _rule_slots(self) -> Sequence[str]:
        return ["rms"] + ["momentum"] * bool(self._constants("momentum")[0]) + ["mg"] * bool(self.centered)


class Adam(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        name: str = "Adam",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(learning_rate, beta_1=beta_1, beta_2=beta_2, epsilon=epsilon, amsgrad=amsgrad)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return (core.amsgrad if self.amsgrad else core.adam)(rate, *self._constants("beta_1", "beta_2", "epsilon"))

    def _rule_slots(self) -> Sequence[str]:
        return ["m", "v", "vhat"] if self.amsgrad else ["m", "v"]


class AdamW(Adam):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        weight_decay: float = 0.004,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        name: str = "AdamW",
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, beta_1, beta_2, epsilon, amsgrad, name, weight_decay=weight_decay, **kwargs)


class Adamax(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        name: str = "Adamax",
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(learning_rate, beta_1=beta_1, beta_2=beta_2, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.adamax(rate, *self._constants("beta_1", "beta_2", "epsilon"))

    def _rule_slots(self) -> Sequence[str]:
        return ["m", "v"]


class Nadam(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        name: str = "Nadam",
        **kwargs: Any,
    ) -> None:
        # Keras takes Nadam's `decay` for that of its momentum.
        if kwargs.pop("decay", 0) not in (0, 0.004) or kwargs.pop("schedule_decay", 0.004) != 0.004:
            refuse("A schedule_decay of Nadam other than 0.004", "Leave it out.")
        super().__init__(name, **kwargs)
        self._configure(learning_rate, beta_1=beta_1, beta_2=beta_2, epsilon=epsilon)

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.nadam(rate, *self._constants("beta_1", "beta_2", "epsilon"))

    def _rule_slots(self) -> Sequence[str]:
        return ["m", "v"]


class Ftrl(_BuiltIn):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        name: str = "Ftrl",
        l2_shrinkage_regularization_strength: float = 0.0,
        beta: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(name, **kwargs)
        self._configure(
            learning_rate,
            learning_rate_power=learning_rate_power,
            initial_accumulator_value=initial_accumulator_value,
            l1_regularization_strength=l1_regularization_strength,
            l2_regularization_strength=l2_regularization_strength,
            l2_shrinkage_regularization_strength=l2_shrinkage_regularization_strength,
            beta=beta,
        )

    def _make_rule(self, rate: core.LearningRate) -> core.Optimizer:
        return core.ftrl(rate, *self._constants(*list(self._hyper)[:6]))

    def _rule_slots(self) -> Sequence[str]:
        return ["accumulator", "linear"]


_BY_NAME = {kind.__name__.lower(): kind for kind in (SGD, Adadelta, Adagrad, Adam, AdamW, Adamax, Ftrl, Nadam, RMSprop)}


def get(identifier: Any, use_legacy_optimizer: bool = True) -> Any:
    """From an optimizer, its name in any case, or what `serialize` gave."""
    if isinstance(identifier, str):
        return deserialize({"class_name": identifier, "config": {}})
    if isinstance(identifier, dict):
        return deserialize(identifier)
    if not hasattr(identifier, "apply_gradients"):
        raise ValueError(f"{identifier!r:.100} is no optimizer, and no name of one.")
    return identifier


def serialize(optimizer: Optimizer, use_legacy_format: bool = False) -> dict[str, Any]:
    return {"class_name": type(optimizer).__name__, "config": optimizer.get_config()}


def deserialize(
    config: dict[str, Any], custom_objects: dict[str, Any] | None = None, use_legacy_format: bool = False
) -> Any:
    name = config["class_name"]
    if (kind := (custom_objects or {}).get(name, _BY_NAME.get(name.lower()))) is None:
        raise ValueError(f"There is no optimizer {name!r}. Use one of {', '.join(_BY_NAME)}.")
    return kind.from_config(config["config"])
