#pragma once

#include <cstdint>
#include <span>

#include "reckon/graph/nest.h"

namespace reckon::report {

/// A batch, with what the model made of it.
struct ScoredRows {
  /// "features", and these as float32 matrices:
  /// "labels", of class ids or a regressor's numbers; "weights", one for each of those;
  /// "outputs": the positive class's probability, or with more classes each one's, or a regressor's predictions;
  /// and for a classifier "calls", the ids of the predicted classes.
  Nest parts;

  [[nodiscard]] int64_t count() const { return parts.at("labels").tensor().shape()[0]; }
  [[nodiscard]] const Nest& features() const { return parts.at("features"); }
  [[nodiscard]] std::span<const float> labels() const { return numbers("labels"); }
  [[nodiscard]] std::span<const float> weights() const { return numbers("weights"); }
  [[nodiscard]] std::span<const float> outputs() const { return numbers("outputs"); }
  [[nodiscard]] std::span<const float> calls() const { return numbers("calls"); }

 private:
  [[nodiscard]] std::span<const float> numbers(const char* key) const { return parts.at(key).tensor().data<float>(); }
};

}  // namespace reckon::report
