// The less common functions of floats, element by element. Outside its domain, each gives NaN.
#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

Tensor tan(const Tensor& x);
Tensor asin(const Tensor& x);
Tensor acos(const Tensor& x);
Tensor atan(const Tensor& x);
/// The angle of the point (x, y), from −π to π.
Tensor atan2(const Tensor& y, const Tensor& x);
Tensor sinh(const Tensor& x);
Tensor cosh(const Tensor& x);
Tensor asinh(const Tensor& x);
Tensor acosh(const Tensor& x);
Tensor atanh(const Tensor& x);
Tensor erfc(const Tensor& x);
Tensor erfinv(const Tensor& x);
/// log |Γ(x)|, and its derivative.
Tensor lgamma(const Tensor& x);
Tensor digamma(const Tensor& x);

}  // namespace reckon
