"""Arithmetic, comparisons and casts."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, plus, promote, true_divide
from reckon._ops.common import called, elementwise, like, on_stored_values
from reckon._ops.spectra import Spectrum


class Unary(Protocol):
    def __call__(self, x: TensorLike, name: str | None = None) -> Any: ...


class Binary(Protocol):
    def __call__(self, x: TensorLike, y: TensorLike, name: str | None = None) -> Any: ...


def unary(op: str, function: Callable[[Tensor], Tensor], *, takes_sparse: bool = False) -> Unary:
    def apply(x: TensorLike, name: str | None = None) -> Any:
        if type(x) is Tensor or isinstance(x, IndexedSlices):
            return named(function(x._as_tensor()), name)
        return (on_stored_values if takes_sparse else elementwise)(function, x, name=name)

    return called(op, apply)


def binary(op: str, function: Callable[[Tensor, Tensor], Tensor]) -> Binary:
    def apply(x: TensorLike, y: TensorLike, name: str | None = None) -> Any:
        return elementwise(function, x, y, name=name)

    return called(op, apply)


def _unless_zero(function: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Tensor, Tensor], Tensor]:
    """For a function that gives 0 for (0, 1). It never sees another `y` with 0, whose gradient could be NaN."""
    return lambda x, y: function(x, core.where(core.equal(x, like(0, x)), like(1, y), y))


def _toward_zero(x: Tensor, y: Tensor) -> Tensor:
    return core.sign(x) * core.sign(y) * (abs(x) // abs(y))


def _normal_quantile(x: Tensor) -> Tensor:
    # In float32, doubling and subtracting 1 would lose the small probabilities.
    return core.cast(core.erfinv(core.cast(x, core.DType.float64) * 2 - 1) * math.sqrt(2), x.dtype.core)


_abs = unary("abs", core.abs, takes_sparse=True)
negative = unary("negative", core.negative, takes_sparse=True)
sign = unary("sign", core.sign, takes_sparse=True)
square = unary("square", core.square, takes_sparse=True)
sqrt = unary("sqrt", core.sqrt, takes_sparse=True)
rsqrt = unary("rsqrt", core.rsqrt)
reciprocal = unary("reciprocal", core.reciprocal)
reciprocal_no_nan = unary("reciprocal_no_nan", lambda x: core.divide_no_nan(like(1, x), x))
floor = unary("floor", core.floor)
ceil = unary("ceil", core.ceil)
round_ = unary("round", core.round)
rint = unary("rint", core.round)

exp = unary("exp", core.exp)
expm1 = unary("expm1", core.expm1)
log = unary("log", core.log)
log1p = unary("log1p", core.log1p)
sigmoid = unary("sigmoid", core.sigmoid)
log_sigmoid = unary("log_sigmoid", lambda x: -core.softplus(-x))
sin = unary("sin", core.sin)
cos = unary("cos", core.cos)
tan = unary("tan", core.tan)
asin = unary("asin", core.asin)
acos = unary("acos", core.acos)
atan = unary("atan", core.atan)
sinh = unary("sinh", core.sinh)
cosh = unary("cosh", core.cosh)
tanh = unary("tanh", core.tanh, takes_sparse=True)
asinh = unary("asinh", core.asinh)
acosh = unary("acosh", core.acosh)
atanh = unary("atanh", core.atanh)
erf = unary("erf", core.erf, takes_sparse=True)
erfc = unary("erfc", core.erfc)
erfinv = unary("erfinv", core.erfinv)
ndtri = unary("ndtri", _normal_quantile)
lgamma = unary("lgamma", core.lgamma)
digamma = unary("digamma", core.digamma)

is_nan = unary("is_nan", core.is_nan)
is_inf = unary("is_inf", core.is_inf)
is_finite = unary("is_finite", core.is_finite)
logical_not = unary("logical_not", core.logical_not)

add = binary("add", plus)
subtract = binary("subtract", core.subtract)
multiply = binary("multiply", core.multiply)
multiply_no_nan = binary("multiply_no_nan", lambda x, y: _unless_zero(core.multiply)(y, x))
divide = binary("divide", true_divide)
truediv = binary("truediv", true_divide)
realdiv = binary("realdiv", core.divide)
div = binary("div", lambda x, y: x // y if x.dtype.is_integer else x / y)
divide_no_nan = binary("divide_no_nan", core.divide_no_nan)
floordiv = binary("floordiv", core.floor_div)
floormod = binary("floormod", core.floor_mod)
truncatediv = binary("truncatediv", _toward_zero)
truncatemod = binary("truncatemod", lambda x, y: x - _toward_zero(x, y) * y)
pow_ = binary("pow", core.pow)
squared_difference = binary("squared_difference", core.squared_difference)
maximum = binary("maximum", core.maximum)
minimum = binary("minimum", core.minimum)
xdivy = binary("xdivy", _unless_zero(core.divide))
xlogy = binary("xlogy", _unless_zero(lambda x, y: x * core.log(y)))
xlog1py = binary("xlog1py", _unless_zero(lambda x, y: x * core.log1p(y)))

equal = binary("equal", core.equal)
not_equal = binary("not_equal", core.not_equal)
less = binary("less", core.less)
less_equal = binary("less_equal", core.less_equal)
greater = binary("greater", core.greater)
greater_equal = binary("greater_equal", core.greater_equal)
logical_and = binary("logical_and", core.logical_and)
logical_or = binary("logical_or", core.logical_or)
logical_xor = binary("logical_xor", core.logical_xor)


def atan2(y: TensorLike, x: TensorLike, name: str | None = None) -> Any:
    return elementwise(core.atan2, y, x, name=name)


def softplus(features: TensorLike, name: str | None = None) -> Any:
    return elementwise(core.softplus, features, name=name)


def softsign(features: TensorLike, name: str | None = None) -> Any:
    return elementwise(core.softsign, features, name=name)


def add_n(inputs: Sequence[TensorLike], name: str | None = None) -> Any:
    if not (terms := list(inputs)):
        raise ValueError("add_n needs at least one tensor.")
    return elementwise(lambda *tensors: core.add_n(list(tensors)), *terms, name=name)


def accumulate_n(
    inputs: Sequence[TensorLike], shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Tensor:
    total = convert_to_tensor(add_n(inputs, name), tensor_dtype)
    total.shape.assert_is_compatible_with(shape)
    return total


def scalar_mul(scalar: TensorLike, x: TensorLike, name: str | None = None) -> Any:
    def scaled(values: Tensor) -> Tensor:
        factor = like(scalar, values)
        if factor.ndim:
            raise ValueError(f"scalar_mul needs a scalar, not shape {factor.shape}. Use tf.multiply.")
        return factor * values

    return on_stored_values(scaled, x, name)


def polyval(coeffs: Sequence[TensorLike], x: TensorLike, name: str | None = None) -> Tensor:
    point, *factors = promote(x, *coeffs)
    total = factors[0] if factors else core.zeros_like(point)
    for factor in factors[1:]:
        total = total * point + factor
    return named(total, name)


def cast(x: TensorLike, dtype: Any, name: str | None = None) -> Any:
    wanted = as_dtype(dtype)

    def converted(values: Tensor) -> Tensor:
        if values.dtype is wanted:
            return values
        if dtypes.string in (values.dtype, wanted):
            refuse(f"A cast from {values.dtype.name} to {wanted.name}", "Use tf.strings.to_number or tf.as_string.")
        return core.cast(values, wanted.core)

    return on_stored_values(converted, x, name)


def saturate_cast(value: TensorLike, dtype: Any, name: str | None = None) -> Any:
    wanted = as_dtype(dtype)

    def clipped(x: Tensor) -> Tensor:
        own = x.dtype.as_numpy_dtype
        limits = sorted(np.array(end).item() for end in (x.dtype.min, x.dtype.max, wanted.min, wanted.max))
        lowest, highest = own(limits[1]), own(limits[2])
        if highest.item() > limits[2]:  # The largest integer was rounded up to a float.
            highest = np.nextafter(highest, own(0))
        return core.clip_by_value(x, like(lowest, x), like(highest, x))

    return cast(elementwise(clipped, value), wanted, name)


def abs_(x: TensorLike, name: str | None = None) -> Any:
    return named(abs(x), name) if isinstance(x, Spectrum) else _abs(x, name)


abs_.__name__ = abs_.__qualname__ = "abs"
