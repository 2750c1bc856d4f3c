#pragma once

#include <functional>
#include <vector>

#include "job/columns.h"
#include "job/trait.h"
#include "reckon/estimator/estimator.h"

namespace reckon::job {

/// The `model` section, with the columns that it uses.
struct Model {
  std::function<Estimator(const EstimatorOptions&)> make_estimator;
  /// What it reads to predict.
  std::vector<CsvField> features;
  /// What it reads to train and evaluate: those and the weight, then the labels.
  std::vector<CsvField> weighted_features;
  std::vector<CsvField> labels;
  std::vector<Standardized> standardized;
  Traits traits;
};

Model read_model(const Setting& job, Columns& columns);

}  // namespace reckon::job
