#include "reckon/columns/input_layer.h"

#include <algorithm>
#include <set>

#include "base/messages.h"
#include "columns/column.h"
#include "columns/column_list.h"
#include "nn/placement.h"
#include "ops/sparse.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

// As in TF, each character that a variable's name cannot hold becomes "_".
std::string plain_scope(const FeatureColumn& column) {
  std::string name;
  for (const char c : column.column().scope_name()) {
    const bool is_allowed =
        (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' || c == '-';
    const bool continues_character = (static_cast<unsigned char>(c) & 0xC0) == 0x80 && !name.empty();
    if (!continues_character) name += is_allowed ? c : '_';
  }
  return name;
}

// Names that then clash get a number.
std::string scope_for(const FeatureColumn& column) { return VariableScope::name_or_unique("", plain_scope(column)); }

VariableRole role_for(const LinearModelOptions& options) {
  return options.trainable ? VariableRole::kTrainable : VariableRole::kState;
}

Tensor linear_term(const Nest& features, const FeatureColumn& column, const LinearModelOptions& options,
                   Variables& used) {
  const VariableScope scope(scope_for(column));
  const GetVariableOptions from_zero{.initializer = zeros_initializer(), .role = role_for(options)};
  const Variable weights = column.num_buckets() ? get_rows_for(column.column(), "weights", options.units, from_zero)
                                                : get_variable("weights", {*column.width(), options.units}, from_zero);
  used.push_back(weights);
  if (!column.num_buckets()) return matmul(column.column().dense_with_variables(features, used), weights);
  const ScaledIds entries = scaled_ids(column.column(), features, options.sparse_combiner);
  return segment_sum(weights.gather_rows(entries.ids), entries.row_splits, entries.scales);
}

}  // namespace

FeatureColumns sorted_columns(FeatureColumns columns, std::string_view user) {
  if (columns.empty()) fail("{} needs at least one feature column.", user);
  std::ranges::sort(columns, {}, &FeatureColumn::name);
  if (const auto twin = std::ranges::adjacent_find(columns, {}, &FeatureColumn::name); twin != columns.end()) {
    fail("{} has two columns named {}, and their variables would clash. Keep one.", user, quote(twin->name()));
  }
  return columns;
}

FeatureColumns sorted_dense_columns(const FeatureColumns& columns, std::string_view user) {
  for (const FeatureColumn& column : columns) {
    if (column.width()) continue;
    fail("{} needs dense columns, and {} is categorical. Wrap it in an embedding or an indicator column.", user,
         quote(column.name()));
  }
  return sorted_columns(columns, user);
}

std::map<std::string, std::string> variable_scopes(const FeatureColumns& columns) {
  std::map<std::string, std::string> scopes;
  for (const FeatureColumn& column : columns) scopes[column.name()] = plain_scope(column);
  std::set<std::string> taken;
  for (auto& [name, scope] : scopes) {
    const std::string base = scope;
    for (int number = 1; !taken.insert(scope).second; ++number) scope = numbered(base, number);
  }
  return scopes;
}

Tensor input_layer(const Nest& features, const FeatureColumns& feature_columns, const InputLayerOptions& options) {
  const VariableScope scope(VariableScope::name_or_unique(options.name, "input_layer"));
  Tensors parts;
  for (const FeatureColumn& column : sorted_dense_columns(feature_columns, "input_layer")) {
    const VariableScope column_scope(scope_for(column));
    Variables used;
    parts.push_back(column.column().dense_with_variables(features, used));
    if (options.cols_to_vars) (*options.cols_to_vars)[column.name()] = std::move(used);
    if (options.cols_to_output_tensors) (*options.cols_to_output_tensors)[column.name()] = parts.back();
  }
  return concat(parts, 1);
}

Tensor linear_model(const Nest& features, const FeatureColumns& feature_columns, const LinearModelOptions& options) {
  if (options.units < 1) fail("linear_model needs at least 1 unit, not {}.", options.units);
  const VariableScope scope(VariableScope::name_or_unique(options.name, "linear_model"));
  Tensors terms;
  for (const FeatureColumn& column : sorted_columns(feature_columns, "linear_model")) {
    if (options.cols_to_vars && column.name() == "bias") {
      fail("In cols_to_vars, \"bias\" is the model's bias. Give the column of that name another key.");
    }
    Variables used;
    terms.push_back(linear_term(features, column, options, used));
    if (options.cols_to_vars) (*options.cols_to_vars)[column.name()] = std::move(used);
  }
  const std::vector<float> start(options.initial_bias.begin(), options.initial_bias.end());
  if (!start.empty() && std::ssize(start) != options.units) {
    fail("initial_bias has {} numbers. Give one for each of the model's {} logits.", start.size(), options.units);
  }
  const Variable bias =
      get_variable("bias_weights", {options.units},
                   {.initializer = start.empty() ? zeros_initializer() : constant_initializer(constant(start)),
                    .role = role_for(options)});
  if (options.cols_to_vars) (*options.cols_to_vars)["bias"] = {bias};
  return bias_add(add_n(terms), bias);
}

}  // namespace reckon
