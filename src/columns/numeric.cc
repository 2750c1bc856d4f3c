// Numeric and bucketized columns.
#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "columns/column.h"
#include "ops/ids.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

class NumericColumn : public Column {
 public:
  NumericColumn(const std::string& key, const NumericOptions& options)
      : Column({.name = key, .width = options.shape.num_elements()}), options_(options) {
    if (options_.feature.empty()) options_.feature = key;
  }

  [[nodiscard]] const Shape& shape() const { return options_.shape; }

  [[nodiscard]] Tensor dense(const Nest& features) const override {
    Tensor x = reshape(checked(find_feature(features, options_.feature)), Shape{-1}.concatenate(shape()));
    if (const Tensor& fallback = options_.default_value; fallback.defined() && is_floating(x.dtype())) {
      x = where(is_nan(x), cast(fallback.shape().rank() == 0 ? fallback : reshape(fallback, shape()), x.dtype()), x);
    }
    if (is_floating(options_.dtype) || !is_floating(x.dtype())) x = cast(x, options_.dtype);
    if (options_.normalizer_fn) x = options_.normalizer_fn(x);
    return reshape(cast(x, DType::kFloat32), {-1, *description().width});
  }

  void add_features(ParseSpec& spec) const override {
    add_feature(spec, options_.feature, FixedLenFeature{shape(), options_.dtype, options_.default_value});
  }

 private:
  [[nodiscard]] const Tensor& checked(const Nest& feature) const {
    if (feature.kind() == Nest::Kind::kRagged) {
      fail("The numeric column {} needs equally many numbers in each example, and its feature is ragged.",
           quote(name()));
    }
    const Tensor& x = feature.tensor();
    if (x.dtype() == DType::kString) {
      fail("The numeric column {} was given strings. Read the feature as numbers, or use a categorical column.",
           quote(name()));
    }
    if (const int64_t given = x.shape().slice(1).num_elements();
        given != Shape::kUnknown && given != description().width) {
      fail(
          "The numeric column {} has shape {}, and its feature has {} numbers in each example. Set the column's shape.",
          quote(name()), shape(), given);
    }
    return x;
  }

  NumericOptions options_;
};

class BucketizedColumn : public Column {
 public:
  BucketizedColumn(const FeatureColumn& source, const std::vector<float>& boundaries, int64_t buckets)
      : Column({source.name() + "_bucketized", buckets, buckets}), source_(source), boundaries_(boundaries) {}

  [[nodiscard]] Ids ids(const Nest& features) const override {
    return {to_ragged(bucketize(source_.column().dense(features), boundaries_))};
  }

  [[nodiscard]] Tensor dense(const Nest& features) const override {
    return multi_hot(scaled_ids(*this, features, Combiner::kSum), *description().width);
  }

  void add_features(ParseSpec& spec) const override { source_.column().add_features(spec); }

 private:
  FeatureColumn source_;
  std::vector<float> boundaries_;
};

}  // namespace

FeatureColumn numeric_column(const std::string& key, const NumericOptions& options) {
  if (key.empty()) fail("A numeric column needs a key.");
  const int64_t width = options.shape.num_elements();
  if (width < 1) fail("The column {} has shape {}; each size must be at least 1.", quote(key), options.shape);
  if (!is_number(options.dtype)) {
    fail("The numeric column {} cannot have dtype {}. Use a categorical column.", quote(key), options.dtype);
  }
  if (const Tensor& fallback = options.default_value; fallback.defined()) {
    if (!is_number(fallback.dtype()) || (fallback.shape().rank() != 0 && fallback.shape().num_elements() != width)) {
      fail("The default_value of column {} must be one number or {}, not {} {}.", quote(key), width, fallback.dtype(),
           fallback.shape());
    }
  }
  return FeatureColumn(std::make_shared<NumericColumn>(key, options));
}

FeatureColumn bucketized_column(const FeatureColumn& source_column, const std::vector<float>& boundaries) {
  const std::string name = quote(source_column.name());
  const auto* source = dynamic_cast<const NumericColumn*>(&source_column.column());
  if (source == nullptr) fail("Only a numeric column can be bucketized, and {} is not one.", name);
  if (source->shape().rank() > 1) {
    fail("Only a column of rank 1 can be bucketized, and {} has shape {}.", name, source->shape());
  }
  if (boundaries.empty()) fail("The boundaries for {} are empty. List at least one.", name);
  if (std::ranges::any_of(boundaries, [](float x) { return std::isnan(x); })) fail("A boundary for {} is NaN.", name);
  if (const auto pair = std::ranges::adjacent_find(boundaries, std::greater_equal()); pair != boundaries.end()) {
    fail("The boundaries for {} must increase, and {} comes before {}. Sort them and drop repeats.", name, pair[0],
         pair[1]);
  }
  const int64_t buckets = Shape{*source_column.width(), std::ssize(boundaries) + 1}.num_elements();
  return FeatureColumn(std::make_shared<BucketizedColumn>(source_column, boundaries, buckets));
}

}  // namespace reckon
