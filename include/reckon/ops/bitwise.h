// The bits of integers. Two operands must share a dtype, and broadcast.
#pragma once

#include "reckon/graph/tensor.h"

namespace reckon {

Tensor bitwise_and(const Tensor& x, const Tensor& y);
Tensor bitwise_or(const Tensor& x, const Tensor& y);
Tensor bitwise_xor(const Tensor& x, const Tensor& y);
/// `places` is clipped to between 0 and one less than the dtype's bits. A right shift keeps the sign.
Tensor left_shift(const Tensor& x, const Tensor& places);
Tensor right_shift(const Tensor& x, const Tensor& places);

}  // namespace reckon
