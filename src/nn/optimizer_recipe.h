#pragma once

#include <string_view>
#include <vector>

#include "kernels/update.h"
#include "reckon/nn/optimizers.h"

namespace reckon {

/// All that tells one optimizer from another.
struct Optimizer::Recipe {
  struct Named {
    std::string_view name;
    double value;
  };

  std::string_view name;  ///< Its variables are "training/NAME/...".
  Tensor learning_rate;
  kernels::Rule rule;
  std::vector<Named> slots;     ///< With their initial values, in the rule's order.
  std::vector<Named> settings;  ///< The scalars that TF expects to find in a checkpoint.
  /// A sparse gradient is made dense, because in TF the rule changes rows whose gradient is zero.
  bool touches_all_rows = false;
};

}  // namespace reckon
