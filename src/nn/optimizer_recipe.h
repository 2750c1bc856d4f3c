#pragma once

#include <string>
#include <vector>

#include "graph/variable_table.h"
#include "kernels/update.h"
#include "reckon/nn/optimizer.h"

namespace reckon {

/// All that tells one optimizer from another.
struct Optimizer::Recipe {
  struct Named {
    std::string name;
    double value;
  };

  std::string name;  ///< Its variables are "training/NAME/...".
  LearningRate learning_rate;
  kernels::Rule rule;
  std::vector<Named> slots;     ///< With their initial values, in the rule's order.
  std::vector<Named> settings;  ///< The scalars that TF expects to find in a checkpoint.
  /// A sparse gradient is made dense, because in TF the rule changes rows whose gradient is zero.
  bool touches_all_rows = false;
  /// The user's, in place of `rule`.
  std::function<Tensors(const VariableUpdate&)> own_rule;
  std::shared_ptr<VariableTable> eager_table = std::make_shared<VariableTable>(VariableTable::Owner::kObject);
};

}  // namespace reckon
