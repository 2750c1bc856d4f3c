// How the errors of a regression depend on those before them: ARIMA, in the forms that exponential smoothing takes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "job/forecast/numerics.h"

namespace reckon::forecast {

enum class Memory {
  kNone,
  kFading,          ///< AR(1).
  kSwinging,        ///< ARMA(2, 1).
  kWalk,            ///< ARIMA(0, 1, 0).
  kLevel,           ///< ARIMA(0, 1, 1), or simple exponential smoothing.
  kLevelAndFading,  ///< ARIMA(1, 1, 1).
  kDampedSlope,     ///< ARIMA(1, 1, 2), or smoothing with a damped trend.
  kSlope,           ///< ARIMA(0, 2, 2), or Holt's smoothing.
};

std::string_view describe(Memory memory);

struct ProcessForm {
  Memory memory = Memory::kNone;
  int64_t season = 0;  ///< If set, a season of this many steps drifts too.

  /// Parameters to start from. Any numbers are valid ones.
  [[nodiscard]] Vector first_guess() const;
};

class Process {
 public:
  Process(const ProcessForm& form, const Vector& parameters);

  /// By how much each of `x` differs from what those before it lead one to expect, from a past of zeros. Where
  /// `values` is NaN or has ended, the process does not learn of `x`, and goes on with what it expected.
  [[nodiscard]] Vector surprises(std::span<const double> x, std::span<const double> values) const;
  /// What an error of 1 adds to its step and to each later one.
  [[nodiscard]] Vector response(size_t steps) const;

 private:
  struct Term {
    size_t lag;
    double weight;
  };
  /// 1 + Σ weight · Bˡᵃᵍ, where B goes back a step.
  using Polynomial = std::vector<Term>;

  static Polynomial product(const Polynomial& a, const Polynomial& b);
  static double past_of(const Polynomial& polynomial, const Vector& series, size_t step);

  Polynomial on_values_;
  Polynomial on_errors_;
};

}  // namespace reckon::forecast
