// From a map of features to a model's first tensor. Each call makes its variables, as a layer does: to use them again,
// call it under a VariableScope with reuse, or eagerly in a VariableStore.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "reckon/columns/feature_column.h"
#include "reckon/graph/nest.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// By the name of each column, the variables that it uses.
using ColumnVariables = std::map<std::string, Variables>;

/// What these point to is filled in.
struct InputLayerOptions {
  ColumnVariables* cols_to_vars = nullptr;
  std::map<std::string, Tensor>* cols_to_output_tensors = nullptr;
  std::string name;  ///< Of the variables' scope. Empty: "input_layer", with a number if that is taken.
};
/// The columns side by side in the order of their names, as float32 [batch, total width]. They must all be dense: wrap
/// a categorical one in an embedding or indicator column. Embeddings are "input_layer/COLUMN/embedding_weights".
Tensor input_layer(const Nest& features, const FeatureColumns& feature_columns, const InputLayerOptions& options = {});

struct LinearModelOptions {
  int64_t units = 1;
  Combiner sparse_combiner = Combiner::kSum;
  ColumnVariables* cols_to_vars = nullptr;  ///< Is filled in. A column's weights come first, and the bias is "bias".
  std::vector<double> initial_bias;         ///< Not in TF: one for each unit. Empty: zeros.
  bool trainable = true;
  std::string name;  ///< As for `input_layer`.
};
/// A weighted sum of any columns plus a bias, as float32 [batch, units]. The variables, which start at zero, are
/// "linear_model/COLUMN/weights" and "linear_model/bias_weights".
Tensor linear_model(const Nest& features, const FeatureColumns& feature_columns,
                    const LinearModelOptions& options = {});

}  // namespace reckon
