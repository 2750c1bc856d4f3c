#include "reckon/nn/layers.h"

#include <numeric>

#include "base/messages.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::layers {

Tensor dense(const Tensor& inputs, int64_t units, const DenseOptions& options) {
  const Shape& shape = inputs.shape();
  if (!is_floating(inputs.dtype()) || shape.rank() != 2 || shape[1] == Shape::kUnknown) {
    fail("dense needs floats of shape [batch, width] with a known width, not {} {}. Use cast() or reshape().",
         inputs.dtype(), shape);
  }
  if (units < 1) fail("dense needs at least 1 unit, not {}.", units);
  const VariableScope scope(VariableScope::name_or_unique(options.name, "dense"));
  Tensor outputs =
      matmul(inputs, get_variable("kernel", {shape[1], units}, {inputs.dtype(), options.kernel_initializer}));
  if (options.use_bias) {
    outputs = bias_add(outputs, get_variable("bias", {units}, {inputs.dtype(), options.bias_initializer}));
  }
  return options.activation ? options.activation(outputs) : outputs;
}

Tensor batch_normalization(const Tensor& inputs, const BatchNormalizationOptions& options) {
  const Shape& shape = inputs.shape();
  if (!is_floating(inputs.dtype()) || shape.rank() < 2 || shape.back() == Shape::kUnknown) {
    fail("batch_normalization needs floats of shape [batch, ..., width] with a known width, not {} {}.", inputs.dtype(),
         shape);
  }
  if (!(options.momentum >= 0 && options.momentum <= 1 && options.epsilon > 0)) {
    fail("batch_normalization needs a momentum in [0, 1] and a positive epsilon, not {} and {}.", options.momentum,
         options.epsilon);
  }
  const VariableScope scope(VariableScope::name_or_unique(options.name, "batch_normalization"));
  const auto make = [&](std::string_view name, const Initializer& initializer, VariableRole role) {
    return get_variable(name, {shape.back()}, {inputs.dtype(), initializer, role});
  };
  const Variable gamma = make("gamma", ones_initializer(), VariableRole::kTrainable);
  const Variable beta = make("beta", zeros_initializer(), VariableRole::kTrainable);
  const Variable moving_mean = make("moving_mean", zeros_initializer(), VariableRole::kState);
  const Variable moving_variance = make("moving_variance", ones_initializer(), VariableRole::kState);

  ReduceOptions leading{.axis = std::vector<int64_t>(shape.rank() - 1)};
  std::iota(leading.axis.begin(), leading.axis.end(), 0);
  const Tensor mean = options.training ? reduce_mean(inputs, leading) : moving_mean.read();
  const Tensor centered = inputs - mean;
  const Tensor variance = options.training ? reduce_mean(square(centered), leading) : moving_variance.read();
  if (options.training) {
    for (const auto& [average, value] : {std::pair{moving_mean, mean}, std::pair{moving_variance, variance}}) {
      add_to_collection(kUpdateOps, average.assign_add((value - average) * (1 - options.momentum)));
    }
  }
  return centered * (rsqrt(variance + options.epsilon) * gamma) + beta;
}

}  // namespace reckon::layers
