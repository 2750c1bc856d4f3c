// What one pass keeps of a column's values, in memory that does not grow with the rows.
#pragma once

#include <vector>

#include "job/fit/boundaries.h"
#include "job/used_column.h"
#include "profile/sketches.h"

namespace reckon::job {

class NumericSummary {
 public:
  /// Each element that is sampled takes up to 200 kB.
  static constexpr int64_t kMostSampledElements = 4096;

  /// Only one that `is_sampled` can fit boundaries, or a scale.
  NumericSummary(NumericDetails given, bool is_sampled);

  /// A batch, with NaN for what is missing.
  void add(const Tensor& numbers);

  [[nodiscard]] NumericDetails fitted() const;
  /// Of all elements together, after the fitted transform.
  [[nodiscard]] NumberSample transformed_sample() const;

 private:
  // All the distinct numbers while they are few, and their quantiles in any case.
  struct Sampler {
    profile::NumberCounts counts{2048};
    profile::Quantiles quantiles;
  };

  [[nodiscard]] NumberSample sample(size_t element, const Transform& transform) const;

  NumericDetails given_;
  Transform to_standardize_;  // The steps before that one.
  // These have an entry for each element, if they are needed.
  std::vector<profile::Moments> raw_;
  std::vector<profile::Moments> before_standardizing_;
  std::vector<Sampler> samplers_;
};

class TermSummary {
 public:
  explicit TermSummary(VocabularyDetails given);

  /// A batch of values or of lists, as the column's field gives them.
  void add(const Nest& feature);

  [[nodiscard]] VocabularyDetails fitted() const;

 private:
  VocabularyDetails given_;
  profile::TermCounts terms_;  // Strings, and integers, which a double cannot hold.
  profile::NumberCounts numbers_;
};

}  // namespace reckon::job
