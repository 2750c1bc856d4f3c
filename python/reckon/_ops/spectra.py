"""As much of complex numbers as it takes to get from a Fourier transform to its magnitudes and phases."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NoReturn

import _reckon as core
from reckon._framework.refusal import refuse
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Stands for a complex tensor."""

    real: Tensor
    imag: Tensor

    @property
    def shape(self) -> TensorShape:
        return self.real.shape

    def get_shape(self) -> TensorShape:
        return self.shape

    def __getitem__(self, key: Any) -> Spectrum:
        return Spectrum(self.real[key], self.imag[key])

    def __mul__(self, other: TensorLike) -> Spectrum:
        if not isinstance(other, Spectrum):
            return Spectrum(self.real * other, self.imag * other)
        return Spectrum(
            self.real * other.real - self.imag * other.imag, self.real * other.imag + self.imag * other.real
        )

    def __abs__(self) -> Tensor:
        # At 0, the root's gradient would be no number.
        power = core.square(self.real) + core.square(self.imag)
        is_zero = core.cast(power <= 0, power.dtype.core)
        return core.sqrt(power + is_zero) * (1 - is_zero)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        refuse("This use of a complex tensor", "Take tf.abs, tf.math.real, tf.math.imag or tf.math.angle of it first.")


def _parts(x: TensorLike) -> Spectrum:
    return x if isinstance(x, Spectrum) else Spectrum(tensor := convert_to_tensor(x), core.zeros_like(tensor))


def real(input: TensorLike, name: str | None = None) -> Tensor:
    return named(_parts(input).real, name)


def imag(input: TensorLike, name: str | None = None) -> Tensor:
    return named(_parts(input).imag, name)


def angle(input: TensorLike, name: str | None = None) -> Tensor:
    from reckon import atan2

    return named(atan2(imag(input), real(input)), name)


def conj(x: TensorLike, name: str | None = None) -> Any:
    return Spectrum(x.real, -x.imag) if isinstance(x, Spectrum) else named(convert_to_tensor(x), name)
