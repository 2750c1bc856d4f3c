#include "columns/column.h"

#include "base/messages.h"
#include "nn/keyed_variable.h"
#include "reckon/ops/math.h"

namespace reckon {

const std::string& FeatureColumn::name() const { return column_->name(); }
std::optional<int64_t> FeatureColumn::num_buckets() const { return column_->description().num_buckets; }
std::optional<int64_t> FeatureColumn::width() const { return column_->description().width; }

Ids Column::ids(const Nest&) const { throw std::logic_error(name() + " is not categorical."); }

Tensor Column::dense(const Nest&) const { throw std::logic_error(name() + " is not dense."); }

Tensor Column::dense_with_variables(const Nest& features, Variables&) const { return dense(features); }

const Nest& find_feature(const Nest& features, const std::string& key) {
  if (features.kind() != Nest::Kind::kMap) {
    fail("Feature columns need the features as a map, with the key {}.", quote(key));
  }
  if (!features.contains(key)) fail("The input has no feature {}. {}", quote(key), suggest(key, features.keys()));
  const Nest& feature = features.at(key);
  if (feature.kind() != Nest::Kind::kRagged && feature.tensor().shape().rank() == 0) {
    fail("The feature {} is a scalar, and a model needs batches. Add batch() to the dataset.", quote(key));
  }
  return feature;
}

Nest find_keys(const Nest& features, const std::string& key) {
  const Nest& feature = find_feature(features, key);
  Tensors tensors = feature.flatten();
  if (tensors[0].dtype() == DType::kString) return feature;
  if (!is_integer(tensors[0].dtype())) {
    fail(
        "The feature {} is {}, and categories are strings or integers. Read it as one of those, or use a bucketized "
        "column.",
        quote(key), tensors[0].dtype());
  }
  tensors[0] = cast(tensors[0], DType::kInt64);
  return feature.with_tensors(tensors);
}

int64_t expect_categorical(const FeatureColumn& column, std::string_view user) {
  if (!column.num_buckets()) {
    fail("{} needs a categorical column, and {} is not one. A numeric column can be bucketized first.", user,
         quote(column.name()));
  }
  return *column.num_buckets();
}

int64_t expect_positive(const std::string& column, std::string_view option, int64_t value) {
  if (value < 1) fail("The column {} has {} {}; it must be at least 1.", quote(column), option, value);
  return value;
}

Variable get_rows_for(const Column& column, std::string_view name, int64_t width, const GetVariableOptions& options) {
  if (const auto& limits = column.description().keyed) return keyed::get_weights(name, width, *limits, options);
  return get_variable(name, {*column.description().num_buckets, width}, options);
}

ScaledIds scaled_ids(const Column& column, const Nest& features, Combiner combiner) {
  const Ids entries = column.ids(features);
  return scale_ids(entries.ids, entries.weights, combiner);
}

}  // namespace reckon
