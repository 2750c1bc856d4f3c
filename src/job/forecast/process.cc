#include "job/forecast/process.h"

#include <array>
#include <cmath>

namespace reckon::forecast {
namespace {

double squeezed(double parameter, double low, double high) { return low + (high - low) / (1 + std::exp(-parameter)); }

}  // namespace

std::string_view describe(Memory memory) {
  constexpr std::array kNames = {"independent errors", "AR(1) errors",     "ARMA(2, 1) errors",
                                 "a random walk",      "a drifting level", "a drifting level with AR(1) errors",
                                 "a damped slope",     "a drifting slope"};
  return kNames.at(static_cast<size_t>(memory));
}

Vector ProcessForm::first_guess() const {
  constexpr std::array kCounts = {0, 1, 3, 0, 1, 2, 3, 2};
  Vector parameters(kCounts.at(static_cast<size_t>(memory)), 0.3);
  if (memory == Memory::kDampedSlope || memory == Memory::kSlope) parameters[1] = -2;
  if (memory == Memory::kLevelAndFading) parameters[0] = 1.5;
  if (season > 0) parameters.push_back(0.5);
  return parameters;
}

Process::Process(const ProcessForm& form, const Vector& parameters) {
  const auto share = [&](size_t i) { return squeezed(parameters[i], -0.98, 0.98); };
  const auto level = [&] { return Polynomial{{1, -squeezed(parameters[0], -0.6, 0.999)}}; };
  // Exponential smoothing, which moves the level and the slope by shares of each error.
  const auto smooth = [&](double damping) {
    const double alpha = squeezed(parameters[0], 0.001, 1.2), beta = alpha * squeezed(parameters[1], 1e-4, 0.8);
    on_values_ = product({{1, -1}}, {{1, -damping}});
    on_errors_ = {{1, alpha + damping * beta - 1 - damping}, {2, (1 - alpha) * damping}};
  };
  switch (form.memory) {
    case Memory::kNone:
      break;
    case Memory::kFading:
      on_values_ = {{1, -share(0)}};
      break;
    case Memory::kSwinging:
      on_values_ = {{1, -share(0) * (1 - share(1))}, {2, -share(1)}};
      on_errors_ = {{1, share(2)}};
      break;
    case Memory::kWalk:
      on_values_ = {{1, -1}};
      break;
    case Memory::kLevel:
      on_values_ = {{1, -1}};
      on_errors_ = level();
      break;
    case Memory::kLevelAndFading:
      on_values_ = product({{1, -1}}, {{1, -share(1)}});
      on_errors_ = level();
      break;
    case Memory::kDampedSlope:
      smooth(squeezed(parameters[2], 0.8, 0.98));
      break;
    case Memory::kSlope:
      smooth(1);
  }
  if (form.season == 0) return;
  const auto lag = static_cast<size_t>(form.season);
  on_values_ = product(on_values_, {{lag, -1}});
  on_errors_ = product(on_errors_, {{lag, -squeezed(parameters.back(), 0, 0.999)}});
}

Process::Polynomial Process::product(const Polynomial& a, const Polynomial& b) {
  Polynomial terms = a;
  for (const Term& right : b) {
    terms.push_back(right);
    for (const Term& left : a) terms.push_back({left.lag + right.lag, left.weight * right.weight});
  }
  return terms;
}

double Process::past_of(const Polynomial& polynomial, const Vector& series, size_t step) {
  double sum = 0;
  for (const auto& [lag, weight] : polynomial) sum += lag <= step ? weight * series[step - lag] : 0;
  return sum;
}

Vector Process::surprises(std::span<const double> x, std::span<const double> values) const {
  Vector seen(x.size()), errors(x.size()), surprises(x.size());
  for (size_t t = 0; t < x.size(); ++t) {
    const double expected = past_of(on_errors_, errors, t) - past_of(on_values_, seen, t);
    const bool is_known = t < values.size() && !std::isnan(values[t]);
    surprises[t] = x[t] - expected;
    seen[t] = is_known ? x[t] : expected;
    errors[t] = is_known ? surprises[t] : 0;
  }
  return surprises;
}

Vector Process::response(size_t steps) const {
  Vector errors(steps), effects(steps);
  errors.at(0) = 1;
  for (size_t t = 0; t < steps; ++t) {
    effects[t] = errors[t] + past_of(on_errors_, errors, t) - past_of(on_values_, effects, t);
  }
  return effects;
}

}  // namespace reckon::forecast
