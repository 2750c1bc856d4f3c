// Transcendental functions of a vector, within a few units of the last place. Each passes NaN on.
#if defined(RECKON_KERNELS_FUNCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RECKON_KERNELS_FUNCTIONS_INL_H
#undef RECKON_KERNELS_FUNCTIONS_INL_H
#else
#define RECKON_KERNELS_FUNCTIONS_INL_H
#endif

#include <numbers>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {

/// first + x · (second + x · ...)
template <class... Rest>
HWY_INLINE Vec polynomial(Vec x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(first);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(first));
  }
}

/// eˣ = 2ⁿ · eʳ, where |r| ≤ ln(2) / 2. Results below the normal range are 0.
HWY_INLINE Vec exp_of(Vec x) {
  constexpr float kLowest = -87.3365F, kHighest = 88.7228F;
  // Adding this leaves the nearest integer in the lowest bits of the sum.
  const Vec rounder = splat(0x1.8p23F);
  const Vec shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), rounder), n = hn::Sub(shifted, rounder);
  // ln 2 in two parts, of which the first is short enough to be multiplied exactly.
  const Vec r = hn::MulAdd(n, splat(2.12194440e-4F), hn::NegMulAdd(n, splat(0.693359375F), x));
  const Vec power = polynomial(r, 1.0F, 1.0F, 0.49999994F, 0.16666521F, 0.04166839F, 0.00836871F, 0.00138146F);
  const hn::RebindToSigned<Floats> integers;
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(integers, shifted));
  const Vec result = hn::BitCast(Floats(), hn::Add(hn::BitCast(integers, power), exponent));
  // The sum is infinite for a large x, and NaN for NaN.
  const Vec beyond = hn::Add(x, hn::Inf(Floats()));
  return hn::IfThenZeroElse(hn::Lt(x, splat(kLowest)), hn::IfThenElse(hn::Le(x, splat(kHighest)), result, beyond));
}

HWY_INLINE Vec sigmoid_of(Vec x) { return hn::Div(splat(1), hn::Add(splat(1), exp_of(hn::Neg(x)))); }

/// 1 − 2 / (e²ˣ + 1) cancels near 0, where a polynomial takes over.
HWY_INLINE Vec tanh_of(Vec x) {
  const Vec size = hn::Abs(x), square = hn::Mul(x, x);
  const Vec far = hn::Sub(splat(1), hn::Div(splat(2), hn::Add(exp_of(hn::Add(size, size)), splat(1))));
  const Vec rest = polynomial(square, -0.333332819F, 0.133314422F, -0.0537397156F, 0.0206390888F, -0.00570498873F);
  const Vec near = hn::MulAdd(hn::Mul(rest, square), size, size);
  return hn::CopySignToAbs(hn::IfThenElse(hn::Lt(size, splat(0.625F)), near, far), x);
}

/// A quotient of polynomials, as far as the result differs from ±1.
HWY_INLINE Vec erf_of(Vec x) {
  const Vec square = hn::Mul(x, x);
  const Vec above = polynomial(square, 1.12837914F, 0.185208322F, 0.0509556951F, 3.40829101e-3F, 2.29050659e-4F);
  const Vec below = polynomial(square, 1.0F, 0.497469251F, 0.110985052F, 0.0140704702F, 1.01796253e-3F, 2.35479665e-5F,
                               -1.17916030e-7F);
  return hn::IfThenElse(hn::Gt(hn::Abs(x), splat(3.7439212F)), hn::CopySignToAbs(splat(1), x),
                        hn::Div(hn::Mul(x, above), below));
}

}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
