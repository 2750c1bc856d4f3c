#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "reckon/graph/tensor.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// Gives a scalar from the int64 count of steps that are done.
using Schedule = std::function<Tensor(const Tensor& step)>;

/// A number, a scalar tensor, a variable, or a schedule. Only a number or a schedule can be given to a ready-made
/// model, which builds its graphs later.
class LearningRate {
 public:
  template <std::convertible_to<Tensor> T>
  LearningRate(const T& rate) : fixed_(rate) {}
  LearningRate(const Variable& rate) : schedule_([rate](const Tensor&) { return rate.read(); }) {}
  template <class F>
    requires std::is_invocable_r_v<Tensor, F, const Tensor&>
  LearningRate(F schedule) : schedule_(std::move(schedule)) {}

  /// Not defined for a variable or a schedule.
  [[nodiscard]] const Tensor& fixed() const { return fixed_; }
  [[nodiscard]] Tensor at(const Variable& step) const { return schedule_ ? schedule_(step) : fixed_; }

 private:
  Tensor fixed_;
  Schedule schedule_;
};

}  // namespace reckon
