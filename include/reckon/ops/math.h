// Arithmetic, element by element unless stated. Two operands must share a dtype, and broadcast as in NumPy.
// A wrong dtype or shape throws InvalidArgument from the call, or from the run if the shape is only known then.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

#include "reckon/graph/tensor.h"
#include "reckon/ops/sizes.h"

namespace reckon {

Tensor add(const Tensor& x, const Tensor& y);
Tensor subtract(const Tensor& x, const Tensor& y);
Tensor multiply(const Tensor& x, const Tensor& y);
/// Of floats; cast integers first.
Tensor divide(const Tensor& x, const Tensor& y);
/// 0 where `y` is 0.
Tensor divide_no_nan(const Tensor& x, const Tensor& y);
/// These two round toward minus infinity, as Python's // and % do. An integer `y` must not be 0.
Tensor floor_div(const Tensor& x, const Tensor& y);
Tensor floor_mod(const Tensor& x, const Tensor& y);
/// An integer `y` must not be negative.
Tensor pow(const Tensor& x, const Tensor& y);
Tensor squared_difference(const Tensor& x, const Tensor& y);
Tensor maximum(const Tensor& x, const Tensor& y);
Tensor minimum(const Tensor& x, const Tensor& y);
Tensor clip_by_value(const Tensor& x, const Tensor& lowest, const Tensor& highest);
Tensor negative(const Tensor& x);
/// The sum of tensors of one shape.
Tensor add_n(const Tensors& terms);

inline Tensor operator+(const Tensor& x, const Tensor& y) { return add(x, y); }
inline Tensor operator-(const Tensor& x, const Tensor& y) { return subtract(x, y); }
inline Tensor operator*(const Tensor& x, const Tensor& y) { return multiply(x, y); }
inline Tensor operator/(const Tensor& x, const Tensor& y) { return divide(x, y); }
inline Tensor operator-(const Tensor& x) { return negative(x); }
/// These make `x` another tensor. Its copies stay as they were.
inline Tensor& operator+=(Tensor& x, const Tensor& y) { return x = x + y; }
inline Tensor& operator-=(Tensor& x, const Tensor& y) { return x = x - y; }
inline Tensor& operator*=(Tensor& x, const Tensor& y) { return x = x * y; }
inline Tensor& operator/=(Tensor& x, const Tensor& y) { return x = x / y; }

Tensor abs(const Tensor& x);
Tensor sign(const Tensor& x);
Tensor floor(const Tensor& x);
Tensor ceil(const Tensor& x);
/// Halves go to the even number.
Tensor round(const Tensor& x);
Tensor square(const Tensor& x);
Tensor reciprocal(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor rsqrt(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor expm1(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor erf(const Tensor& x);

/// These two compare strings and booleans too.
Tensor equal(const Tensor& x, const Tensor& y);
Tensor not_equal(const Tensor& x, const Tensor& y);
Tensor less(const Tensor& x, const Tensor& y);
Tensor less_equal(const Tensor& x, const Tensor& y);
Tensor greater(const Tensor& x, const Tensor& y);
Tensor greater_equal(const Tensor& x, const Tensor& y);
Tensor is_nan(const Tensor& x);
Tensor is_inf(const Tensor& x);
Tensor is_finite(const Tensor& x);

Tensor logical_and(const Tensor& x, const Tensor& y);
Tensor logical_or(const Tensor& x, const Tensor& y);
Tensor logical_xor(const Tensor& x, const Tensor& y);
Tensor logical_not(const Tensor& x);
/// `x` where `condition` is true, else `y`. They may be of any dtype.
Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y);
/// The int64 coordinates of the true elements, [count, rank].
Tensor where(const Tensor& condition);

/// Between booleans and numbers. A float becomes an integer by dropping its fraction.
Tensor cast(const Tensor& x, DType dtype);

struct MatMulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
};
/// The product of two matrices of floats, or of two batches of them, whose leading axes broadcast. An operand of
/// unknown rank must be a matrix.
Tensor matmul(const Tensor& a, const Tensor& b, const MatMulOptions& options = {});
/// Sums of products of floats, in NumPy's notation. The ranks must be known. More than two operands are taken from left
/// to right.
///   einsum("bhqk,bhkd->bqhd", {attention, values})
Tensor einsum(std::string_view equation, const Tensors& operands);
/// Sums the products over pairs of axes: the listed ones, or the last `count` of `a` and the first `count` of `b`.
Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes);
Tensor tensordot(const Tensor& a, const Tensor& b, int64_t count);

/// A bool that no number converts to, so that `reduce_sum(x, {0, 1})` cannot mean axis 0 with `keepdims`.
struct KeepDims {
  constexpr KeepDims(std::same_as<bool> auto keep) : value(keep) {}
  constexpr operator bool() const { return value; }

  bool value;
};

/// reduce_sum(x, {1}), or reduce_sum(x, {.axis = {0, 1}})
struct ReduceOptions {
  Axes axis;                  ///< Empty: all of them.
  KeepDims keepdims = false;  ///< Keep each reduced axis, with size 1.
};
Tensor reduce_sum(const Tensor& x, const ReduceOptions& options = {});
Tensor reduce_prod(const Tensor& x, const ReduceOptions& options = {});
/// Of floats.
Tensor reduce_mean(const Tensor& x, const ReduceOptions& options = {});
/// Equal winners share the gradient.
Tensor reduce_max(const Tensor& x, const ReduceOptions& options = {});
Tensor reduce_min(const Tensor& x, const ReduceOptions& options = {});
Tensor reduce_all(const Tensor& x, const ReduceOptions& options = {});
Tensor reduce_any(const Tensor& x, const ReduceOptions& options = {});
/// log(Σ exp(x)), without overflow.
Tensor reduce_logsumexp(const Tensor& x, const ReduceOptions& options = {});

struct NormOptions {
  double ord = 2;  ///< Positive, or infinity. Over several listed axes there is only 2, the Frobenius norm.
  Axes axis;       ///< Empty: all of them.
  bool keepdims = false;
};
Tensor norm(const Tensor& x, const NormOptions& options = {});

struct L2NormalizeOptions {
  Axes axis;  ///< Empty: all of them.
  double epsilon = 1e-12;
};
/// x / √max(Σ x², epsilon).
Tensor l2_normalize(const Tensor& x, const L2NormalizeOptions& options = {});

struct CumsumOptions {
  int64_t axis = 0;
  bool exclusive = false;  ///< Leave each element out of its own sum.
  bool reverse = false;
};
Tensor cumsum(const Tensor& x, const CumsumOptions& options = {});

/// Row k is the sum of the entries of `data` whose id is k. The ids cover its leading axes; negative ones are left out.
Tensor unsorted_segment_sum(const Tensor& data, const Tensor& segment_ids, const Tensor& num_segments);

struct ArgMaxOptions {
  DType output_type = DType::kInt64;  ///< Or int32.
};
/// The index of the first largest, or smallest, element along `axis`.
Tensor argmax(const Tensor& x, int64_t axis = 0, const ArgMaxOptions& options = {});
Tensor argmin(const Tensor& x, int64_t axis = 0, const ArgMaxOptions& options = {});

struct TopK {
  Tensor values;
  Tensor indices;  ///< int32.
};
/// The `k` largest along the last axis, largest first. Equal ones keep their order.
TopK top_k(const Tensor& x, int64_t k = 1);
/// For each row of `predictions`, [batch, classes], whether fewer than `k` classes score above the target. False if the
/// target is no class, or a score is not finite.
Tensor in_top_k(const Tensor& targets, const Tensor& predictions, int64_t k);

}  // namespace reckon
