"""TF 1's initializers, which take a dtype and have wider defaults."""

import math
from typing import Any

from reckon._framework.dtypes import DType, float32
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._layers import initializers as v2


class Zeros(v2.Zeros):
    def __init__(self, dtype: Any = float32) -> None:
        self.dtype = dtype


class Ones(v2.Ones):
    def __init__(self, dtype: Any = float32) -> None:
        self.dtype = dtype


class Constant(v2.Constant):
    def __init__(self, value: TensorLike = 0, dtype: Any = float32, verify_shape: bool = False) -> None:
        self.value, self.dtype, self.verify_shape = value, dtype, verify_shape

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        if self.verify_shape and (given := convert_to_tensor(self.value).shape) != shape:
            raise TypeError(f"The constant has the shape {given}, and the variable {tuple(shape)}.")
        return super()._values(shape, dtype)


class RandomUniform(v2.RandomUniform):
    def __init__(self, minval: Any = 0.0, maxval: Any = None, seed: int | None = None, dtype: Any = float32) -> None:
        self.minval, self.maxval, self.seed, self.dtype = minval, maxval, seed, dtype


class RandomNormal(v2.RandomNormal):
    def __init__(self, mean: Any = 0.0, stddev: Any = 1.0, seed: int | None = None, dtype: Any = float32) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, dtype


class TruncatedNormal(v2.TruncatedNormal):
    def __init__(self, mean: Any = 0.0, stddev: Any = 1.0, seed: int | None = None, dtype: Any = float32) -> None:
        self.mean, self.stddev, self.seed, self.dtype = mean, stddev, seed, dtype


class VarianceScaling(v2.VarianceScaling):
    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: Any = float32,
    ) -> None:
        super().__init__(scale, mode, distribution, seed)
        self.dtype = dtype


class GlorotUniform(v2.GlorotUniform):
    def __init__(self, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(seed)
        self.dtype = dtype


class GlorotNormal(v2.GlorotNormal):
    def __init__(self, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(seed)
        self.dtype = dtype


class Orthogonal(v2.Orthogonal):
    def __init__(self, gain: float = 1.0, seed: int | None = None, dtype: Any = float32) -> None:
        self.gain, self.seed, self.dtype = gain, seed, dtype


class Identity(v2.Identity):
    def __init__(self, gain: float = 1.0, dtype: Any = float32) -> None:
        self.gain, self.dtype = gain, dtype


class UniformUnitScaling(v2.Initializer):
    def __init__(self, factor: float = 1.0, seed: int | None = None, dtype: Any = float32) -> None:
        self.factor, self.seed, self.dtype = factor, seed, dtype

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        limit = self.factor * math.sqrt(3 / max(math.prod(shape[:-1]), 1))
        return v2.RandomUniform(-limit, limit, self.seed)(shape, dtype)
