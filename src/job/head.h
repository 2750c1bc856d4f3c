// The keys of the `model` section that say what is predicted, and so how the label is read.
#pragma once

#include <variant>
#include <vector>

#include "job/data.h"
#include "job/trait.h"
#include "reckon/models/models.h"

namespace reckon::job {

struct Head {
  /// Without the weight column.
  std::variant<ClassifierOptions, RegressorOptions> options;
  /// One for each field of `data.label`.
  std::vector<CsvField> labels;
  bool lacks_label_scale = false;  ///< The label is to be standardized, and that is still to be fitted.
};

Head read_classifier_head(const Setting& job, const Data& data, Traits& traits);
Head read_regressor_head(const Setting& job, const Data& data, Traits& traits);

}  // namespace reckon::job
