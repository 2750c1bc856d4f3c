"""Initializers, with the arguments and defaults of TF 2."""

import math
from typing import Any

import numpy as np

import _reckon as core
import reckon
from reckon._framework import dtypes
from reckon._framework.arguments import as_seed, as_sizes, reshaped, static_ints
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._layers.registry import Configurable, by_name, resolve
from reckon._ops import draws


class Initializer(Configurable):
    dtype: Any = dtypes.float32

    def __call__(self, shape: Any, dtype: Any = None, partition_info: object = None) -> Tensor:
        """A variable is never made in parts, so `partition_info` is None."""
        return self._values(static_ints(shape, "an initializer's shape"), as_dtype(dtype or self.dtype))

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__(shape, dtype=None).")


class Zeros(Initializer):
    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        return core.zeros(as_sizes(shape), dtype.core)


class Ones(Initializer):
    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        return core.ones(as_sizes(shape), dtype.core)


class Constant(Initializer):
    def __init__(self, value: TensorLike = 0) -> None:
        self.value = value

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        given = convert_to_tensor(self.value, dtype_hint=dtype)
        given = given if given.dtype is dtype else core.cast(given, dtype.core)
        if given.shape.num_elements() == 1:
            return core.fill(as_sizes(shape), reshaped(given, []))
        if given.shape.num_elements() != math.prod(shape):
            raise TypeError(f"A constant of shape {given.shape} cannot initialize a variable of shape {tuple(shape)}.")
        return reshaped(given, shape)


class RandomUniform(Initializer):
    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None) -> None:
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        values: Tensor = draws.uniform(shape, self.minval, self.maxval, dtype, self.seed)
        return values


class RandomNormal(Initializer):
    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        return draws.normal(shape, self.mean, self.stddev, dtype, self.seed)


class TruncatedNormal(Initializer):
    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None) -> None:
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        return draws.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


class VarianceScaling(Initializer):
    def __init__(
        self, scale: float = 1.0, mode: str = "fan_in", distribution: str = "truncated_normal", seed: int | None = None
    ) -> None:
        distribution = "truncated_normal" if distribution.lower() == "normal" else distribution.lower()
        for what, given, kind in (("mode", mode, core.Fan), ("distribution", distribution, core.Distribution)):
            if given.upper() not in kind.__members__:
                raise ValueError(f"The {what} must be one of {', '.join(kind.__members__).lower()}, not {given!r}.")
        if scale <= 0:
            raise ValueError(f"The scale must be positive, not {scale}.")
        self.scale, self.mode, self.distribution, self.seed = scale, mode, distribution, seed

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        mode, distribution = core.Fan[self.mode.upper()], core.Distribution[self.distribution.upper()]
        return core.variance_scaling_initializer(shape, dtype.core, self.scale, mode, distribution, as_seed(self.seed))


class _Preset(VarianceScaling):
    _settings: tuple[float, str, str]

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(*self._settings, seed)


class GlorotUniform(_Preset):
    _settings = 1.0, "fan_avg", "uniform"


class GlorotNormal(_Preset):
    _settings = 1.0, "fan_avg", "truncated_normal"


class HeUniform(_Preset):
    _settings = 2.0, "fan_in", "uniform"


class HeNormal(_Preset):
    _settings = 2.0, "fan_in", "truncated_normal"


class LecunUniform(_Preset):
    _settings = 1.0, "fan_in", "uniform"


class LecunNormal(_Preset):
    _settings = 1.0, "fan_in", "truncated_normal"


class Orthogonal(Initializer):
    def __init__(self, gain: float = 1.0, seed: int | None = None) -> None:
        self.gain, self.seed = gain, seed

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        if len(shape) < 2:
            raise ValueError(f"An orthogonal initializer needs at least two axes, not the shape {shape}.")
        rows, columns = math.prod(shape[:-1]), shape[-1]

        def orthogonalized(noise: Any) -> Any:
            q, r = np.linalg.qr(noise)
            return q * np.sign(np.diag(r))

        # NumPy may do this, since it runs once and no export holds it.
        noise = draws.normal([max(rows, columns), min(rows, columns)], dtype=dtype, seed=self.seed)
        tall = core.ensure_shape(reckon.numpy_function(orthogonalized, [noise], dtype), noise.shape.sizes)
        return reshaped(tall if rows >= columns else core.transpose(tall, []), shape) * self.gain


class Identity(Initializer):
    def __init__(self, gain: float = 1.0) -> None:
        self.gain = gain

    def _values(self, shape: list[int], dtype: DType) -> Tensor:
        if len(shape) != 2:
            raise ValueError(f"An identity initializer makes a matrix, not the shape {shape}.")
        return convert_to_tensor(self.gain * np.eye(shape[0], shape[1]), dtype)


_KNOWN = by_name(
    Zeros,
    Ones,
    Constant,
    RandomUniform,
    RandomNormal,
    TruncatedNormal,
    VarianceScaling,
    Orthogonal,
    Identity,
    *_Preset.__subclasses__(),
) | {"zero": Zeros, "one": Ones, "uniform": RandomUniform, "normal": RandomNormal}


def get(identifier: Any) -> Any:
    return resolve(identifier, _KNOWN, "initializer")
