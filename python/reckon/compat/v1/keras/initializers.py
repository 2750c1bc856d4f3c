"""tf.keras.initializers, as TF 1 had it: TF 1's initializers, with Keras's narrow defaults."""

from typing import TYPE_CHECKING, Any

from reckon._framework.dtypes import float32
from reckon._framework.namespace import namespace
from reckon._layers import initializers_v1 as v1
from reckon._layers.initializers_v1 import Constant, Identity, Ones, Orthogonal, VarianceScaling, Zeros

__all__ = [
    "Constant",
    "Identity",
    "Ones",
    "Orthogonal",
    "RandomNormal",
    "RandomUniform",
    "TruncatedNormal",
    "VarianceScaling",
    "Zeros",
    "constant",
    "glorot_normal",
    "glorot_uniform",
    "identity",
    "normal",
    "ones",
    "orthogonal",
    "random_normal",
    "random_uniform",
    "truncated_normal",
    "uniform",
    "zeros",
]


class RandomUniform(v1.RandomUniform):
    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(minval, maxval, seed, dtype)


class RandomNormal(v1.RandomNormal):
    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(mean, stddev, seed, dtype)


class TruncatedNormal(v1.TruncatedNormal):
    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(mean, stddev, seed, dtype)


zeros, ones, constant, identity, orthogonal = Zeros, Ones, Constant, Identity, Orthogonal
glorot_normal, glorot_uniform, truncated_normal = v1.GlorotNormal, v1.GlorotUniform, TruncatedNormal
normal = random_normal = RandomNormal
uniform = random_uniform = RandomUniform

if TYPE_CHECKING:
    from reckon.keras.initializers import *  # type: ignore[assignment]

namespace(__name__)
