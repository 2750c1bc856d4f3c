// What an export offers. Each entry of an EstimatorSpec's `export_outputs` becomes a signature of that name.
#pragma once

#include <map>
#include <string>
#include <variant>

#include "reckon/graph/nest.h"

namespace reckon {

/// For TF Serving's classify. Set one field or both, each with a row per example and a column per class.
struct ClassificationOutput {
  Tensor scores;   ///< Floats.
  Tensor classes;  ///< Strings.
};

/// For TF Serving's regress.
struct RegressionOutput {
  Tensor value;  ///< Floats, one per example.
};

/// For TF Serving's predict.
struct PredictOutput {
  Nest outputs;  ///< A map of tensors, or one tensor, which is named "output".
};

/// The first two kinds need a receiver whose one input is strings, and are left out for any other.
using ExportOutput = std::variant<ClassificationOutput, RegressionOutput, PredictOutput>;
/// One entry must be kDefaultSignatureKey. If there is only one, it is given that name too.
using ExportOutputs = std::map<std::string, ExportOutput>;

}  // namespace reckon
