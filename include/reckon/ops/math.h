// Arithmetic, element by element unless stated. Two operands must share a dtype, and broadcast as in NumPy.
// A wrong dtype or shape throws InvalidArgument from the call, or from the run if the shape is only known then.
#pragma once

#include <cstdint>
#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

Tensor add(const Tensor& x, const Tensor& y);
Tensor subtract(const Tensor& x, const Tensor& y);
Tensor multiply(const Tensor& x, const Tensor& y);
/// Of floats; cast integers first.
Tensor divide(const Tensor& x, const Tensor& y);
/// 0 where `y` is 0.
Tensor divide_no_nan(const Tensor& x, const Tensor& y);
Tensor maximum(const Tensor& x, const Tensor& y);
Tensor minimum(const Tensor& x, const Tensor& y);
Tensor negative(const Tensor& x);
/// The sum of tensors of one shape.
Tensor add_n(const Tensors& terms);

inline Tensor operator+(const Tensor& x, const Tensor& y) { return add(x, y); }
inline Tensor operator-(const Tensor& x, const Tensor& y) { return subtract(x, y); }
inline Tensor operator*(const Tensor& x, const Tensor& y) { return multiply(x, y); }
inline Tensor operator/(const Tensor& x, const Tensor& y) { return divide(x, y); }
inline Tensor operator-(const Tensor& x) { return negative(x); }

Tensor square(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor rsqrt(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor erf(const Tensor& x);

/// These two compare strings too.
Tensor equal(const Tensor& x, const Tensor& y);
Tensor not_equal(const Tensor& x, const Tensor& y);
Tensor less(const Tensor& x, const Tensor& y);
Tensor less_equal(const Tensor& x, const Tensor& y);
Tensor greater(const Tensor& x, const Tensor& y);
Tensor greater_equal(const Tensor& x, const Tensor& y);
Tensor is_nan(const Tensor& x);
/// `x` where `condition` is true, else `y`.
Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y);

/// Between booleans and numbers. A float becomes an integer by dropping its fraction.
Tensor cast(const Tensor& x, DType dtype);

struct MatMulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
};
/// The product of two matrices of floats.
Tensor matmul(const Tensor& a, const Tensor& b, const MatMulOptions& options = {});

struct ReduceOptions {
  std::vector<int64_t> axis;  ///< Empty: all of them. Negative ones count from the end.
  bool keepdims = false;      ///< Keep each reduced axis, with size 1.
};
Tensor reduce_sum(const Tensor& x, const ReduceOptions& options = {});
Tensor reduce_mean(const Tensor& x, const ReduceOptions& options = {});
/// The int64 index of the first largest element along `axis`.
Tensor argmax(const Tensor& x, int64_t axis);

}  // namespace reckon
