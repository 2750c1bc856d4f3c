// What the layers share. Each one's work is a function that makes its variables in the current scope: the function in
// layers.h opens a VariableScope around it, and the class a Module::Call.
#pragma once

#include "base/messages.h"
#include "graph/variable_table.h"
#include "reckon/nn/layer_classes.h"

namespace reckon::layers {

inline VariableScope layer_scope(std::string_view name, std::string_view kind) {
  require_table(fmt::format("layers::{}", kind));
  return VariableScope(VariableScope::name_or_unique(name, kind));
}

inline VariableRole role_if(bool trainable) { return trainable ? VariableRole::kTrainable : VariableRole::kState; }

/// The size of `axis`, which may count from the end. Throws InvalidArgument unless `inputs` are floats with a batch
/// axis, and that size is known.
inline int64_t known_size(std::string_view kind, const Tensor& inputs, int64_t axis) {
  const Shape& shape = inputs.shape();
  const int64_t index = axis < 0 ? axis + shape.rank() : axis;
  if (!is_floating(inputs.dtype()) || shape.rank() < 2 || index < 0 || index >= shape.rank() ||
      shape[static_cast<int>(index)] == Shape::kUnknown) {
    fail(
        "{} needs floats of shape [batch, ...] with a known width on axis {}, not {} {}. Use cast(), reshape() or "
        "ensure_shape().",
        kind, axis, inputs.dtype(), shape);
  }
  return shape[static_cast<int>(index)];
}

inline void expect_positive(std::string_view kind, std::string_view what, int64_t count) {
  if (count < 1) fail("{} needs at least 1 {}, not {}.", kind, what, count);
}

/// False only of a constant that is false.
inline bool may_be_training(std::string_view kind, const Tensor& training) {
  if (training.dtype() != DType::kBool || training.shape().rank() != 0) {
    fail("{}: `training` must be a bool scalar, not {} {}.", kind, training.dtype(), training.shape());
  }
  return !training.has_value() || training.item<bool>();
}

template <class Options>
Variable kernel_for(const Tensor& inputs, const Shape& shape, const Options& options) {
  return get_variable(
      "kernel", shape,
      {inputs.dtype(), options.kernel_initializer, role_if(options.trainable), options.kernel_regularizer});
}

template <class Options>
Variable bias_for(const Tensor& inputs, int64_t size, const Options& options) {
  return get_variable("bias", {size},
                      {inputs.dtype(), options.bias_initializer, role_if(options.trainable), options.bias_regularizer});
}

}  // namespace reckon::layers
