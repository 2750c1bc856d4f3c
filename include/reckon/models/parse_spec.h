// `make_parse_example_spec`, with a model's label and weight added.
// Both throw InvalidArgument if a column reads either of those.
#pragma once

#include <cstdint>
#include <string>

#include "reckon/columns/parse_spec.h"
#include "reckon/models/base_head.h"

namespace reckon {

struct ClassifierParseOptions {
  DType label_dtype = DType::kInt64;
  Tensor label_default;  ///< Unset: every example must have a label.
  WeightColumn weight_column;
};
ParseSpec classifier_parse_example_spec(const FeatureColumns& feature_columns, const std::string& label_key,
                                        const ClassifierParseOptions& options = {});

struct RegressorParseOptions {
  DType label_dtype = DType::kFloat32;
  Tensor label_default;
  int64_t label_dimension = 1;
  WeightColumn weight_column;
};
ParseSpec regressor_parse_example_spec(const FeatureColumns& feature_columns, const std::string& label_key,
                                       const RegressorParseOptions& options = {});

}  // namespace reckon
