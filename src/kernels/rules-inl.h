// Each update rule as a step on one vector of weights and of each of its kSlots slots. The operations are ordered as
// in TF's kernels, so that they round alike.
#if defined(RECKON_KERNELS_RULES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RECKON_KERNELS_RULES_INL_H
#undef RECKON_KERNELS_RULES_INL_H
#else
#define RECKON_KERNELS_RULES_INL_H
#endif

#include <array>
#include <cmath>

#include "kernels/simd-inl.h"
#include "kernels/update.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {

HWY_INLINE Vec times(float factor, Vec x) { return hn::Mul(splat(factor), x); }
HWY_INLINE Vec plus(Vec x, float term) { return hn::Add(x, splat(term)); }
HWY_INLINE Vec square(Vec x) { return hn::Mul(x, x); }
HWY_INLINE Vec moving_average(Vec mean, Vec x, float decay) {
  return hn::Add(mean, times(1 - decay, hn::Sub(x, mean)));
}

struct SgdStep {
  static constexpr int kSlots = 0;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w) const { w = hn::Sub(w, times(rate, g)); }
};

struct MomentumStep {
  static constexpr int kSlots = 1;
  Momentum rule;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& v) const {
    v = hn::Sub(times(rule.momentum, v), times(rate, g));
    w = hn::Add(w, rule.nesterov ? hn::Sub(times(rule.momentum, v), times(rate, g)) : v);
  }
};

struct V1MomentumStep {
  static constexpr int kSlots = 1;
  Momentum rule;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& v) const {
    v = hn::Add(times(rule.momentum, v), g);
    w = hn::Sub(w, rule.nesterov ? hn::Add(times(rate, g), times(rate, times(rule.momentum, v))) : times(rate, v));
  }
};

struct AdagradStep {
  static constexpr int kSlots = 1;
  Adagrad rule;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& a) const {
    a = hn::Add(a, square(g));
    w = hn::Sub(w, hn::Div(times(rate, g), plus(hn::Sqrt(a), rule.epsilon)));
  }
};

template <bool kSquareRoot>
struct FtrlStep {
  static constexpr int kSlots = 2;
  Ftrl rule;
  float rate;
  float l2 = rule.l2 + rule.beta / (2 * rate);

  [[nodiscard]] HWY_INLINE Vec power(Vec a) const {
    if constexpr (kSquareRoot) return hn::Sqrt(a);
    std::array<float, hn::MaxLanes(Floats())> values;
    Whole{}.store(a, values.data());
    for (int64_t i = 0; i < lanes(); ++i) values[i] = std::pow(values[i], -rule.learning_rate_power);
    return Whole{}.load(values.data());
  }

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& a, Vec& z) const {
    const Vec before = power(a);
    a = hn::Add(a, square(g));
    const Vec after = power(a);
    const Vec sigma = hn::Div(hn::Sub(after, before), splat(rate));
    z = hn::Add(z, hn::Sub(hn::Add(g, times(2 * rule.l2_shrinkage, w)), hn::Mul(sigma, w)));
    const Vec l1 = splat(rule.l1);
    const Vec minimum = hn::Div(hn::Sub(hn::CopySign(l1, z), z), plus(hn::Div(after, splat(rate)), 2 * l2));
    w = hn::IfThenZeroElse(hn::Le(hn::Abs(z), l1), minimum);  // Asked this way round, a NaN in z reaches w.
  }
};

struct RmsPropStep {
  static constexpr int kSlots = 1;
  RmsProp rule;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& r) const {
    r = hn::Add(times(rule.rho, r), times(1 - rule.rho, square(g)));
    w = hn::Sub(w, hn::Div(times(rate, g), plus(hn::Sqrt(r), rule.epsilon)));
  }
};

struct RmsPropMomentumStep {
  static constexpr int kSlots = 2;
  RmsProp rule;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& r, Vec& p) const {
    r = moving_average(r, square(g), rule.rho);
    p = hn::Add(times(rule.momentum, p), hn::Div(times(rate, g), hn::Sqrt(plus(r, rule.epsilon))));
    w = hn::Sub(w, p);
  }
};

struct AdamStep {
  static constexpr int kSlots = 2;
  Adam rule;
  float rate;

  HWY_INLINE void operator()(Vec g, Vec& w, Vec& m, Vec& v) const {
    m = moving_average(m, g, rule.beta_1);
    v = moving_average(v, square(g), rule.beta_2);
    w = hn::Sub(w, hn::Div(times(rate, m), plus(hn::Sqrt(v), rule.epsilon)));
  }
};

/// Calls `body` with the step that carries out `rule`.
template <class Body>
void with_step(const Rule& rule, float rate, const Body& body) {
  static_assert(std::variant_size_v<Rule> == 6);
  if (const auto* momentum = std::get_if<Momentum>(&rule)) {
    return momentum->is_v1 ? body(V1MomentumStep{*momentum, rate}) : body(MomentumStep{*momentum, rate});
  }
  if (const auto* adagrad = std::get_if<Adagrad>(&rule)) return body(AdagradStep{*adagrad, rate});
  if (const auto* adam = std::get_if<Adam>(&rule)) return body(AdamStep{*adam, rate});
  if (const auto* ftrl = std::get_if<Ftrl>(&rule)) {
    return ftrl->learning_rate_power == -0.5F ? body(FtrlStep<true>{*ftrl, rate}) : body(FtrlStep<false>{*ftrl, rate});
  }
  if (const auto* rms = std::get_if<RmsProp>(&rule)) {
    return rms->momentum == 0 && !rms->is_v1 ? body(RmsPropStep{*rms, rate}) : body(RmsPropMomentumStep{*rms, rate});
  }
  body(SgdStep{rate});
}

}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
