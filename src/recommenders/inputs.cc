#include "recommenders/inputs.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/messages.h"
#include "reckon/columns/embedding_table.h"
#include "reckon/columns/input_layer.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::recommenders {
namespace {

constexpr int64_t kDefaultDimension = 8;
constexpr double kMostDeviations = 8;

void expect_distinct(FeatureColumns columns) {
  if (columns.empty()) fail("A recommender needs at least one feature column.");
  std::ranges::sort(columns, {}, &FeatureColumn::name);
  if (const auto twin = std::ranges::adjacent_find(columns, {}, &FeatureColumn::name); twin != columns.end()) {
    fail("Two feature columns are named {}, and their variables would clash. Keep one.", quote(twin->name()));
  }
}

std::optional<FeatureColumn> category_in(const FeatureColumn& column) {
  return column.num_buckets() ? column : categorical_column_of(column);
}

FeatureColumns categories_in(const FeatureColumns& columns) {
  std::map<std::string, FeatureColumn> by_name;
  for (const FeatureColumn& column : columns) {
    const std::optional<FeatureColumn> category = category_in(column);
    if (!category) continue;
    const FeatureColumn& first = by_name.emplace(category->name(), *category).first->second;
    if (first.num_buckets() != category->num_buckets()) {
      fail("Two categorical columns are named {}, with {} and {} ids, and their variables would clash. Keep one.",
           quote(first.name()), *first.num_buckets(), *category->num_buckets());
    }
  }
  FeatureColumns categories;
  for (const auto& [name, category] : by_name) categories.push_back(category);
  return categories;
}

// The sums of 1, x and x² are "trainable" only so that a warm start takes them along with the weights that fit them.
// A batch is scaled by those before it, which are the same in every replica.
Tensor standardized(const Tensor& numbers, Mode mode, Tensors& updates) {
  const Variable sums = get_variable("number_moments", {3, numbers.shape()[1]}, {DType::kFloat64, zeros_initializer()});
  if (mode == Mode::kTrain) {
    const Tensor x = cast(numbers, DType::kFloat64);
    updates.push_back(sums.assign_add(reduce_sum(stack({ones_like(x), x, square(x)}, 1), {0})));
  }
  const Tensors powers = unstack(stop_gradient(sums));
  const Tensor mean = divide_no_nan(powers[1], powers[0]);
  const Tensor deviation = sqrt(maximum(divide_no_nan(powers[2], powers[0]) - square(mean), 0));
  const Tensor scores = (numbers - cast(mean, DType::kFloat32)) * cast(divide_no_nan(1, deviation), DType::kFloat32);
  return clip_by_value(scores, -kMostDeviations, kMostDeviations);
}

}  // namespace

int64_t default_dimension(const FeatureColumns& columns) {
  int64_t widest = 0;
  for (const FeatureColumn& column : columns) widest = std::max(widest, is_embedding(column) ? *column.width() : 0);
  return widest > 0 ? widest : kDefaultDimension;
}

ColumnRoles::ColumnRoles(const FeatureColumns& columns, const ColumnPolicy& policy)
    : categories(categories_in(columns)) {
  expect_distinct(columns);
  std::set<std::string> represented, counted;
  for (const FeatureColumn& column : columns) {
    const std::optional<FeatureColumn> category = category_in(column);
    if (is_embedding(column)) {
      embeddings.push_back(column);
      widest_embedding = std::max(widest_embedding, *column.width());
      if (category) represented.insert(category->name());
    } else if (!category) {
      numbers.push_back(column);
    } else if (column.width() && policy.embeds_one_hots) {
      counted.insert(category->name());
    } else if (column.width()) {
      one_hots.push_back(column);
      represented.insert(category->name());
    }
  }

  const int64_t dimension = policy.embedding_dimension.value_or(default_dimension(columns));
  if (dimension < 1) fail("embedding_dimension is {}; it must be at least 1.", dimension);
  widest_embedding = std::max(widest_embedding, dimension);
  for (const FeatureColumn& category : categories) {
    if (represented.contains(category.name())) continue;
    const Combiner combiner = counted.contains(category.name()) ? Combiner::kSum : Combiner::kMean;
    embeddings.push_back(embedding_column(category, dimension, {.combiner = combiner}));
  }
  for (FeatureColumn& column : embeddings) {
    column = with_default_initializer(column, random_normal_initializer({.stddev = policy.initial_stddev}));
  }
  for (FeatureColumns* list : {&embeddings, &one_hots, &numbers}) std::ranges::sort(*list, {}, &FeatureColumn::name);
}

int64_t ColumnRoles::width() const {
  int64_t total = 0;
  for (const FeatureColumns* list : {&embeddings, &one_hots, &numbers}) {
    for (const FeatureColumn& column : *list) total += *column.width();
  }
  return total;
}

Inputs::Inputs(const Nest& features, Mode mode, const ColumnRoles& roles, bool standardize) {
  // A DNN's scopes, so that either kind of model can start from the other's embeddings.
  const VariableScope scope("input_from_feature_columns");
  Tensors parts;
  if (!roles.embeddings.empty()) {
    parts.push_back(embeddings = input_layer(features, roles.embeddings, {.name = "input_layer"}));
  }
  if (!roles.one_hots.empty()) parts.push_back(input_layer(features, roles.one_hots, {.name = "one_hots"}));
  if (!roles.numbers.empty()) {
    numbers = input_layer(features, roles.numbers, {.name = "numbers"});
    if (standardize) numbers = standardized(numbers, mode, updates);
    parts.push_back(numbers);
  }
  all = concat(parts, 1);
}

}  // namespace reckon::recommenders
