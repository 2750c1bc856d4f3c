#include "reckon/columns/parse_spec.h"

#include "base/messages.h"
#include "columns/column.h"
#include "graph/node.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

DType stored_as(DType dtype) {
  return is_floating(dtype) ? DType::kFloat32 : is_integer(dtype) ? DType::kInt64 : dtype;
}

Value default_of(const FeatureSpec& feature) {
  const auto* fixed = std::get_if<FixedLenFeature>(&feature);
  return fixed && fixed->default_value.defined() ? value_of(fixed->default_value) : Value();
}

std::string describe(const FeatureSpec& feature) {
  const auto* fixed = std::get_if<FixedLenFeature>(&feature);
  if (!fixed) return fmt::format("a list of {}", std::get<VarLenFeature>(feature).dtype);
  const Value fallback = default_of(feature);
  return fmt::format("{} {}{}", fixed->dtype, fixed->shape,
                     fallback.has_value() ? fmt::format(" with the default {}", fallback) : "");
}

}  // namespace

void add_feature(ParseSpec& spec, const std::string& key, FeatureSpec feature) {
  std::visit([](auto& kind) { kind.dtype = stored_as(kind.dtype); }, feature);
  if (auto* fixed = std::get_if<FixedLenFeature>(&feature); fixed && fixed->default_value.defined()) {
    const EagerScope now;
    Tensor& fallback = fixed->default_value;
    if (is_number(fallback.dtype()) && is_number(fixed->dtype)) fallback = cast(fallback, fixed->dtype);
  }
  const FeatureSpec& known = spec.emplace(key, feature).first->second;
  const Value fallback = default_of(feature);
  if (describe(known) != describe(feature) || (fallback.has_value() && fallback != default_of(known))) {
    fail("The feature {} is read both as {} and as {}. Make its columns agree; a cross can take a column as its key.",
         quote(key), describe(known), describe(feature));
  }
}

ParseSpec make_parse_example_spec(const FeatureColumns& feature_columns) {
  ParseSpec spec;
  for (const FeatureColumn& column : feature_columns) column.column().add_features(spec);
  return spec;
}

}  // namespace reckon
