// The `transform` of a numeric column.
#pragma once

#include <string>
#include <vector>

#include "job/trait.h"
#include "reckon/graph/tensor.h"

namespace reckon::job {

struct Transform {
  enum class Step { kLog1p, kAsinh, kStandardize, kClip };

  std::vector<Step> steps;  ///< In order, each at most once.
  /// These three have a number for each element, and are empty until they are fitted.
  std::vector<double> scale;
  std::vector<double> mean;
  std::vector<double> stddev;
  double limit = 5;

  [[nodiscard]] bool lacks_scale() const;
  [[nodiscard]] bool lacks_moments() const;
  [[nodiscard]] bool is_fitted() const { return !lacks_scale() && !lacks_moments(); }

  /// The steps that come before this one.
  [[nodiscard]] Transform before(Step step) const;
  /// For a column that has only this element.
  [[nodiscard]] Transform of_element(size_t element) const;

  /// `numbers` is a batch of values of this `shape`.
  [[nodiscard]] Tensor apply(const Tensor& numbers, const Shape& shape) const;
  /// For a column of one element: the number that becomes `result`.
  [[nodiscard]] double undo(double result) const;
};

/// Reads `transform` and its steps' keys from the entry of a column that has this `shape`.
Transform read_transform(const Setting& entry, const Shape& shape, Traits& traits);

/// One number for all elements, or one for each. Empty if it is not set.
std::vector<double> read_elements(const Setting& setting, const Shape& shape);

struct Standardization {
  std::vector<double> mean;
  std::vector<double> stddev;
};
/// Both, or neither.
Standardization read_standardization(const Setting& mean, const Setting& stddev, const Shape& shape, Traits& traits);

}  // namespace reckon::job
