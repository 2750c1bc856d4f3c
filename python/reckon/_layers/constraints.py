"""What an optimizer does to a weight after each update."""

from typing import Any

import _reckon as core
from reckon._framework.arguments import static_ints
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, promote
from reckon._layers.registry import Configurable, by_name, resolve


class Constraint(Configurable):
    def __call__(self, w: TensorLike) -> Any:
        return w


class NonNeg(Constraint):
    def __call__(self, w: TensorLike) -> Tensor:
        return core.relu(convert_to_tensor(w))


class MinMaxNorm(Constraint):
    def __init__(self, min_value: float = 0.0, max_value: float = 1.0, rate: float = 1.0, axis: Any = 0) -> None:
        self.min_value, self.max_value, self.rate, self.axis = min_value, max_value, rate, axis

    def __call__(self, w: TensorLike) -> Tensor:
        weights = convert_to_tensor(w)
        lengths = core.sqrt(core.reduce_sum(core.square(weights), static_ints(self.axis, "a norm's axis"), True))
        allowed = core.clip_by_value(*promote(lengths, self.min_value, self.max_value))
        return weights * ((self.rate * allowed + (1 - self.rate) * lengths) / (lengths + 1e-7))


class MaxNorm(MinMaxNorm):
    def __init__(self, max_value: float = 2, axis: Any = 0) -> None:
        super().__init__(0.0, max_value, axis=axis)


class UnitNorm(MinMaxNorm):
    def __init__(self, axis: Any = 0) -> None:
        super().__init__(1.0, 1.0, axis=axis)


def get(identifier: Any) -> Any:
    return resolve(identifier, by_name(NonNeg, MinMaxNorm, MaxNorm, UnitNorm), "constraint")


non_neg, min_max_norm, max_norm, unit_norm, deserialize = NonNeg, MinMaxNorm, MaxNorm, UnitNorm, get
