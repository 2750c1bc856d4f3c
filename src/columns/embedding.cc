// The two ways to make a categorical column dense: an indicator and an embedding.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "checkpoint/stored_tensor.h"
#include "columns/column.h"
#include "formats/bundle.h"
#include "nn/placement.h"
#include "ops/sparse.h"
#include "reckon/columns/embedding_table.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// An id reads as zeros until it has a row, so a large initial value would only be noise in what a rare one learns.
constexpr double kKeyedDeviation = 0.01;

bool is_keyed(const FeatureColumn& column) { return column.column().description().keyed.has_value(); }

class IndicatorColumn : public Column {
 public:
  explicit IndicatorColumn(const FeatureColumn& column)
      : Column({.name = column.name() + "_indicator", .width = expect_categorical(column, "An indicator column")}),
        column_(column) {
    if (is_keyed(column)) {
      fail("An indicator column needs a fixed number of ids, and {} is keyed. Use an embedding column.",
           quote(column.name()));
    }
  }

  [[nodiscard]] const FeatureColumn& categorical() const { return column_; }

  [[nodiscard]] Tensor dense(const Nest& features) const override {
    return multi_hot(scaled_ids(column_.column(), features, Combiner::kSum), *description().width);
  }

  void add_features(ParseSpec& spec) const override { column_.column().add_features(spec); }

 private:
  FeatureColumn column_;
};

Initializer checkpoint_initializer(const std::string& checkpoint, const std::string& tensor,
                                   const std::string& column) {
  return [=](const Shape& shape, DType dtype) {
    if (RestoringScope::will_restore()) return zeros(shape, dtype);
    return stored_tensor(load_checkpoint(checkpoint), tensor, {"the column " + quote(column), {dtype, shape}});
  };
}

struct Sharing {
  std::string name;  // Empty if the table is the column's own.
  bool prefers_v1 = false;

  // TF 2 has the table at the top, under the bare name. TF 1 has it in the scope of its first user, and names the
  // scopes of all its users after it.
  [[nodiscard]] bool is_v1() const {
    const CheckpointReader* checkpoint = name.empty() ? nullptr : RestoringScope::checkpoint();
    if (checkpoint == nullptr) return prefers_v1;
    if (checkpoint->has_tensor(name)) return false;
    return prefers_v1 || !v1_table_among(checkpoint->bundle().entries()).empty();
  }

  [[nodiscard]] std::string v1_table_among(const auto& by_name) const {
    const std::string ending = fmt::format("/{}/embedding_weights", name);
    const auto found = std::ranges::find_if(by_name, [&](const auto& entry) { return entry.first.ends_with(ending); });
    return found == by_name.end() ? "" : found->first;
  }
};

class EmbeddingColumn : public Column {
 public:
  EmbeddingColumn(const FeatureColumn& column, int64_t dimension, EmbeddingOptions options, Sharing sharing)
      : Column(
            {.name = column.name() + (sharing.name.empty() ? "_embedding" : "_shared_embedding"), .width = dimension}),
        column_(column),
        options_(std::move(options)),
        sharing_(std::move(sharing)) {
    expect_positive(name(), "dimension", dimension);
    if (options_.max_norm && !(*options_.max_norm > 0)) {
      fail("The column {} has max_norm {}; it must be positive.", quote(name()), *options_.max_norm);
    }
    if (options_.ckpt_to_load_from.empty() != options_.tensor_name_in_ckpt.empty()) {
      fail("The column {} has only one of ckpt_to_load_from and tensor_name_in_ckpt. Set both.", quote(name()));
    }
    if (options_.ckpt_to_load_from.empty()) return;
    if (is_keyed(column)) {
      fail(
          "The column {} is keyed, and one tensor cannot fill its table. In place of ckpt_to_load_from, warm-start it.",
          quote(name()));
    }
    options_.initializer = checkpoint_initializer(options_.ckpt_to_load_from, options_.tensor_name_in_ckpt, name());
  }

  [[nodiscard]] const FeatureColumn& categorical() const { return column_; }

  [[nodiscard]] FeatureColumn with_default(const Initializer& initializer) const {
    const auto copy = std::make_shared<EmbeddingColumn>(*this);
    if (!options_.initializer) copy->options_.initializer = initializer;
    return FeatureColumn(copy);
  }

  [[nodiscard]] std::string scope_name() const override { return sharing_.is_v1() ? sharing_.name : name(); }

  [[nodiscard]] Tensor dense(const Nest& features) const override { return look_up(get_table(), features); }

  [[nodiscard]] Tensor dense_with_variables(const Nest& features, Variables& used) const override {
    return look_up(used.emplace_back(get_table()), features);
  }

  void add_features(ParseSpec& spec) const override { column_.column().add_features(spec); }

  [[nodiscard]] Shape table_shape() const { return {*column_.num_buckets(), *description().width}; }
  [[nodiscard]] Tensor initial_table() const { return initializer()(table_shape(), DType::kFloat32); }

  [[nodiscard]] Tensor look_up(const Variable& table, const Nest& features) const {
    const ScaledIds entries = scaled_ids(column_.column(), features, options_.combiner);
    Tensor rows = table.gather_rows(entries.ids);
    if (const auto limit = options_.max_norm) {
      const Tensor squared_norms = reduce_sum(square(rows), {.axis = {1}, .keepdims = true});
      rows = rows * (*limit * rsqrt(maximum(squared_norms, *limit * *limit)));
    }
    return segment_sum(rows, entries.row_splits, entries.scales);
  }

 private:
  [[nodiscard]] Initializer initializer() const {
    if (options_.initializer) return options_.initializer;
    return truncated_normal_initializer(
        {.stddev = is_keyed(column_) ? kKeyedDeviation : 1 / std::sqrt(*description().width)});
  }

  [[nodiscard]] Variable get_table() const {
    const int64_t width = *description().width;
    const GetVariableOptions options{.initializer = initializer(),
                                     .role = options_.trainable ? VariableRole::kTrainable : VariableRole::kState};
    if (sharing_.name.empty()) return get_rows_for(column_.column(), "embedding_weights", width, options);
    VariableTable& table = require_table("A shared embedding column");
    std::string name = sharing_.is_v1() ? sharing_.v1_table_among(table.by_name) : sharing_.name;
    if (name.empty()) name = table.place.prefix + "embedding_weights";
    const Placement top(table, {.may_reuse = true});
    return get_rows_for(column_.column(), name, width, options);
  }

  FeatureColumn column_;
  EmbeddingOptions options_;
  Sharing sharing_;
};

FeatureColumns share_embedding(const FeatureColumns& categorical_columns, int64_t dimension,
                               const SharedEmbeddingOptions& options, bool prefers_v1) {
  if (categorical_columns.empty()) fail("shared_embedding_columns needs at least one categorical column.");
  const FeatureColumn& first = categorical_columns[0];
  std::vector<std::string> names;
  for (const FeatureColumn& column : categorical_columns) {
    if (column.column().description().keyed != first.column().description().keyed) {
      fail("{} and {} cannot share an embedding: if one is keyed, both must be, with the same min_count and caps.",
           quote(first.name()), quote(column.name()));
    }
    if (expect_categorical(column, "A shared embedding column") != first.num_buckets()) {
      fail("Columns that share an embedding need the same ids, and {} has {} of them while {} has {}.",
           quote(first.name()), *first.num_buckets(), quote(column.name()), *column.num_buckets());
    }
    names.push_back(column.name());
  }
  std::ranges::sort(names);
  std::string table_name = options.shared_embedding_collection_name;
  if (table_name.empty()) table_name = fmt::format("{}_shared_embedding", fmt::join(names, "_"));

  const EmbeddingOptions each{options.combiner,          options.initializer,
                              options.ckpt_to_load_from, options.tensor_name_in_ckpt,
                              options.max_norm,          options.trainable};
  FeatureColumns columns;
  for (const FeatureColumn& column : categorical_columns) {
    columns.emplace_back(std::make_shared<EmbeddingColumn>(column, dimension, each, Sharing{table_name, prefers_v1}));
  }
  return columns;
}

const EmbeddingColumn& as_embedding(const FeatureColumn& column) {
  const auto* embedding = dynamic_cast<const EmbeddingColumn*>(&column.column());
  if (embedding == nullptr) fail("The column {} is no embedding column, so it has no table.", quote(column.name()));
  if (is_keyed(embedding->categorical())) {
    fail("The column {} is keyed, so only an input layer can make its table.", quote(column.name()));
  }
  return *embedding;
}

}  // namespace

bool is_embedding(const FeatureColumn& column) {
  return dynamic_cast<const EmbeddingColumn*>(&column.column()) != nullptr;
}

std::optional<FeatureColumn> categorical_column_of(const FeatureColumn& column) {
  if (const auto* embedding = dynamic_cast<const EmbeddingColumn*>(&column.column())) return embedding->categorical();
  if (const auto* indicator = dynamic_cast<const IndicatorColumn*>(&column.column())) return indicator->categorical();
  return std::nullopt;
}

FeatureColumn with_default_initializer(const FeatureColumn& column, const Initializer& initializer) {
  const auto* embedding = dynamic_cast<const EmbeddingColumn*>(&column.column());
  return embedding != nullptr ? embedding->with_default(initializer) : column;
}

Tensor initial_embeddings(const FeatureColumn& column) { return as_embedding(column).initial_table(); }

Tensor embed(const Nest& features, const FeatureColumn& column, const Variable& table) {
  const EmbeddingColumn& embedding = as_embedding(column);
  if (table.shape() != embedding.table_shape()) {
    fail("The column {} needs a table of shape {}, not {}.", quote(column.name()), embedding.table_shape(),
         table.shape());
  }
  return embedding.look_up(table, features);
}

FeatureColumn indicator_column(const FeatureColumn& categorical_column) {
  return FeatureColumn(std::make_shared<IndicatorColumn>(categorical_column));
}

FeatureColumn embedding_column(const FeatureColumn& categorical_column, std::optional<int64_t> dimension,
                               const EmbeddingOptions& options) {
  const auto buckets = static_cast<double>(expect_categorical(categorical_column, "An embedding column"));
  if (!dimension && is_keyed(categorical_column)) {
    fail("The column {} is keyed, so its number of ids cannot suggest a dimension. Give its embedding one.",
         quote(categorical_column.name()));
  }
  return FeatureColumn(std::make_shared<EmbeddingColumn>(
      categorical_column, dimension.value_or(std::llround(std::pow(buckets, 0.25))), options, Sharing()));
}

FeatureColumns shared_embedding_columns(const FeatureColumns& categorical_columns, int64_t dimension,
                                        const SharedEmbeddingOptions& options) {
  return share_embedding(categorical_columns, dimension, options, /*prefers_v1=*/false);
}

FeatureColumns v1::shared_embedding_columns(const FeatureColumns& categorical_columns, int64_t dimension,
                                            const SharedEmbeddingOptions& options) {
  return share_embedding(categorical_columns, dimension, options, /*prefers_v1=*/true);
}

}  // namespace reckon
