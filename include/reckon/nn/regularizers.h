// Penalties on weights. Give one to a layer or to `get_variable`, and add `get_regularization_loss()` to the loss.
#pragma once

#include <string_view>

#include "reckon/nn/variable_scope.h"

namespace reckon {

/// scale · Σ|w|.
Regularizer l1_regularizer(double scale = 0.01);
/// scale · Σw², as in Keras: without the ½ of `l2_loss`.
Regularizer l2_regularizer(double scale = 0.01);

namespace losses {

/// The float32 sum of the penalties of the variables whose names start with `scope`; 0 if there are none.
Tensor get_regularization_loss(std::string_view scope = "");

}  // namespace losses
}  // namespace reckon
