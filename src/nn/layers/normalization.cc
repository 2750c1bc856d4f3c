#include "nn/layers/common.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::layers {
namespace {

// One value for each index of an axis, and how such a vector lines up with the inputs.
class Channels {
 public:
  Channels(std::string_view kind, const Tensor& inputs, int64_t axis, double epsilon)
      : inputs_(inputs), count_(known_size(kind, inputs, axis)), axis_(axis < 0 ? axis + inputs.shape().rank() : axis) {
    if (!(epsilon > 0)) fail("{} needs a positive epsilon, not {}.", kind, epsilon);
  }

  [[nodiscard]] Variable variable(std::string_view name, const Initializer& initializer, bool trainable) const {
    return get_variable(name, {count_}, {inputs_.dtype(), initializer, role_if(trainable)});
  }

  [[nodiscard]] Tensor lined_up(const Tensor& vector) const {
    Shape shape{count_};
    while (axis_ + shape.rank() < inputs_.shape().rank()) shape.push_back(1);
    return reshape(vector, shape);
  }

  [[nodiscard]] ReduceOptions other_axes() const {
    ReduceOptions options;
    for (int64_t axis = 0; axis < inputs_.shape().rank(); ++axis) {
      if (axis != axis_) options.axis.push_back(axis);
    }
    return options;
  }

  // TF's kernel for images keeps the unbiased variance for the moving average, and its others the biased one.
  [[nodiscard]] Tensor for_moving_average(const Tensor& variance) const {
    if (inputs_.shape().rank() != 4 || axis_ % 2 == 0) return variance;
    const Tensor samples = cast(size(inputs_), inputs_.dtype()) / count_;
    return variance * (samples / maximum(samples - 1, 1));
  }

 private:
  const Tensor& inputs_;
  int64_t count_;
  int64_t axis_;
};

Tensor apply_batch_normalization(const Tensor& inputs, const BatchNormalizationOptions& options,
                                 const Tensor& training) {
  const Channels channels("batch_normalization", inputs, options.axis, options.epsilon);
  if (!(options.momentum >= 0 && options.momentum <= 1)) {
    fail("batch_normalization needs a momentum in [0, 1], not {}.", options.momentum);
  }
  const Variable gamma =
      options.scale ? channels.variable("gamma", options.gamma_initializer, options.trainable) : Variable();
  const Variable beta =
      options.center ? channels.variable("beta", options.beta_initializer, options.trainable) : Variable();
  const Variable moving_mean = channels.variable("moving_mean", zeros_initializer(), false);
  const Variable moving_variance = channels.variable("moving_variance", ones_initializer(), false);

  const bool may_train = may_be_training("batch_normalization", training) && options.trainable;
  const auto choose = [&](const Tensor& in_training, const Tensor& otherwise) {
    return training.has_value() ? in_training : where(training, in_training, otherwise);
  };
  const Tensor mean = may_train ? choose(reduce_mean(inputs, channels.other_axes()), moving_mean) : moving_mean.read();
  const Tensor centered = inputs - channels.lined_up(mean);
  const Tensor variance = may_train ? choose(reduce_mean(square(centered), channels.other_axes()), moving_variance)
                                    : moving_variance.read();
  if (may_train) {
    for (const auto& [average, value] :
         {std::pair{moving_mean, mean}, std::pair{moving_variance, channels.for_moving_average(variance)}}) {
      const Tensor update = average.assign_add(choose((value - average) * (1 - options.momentum), 0));
      if (!executing_eagerly()) add_to_collection(kUpdateOps, update);
    }
  }
  const Tensor factor = rsqrt(variance + options.epsilon);
  const Tensor scaled = centered * channels.lined_up(options.scale ? factor * gamma : factor);
  return options.center ? scaled + channels.lined_up(beta) : scaled;
}

Tensor apply_layer_normalization(const Tensor& inputs, const LayerNormalizationOptions& options) {
  const Channels channels("layer_normalization", inputs, options.axis, options.epsilon);
  const ReduceOptions along{{options.axis}, /*keepdims=*/true};
  const Tensor centered = inputs - reduce_mean(inputs, along);
  Tensor outputs = centered * rsqrt(reduce_mean(square(centered), along) + options.epsilon);
  if (options.scale) {
    outputs = outputs * channels.lined_up(channels.variable("gamma", options.gamma_initializer, options.trainable));
  }
  if (options.center) {
    outputs = outputs + channels.lined_up(channels.variable("beta", options.beta_initializer, options.trainable));
  }
  return outputs;
}

}  // namespace

Tensor batch_normalization(const Tensor& inputs, const BatchNormalizationOptions& options) {
  const VariableScope scope = layer_scope(options.name, "batch_normalization");
  return apply_batch_normalization(inputs, options, options.training);
}

BatchNormalization::BatchNormalization(const BatchNormalizationOptions& options)
    : Lambda([=](const Tensor& inputs, bool training) { return apply_batch_normalization(inputs, options, training); },
             options.name, "batch_normalization") {
  if (may_be_training("BatchNormalization", options.training)) {
    fail("BatchNormalization takes `training` in each call, not in its options.");
  }
}

Tensor layer_normalization(const Tensor& inputs, const LayerNormalizationOptions& options) {
  const VariableScope scope = layer_scope(options.name, "layer_normalization");
  return apply_layer_normalization(inputs, options);
}

LayerNormalization::LayerNormalization(const LayerNormalizationOptions& options)
    : Lambda([=](const Tensor& inputs) { return apply_layer_normalization(inputs, options); }, options.name,
             "layer_normalization") {}

}  // namespace reckon::layers
