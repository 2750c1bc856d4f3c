#pragma once

#include <functional>
#include <map>
#include <vector>

#include "job/columns.h"
#include "job/head.h"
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
  Head head;
  /// Those that it uses, with their parts, by their names in the job.
  std::map<std::string, UsedColumn> columns;
  Names linear_columns;
  Traits traits;
  std::string type;
};

Model read_model(const Setting& job, Columns& columns);

}  // namespace reckon::job
