"""tf.keras.optimizers.schedules."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self

import reckon as tf
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike
from reckon._training import decays
from reckon._training.dense import cast, where
from reckon._training.optimizer import current

__all__ = [
    "CosineDecay",
    "CosineDecayRestarts",
    "ExponentialDecay",
    "InverseTimeDecay",
    "LearningRateSchedule",
    "PiecewiseConstantDecay",
    "PolynomialDecay",
]


class LearningRateSchedule:
    """A function from the count of steps that are done to a rate."""

    def __call__(self, step: TensorLike) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__(self, step).")

    def get_config(self) -> dict[str, Any]:
        if not is_dataclass(self):
            raise NotImplementedError(f"{type(self).__name__} must define get_config to be serialized.")
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config)


@dataclass(eq=False)
class ExponentialDecay(LearningRateSchedule):
    initial_learning_rate: TensorLike
    decay_steps: TensorLike
    decay_rate: TensorLike
    staircase: bool = False
    name: str | None = None

    def __call__(self, step: TensorLike) -> Tensor:
        shape = self.decay_steps, self.decay_rate, self.staircase
        return current(decays.exponential_decay(self.initial_learning_rate, step, *shape, self.name))


@dataclass(eq=False)
class InverseTimeDecay(LearningRateSchedule):
    initial_learning_rate: TensorLike
    decay_steps: TensorLike
    decay_rate: TensorLike
    staircase: bool = False
    name: str | None = None

    def __call__(self, step: TensorLike) -> Tensor:
        shape = self.decay_steps, self.decay_rate, self.staircase
        return current(decays.inverse_time_decay(self.initial_learning_rate, step, *shape, self.name))


@dataclass(eq=False)
class PolynomialDecay(LearningRateSchedule):
    initial_learning_rate: TensorLike
    decay_steps: TensorLike
    end_learning_rate: TensorLike = 0.0001
    power: TensorLike = 1.0
    cycle: bool = False
    name: str | None = None

    def __call__(self, step: TensorLike) -> Tensor:
        shape = self.decay_steps, self.end_learning_rate, self.power, self.cycle
        return current(decays.polynomial_decay(self.initial_learning_rate, step, *shape, self.name))


@dataclass(eq=False)
class PiecewiseConstantDecay(LearningRateSchedule):
    boundaries: Sequence[TensorLike]
    values: Sequence[TensorLike]
    name: str | None = None

    def __call__(self, step: TensorLike) -> Tensor:
        return current(decays.piecewise_constant(step, self.boundaries, self.values, self.name))


@dataclass(eq=False)
class CosineDecay(LearningRateSchedule):
    initial_learning_rate: TensorLike
    decay_steps: TensorLike
    alpha: TensorLike = 0.0
    name: str | None = None
    warmup_target: TensorLike = None
    warmup_steps: TensorLike = 0

    def __call__(self, step: TensorLike) -> Tensor:
        start, peak = self.initial_learning_rate, self.warmup_target
        if peak is None:
            return current(decays.cosine_decay(start, step, self.decay_steps, self.alpha, self.name))
        done, warmup = cast(step, tf.float32), cast(self.warmup_steps, tf.float32)
        falling = current(decays.cosine_decay(peak, done - warmup, self.decay_steps, self.alpha))
        rising = start + (peak - start) * done / warmup
        return where(done < warmup, rising, falling, name=self.name)


@dataclass(eq=False)
class CosineDecayRestarts(LearningRateSchedule):
    initial_learning_rate: TensorLike
    first_decay_steps: TensorLike
    t_mul: TensorLike = 2.0
    m_mul: TensorLike = 1.0
    alpha: TensorLike = 0.0
    name: str | None = None

    def __call__(self, step: TensorLike) -> Tensor:
        shape = self.first_decay_steps, self.t_mul, self.m_mul, self.alpha
        return current(decays.cosine_decay_restarts(self.initial_learning_rate, step, *shape, self.name))


namespace(__name__)
