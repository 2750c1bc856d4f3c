#include "reckon/nn/schedules.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/messages.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

void check(std::string_view schedule, std::string_view name, double value) {
  if (!(value >= 0 && std::isfinite(value))) {
    fail("{}: {} is {}; it must be finite and not negative.", schedule, name, value);
  }
}

// The rate from step / decay_steps. It is worked out in float64, since float32 cannot count past 2²⁴ steps.
Schedule by_progress(std::string_view name, double learning_rate, int64_t decay_steps, Schedule rate) {
  check(name, "learning_rate", learning_rate);
  if (decay_steps < 1) fail("{}: decay_steps is {}; it must be at least 1.", name, decay_steps);
  return [decay_steps, rate = std::move(rate)](const Tensor& step) {
    return cast(rate(cast(step, DType::kFloat64) / decay_steps), DType::kFloat32);
  };
}

}  // namespace

Schedule piecewise_constant(const std::vector<int64_t>& boundaries, const std::vector<double>& values) {
  if (values.size() != boundaries.size() + 1) {
    fail("piecewise_constant has {} boundaries, so it needs {} values, not {}.", boundaries.size(),
         boundaries.size() + 1, values.size());
  }
  if (const auto fall = std::ranges::adjacent_find(boundaries, std::greater_equal()); fall != boundaries.end()) {
    fail("piecewise_constant: the boundaries must increase, and {} comes before {}.", fall[0], fall[1]);
  }
  return [edges = constant(boundaries), rates = constant<float>({values.begin(), values.end()})](const Tensor& step) {
    return gather(rates, reduce_sum(cast(less(edges, cast(step, DType::kInt64)), DType::kInt64)));
  };
}

Schedule exponential_decay(double learning_rate, int64_t decay_steps, double decay_rate,
                           const StaircaseOptions& options) {
  check("exponential_decay", "decay_rate", decay_rate);
  return by_progress("exponential_decay", learning_rate, decay_steps, [=](const Tensor& progress) {
    return learning_rate * pow(decay_rate, options.staircase ? floor(progress) : progress);
  });
}

Schedule inverse_time_decay(double learning_rate, int64_t decay_steps, double decay_rate,
                            const StaircaseOptions& options) {
  check("inverse_time_decay", "decay_rate", decay_rate);
  return by_progress("inverse_time_decay", learning_rate, decay_steps, [=](const Tensor& progress) {
    return learning_rate / (1 + decay_rate * (options.staircase ? floor(progress) : progress));
  });
}

Schedule polynomial_decay(double learning_rate, int64_t decay_steps, const PolynomialDecayOptions& options) {
  check("polynomial_decay", "end_learning_rate", options.end_learning_rate);
  check("polynomial_decay", "power", options.power);
  return by_progress("polynomial_decay", learning_rate, decay_steps, [=](const Tensor& progress) {
    const Tensor share = options.cycle ? progress / maximum(ceil(progress), 1) : minimum(progress, 1);
    return (learning_rate - options.end_learning_rate) * pow(1 - share, options.power) + options.end_learning_rate;
  });
}

Schedule cosine_decay(double learning_rate, int64_t decay_steps, const CosineDecayOptions& options) {
  check("cosine_decay", "alpha", options.alpha);
  return by_progress("cosine_decay", learning_rate, decay_steps, [=](const Tensor& progress) {
    const Tensor wave = 0.5 * (1 + cos(std::numbers::pi * minimum(progress, 1)));
    return learning_rate * ((1 - options.alpha) * wave + options.alpha);
  });
}

Schedule cosine_decay_restarts(double learning_rate, int64_t first_decay_steps,
                               const CosineDecayRestartsOptions& options) {
  check("cosine_decay_restarts", "m_mul", options.m_mul);
  check("cosine_decay_restarts", "alpha", options.alpha);
  const double growth = options.t_mul;
  if (!(growth >= 1 && std::isfinite(growth))) {
    fail("cosine_decay_restarts: t_mul is {}; it must be at least 1.", growth);
  }
  return by_progress("cosine_decay_restarts", learning_rate, first_decay_steps, [=](const Tensor& progress) {
    // Wave n starts at 1 + growth + ... + growth^(n − 1). The nudge keeps rounding from putting its start in the last.
    const Tensor waves = floor(growth == 1 ? progress : log1p(progress * (growth - 1)) / std::log(growth) + 1e-12);
    const Tensor length = pow(growth, waves);
    const Tensor share = (progress - (growth == 1 ? waves : (length - 1) / (growth - 1))) / length;
    const Tensor wave = 0.5 * pow(options.m_mul, waves) * (1 + cos(std::numbers::pi * share));
    return learning_rate * ((1 - options.alpha) * wave + options.alpha);
  });
}

Schedule warm_up(int64_t warmup_steps, Schedule schedule) {
  if (warmup_steps < 0) fail("warm_up: warmup_steps is {}; it cannot be negative.", warmup_steps);
  if (warmup_steps == 0) return schedule;
  return [warmup_steps, schedule = std::move(schedule)](const Tensor& step) {
    const Tensor ramp = minimum(cast(step, DType::kFloat32) / warmup_steps, 1);
    return ramp * cast(schedule(maximum(step - warmup_steps, 0)), DType::kFloat32);
  };
}

Schedule warm_up(int64_t warmup_steps, double learning_rate) {
  check("warm_up", "learning_rate", learning_rate);
  return warm_up(warmup_steps, [=](const Tensor&) { return Tensor(learning_rate); });
}

}  // namespace reckon
