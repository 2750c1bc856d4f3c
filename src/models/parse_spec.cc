#include "reckon/models/parse_spec.h"

#include "base/messages.h"
#include "columns/column.h"

namespace reckon {
namespace {

ParseSpec weight_spec(const WeightColumn& weight_column) {
  if (const auto* key = std::get_if<std::string>(&weight_column)) {
    return make_parse_example_spec({numeric_column(*key)});
  }
  const auto* column = std::get_if<FeatureColumn>(&weight_column);
  if (column && column->num_buckets()) fail("The weight column {} must be numeric.", quote(column->name()));
  return column ? make_parse_example_spec({*column}) : ParseSpec();
}

ParseSpec model_spec(const FeatureColumns& columns, const std::string& label_key, const FixedLenFeature& label,
                     const WeightColumn& weight_column) {
  ParseSpec spec = make_parse_example_spec(columns);
  if (spec.contains(label_key)) fail("The label {} is also a feature. Remove its column.", quote(label_key));
  add_feature(spec, label_key, label);
  for (const auto& [key, weight] : weight_spec(weight_column)) {
    if (!spec.emplace(key, weight).second) fail("The weight column {} is also a feature or the label.", quote(key));
  }
  return spec;
}

}  // namespace

ParseSpec classifier_parse_example_spec(const FeatureColumns& feature_columns, const std::string& label_key,
                                        const ClassifierParseOptions& options) {
  return model_spec(feature_columns, label_key, {{1}, options.label_dtype, options.label_default},
                    options.weight_column);
}

ParseSpec regressor_parse_example_spec(const FeatureColumns& feature_columns, const std::string& label_key,
                                       const RegressorParseOptions& options) {
  if (options.label_dimension < 1) fail("label_dimension is {}; it must be at least 1.", options.label_dimension);
  return model_spec(feature_columns, label_key, {{options.label_dimension}, options.label_dtype, options.label_default},
                    options.weight_column);
}

}  // namespace reckon
