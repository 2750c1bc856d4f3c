// The two ways to make a categorical column dense: an indicator and an embedding.
#include <cmath>

#include "base/messages.h"
#include "columns/column.h"
#include "ops/sparse.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

class IndicatorColumn : public Column {
 public:
  explicit IndicatorColumn(const FeatureColumn& column)
      : Column({.name = column.name() + "_indicator", .width = expect_categorical(column, "An indicator column")}),
        column_(column) {}

  [[nodiscard]] Tensor dense(const Nest& features) const override {
    return multi_hot(scaled_ids(column_.column(), features, Combiner::kSum), *description().width);
  }

 private:
  FeatureColumn column_;
};

class EmbeddingColumn : public Column {
 public:
  EmbeddingColumn(const FeatureColumn& column, int64_t dimension, EmbeddingOptions options)
      : Column({.name = column.name() + "_embedding", .width = dimension}),
        column_(column),
        options_(std::move(options)) {
    expect_positive(name(), "dimension", dimension);
    if (options_.max_norm && !(*options_.max_norm > 0)) {
      fail("The column {} has max_norm {}; it must be positive.", quote(name()), *options_.max_norm);
    }
    if (!options_.initializer) {
      options_.initializer = truncated_normal_initializer({.stddev = 1 / std::sqrt(dimension)});
    }
  }

  [[nodiscard]] Tensor dense(const Nest& features) const override {
    const Variable table = get_variable("embedding_weights", {*column_.num_buckets(), *description().width},
                                        {.initializer = options_.initializer,
                                         .role = options_.trainable ? VariableRole::kTrainable : VariableRole::kState});
    const ScaledIds entries = scaled_ids(column_.column(), features, options_.combiner);
    Tensor rows = table.gather_rows(entries.ids);
    if (const auto limit = options_.max_norm) {
      const Tensor squared_norms = reduce_sum(square(rows), {.axis = {1}, .keepdims = true});
      rows = rows * (*limit * rsqrt(maximum(squared_norms, *limit * *limit)));
    }
    return segment_sum(rows, entries.row_splits, entries.scales);
  }

 private:
  FeatureColumn column_;
  EmbeddingOptions options_;
};

}  // namespace

FeatureColumn indicator_column(const FeatureColumn& categorical_column) {
  return FeatureColumn(std::make_shared<IndicatorColumn>(categorical_column));
}

FeatureColumn embedding_column(const FeatureColumn& categorical_column, std::optional<int64_t> dimension,
                               const EmbeddingOptions& options) {
  const auto buckets = static_cast<double>(expect_categorical(categorical_column, "An embedding column"));
  return FeatureColumn(std::make_shared<EmbeddingColumn>(
      categorical_column, dimension.value_or(std::llround(std::pow(buckets, 0.25))), options));
}

}  // namespace reckon
