#pragma once

#include <string>

#include "job/job.h"
#include "report/findings.h"

namespace reckon::report {

/// The trained model that a report is about.
struct Subject {
  job::Job job;
  Estimator estimator;
  std::string checkpoint;  ///< Its prefix.

  /// Null for a regressor.
  [[nodiscard]] const ClassifierOptions* classifier() const {
    return std::get_if<ClassifierOptions>(&job.model.head.options);
  }
  /// Classes, or dimensions of the label.
  [[nodiscard]] int64_t outcome_count() const;
  [[nodiscard]] std::string outcome_name(int64_t index) const;
  /// How far a prediction moves with that logit: 1, unless the model learned a standardized label.
  [[nodiscard]] double label_scale(int64_t logit) const;
};

}  // namespace reckon::report
