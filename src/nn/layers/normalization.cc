#include "reckon/nn/normalization.h"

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

  [[nodiscard]] Tensor unbiased_if_images(const Tensor& variance) const {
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
  BatchNormalizeWeights weights;
  if (options.scale) weights.gamma = channels.variable("gamma", options.gamma_initializer, options.trainable).read();
  if (options.center) weights.beta = channels.variable("beta", options.beta_initializer, options.trainable).read();
  weights.moving_mean = channels.variable("moving_mean", zeros_initializer(), false);
  weights.moving_variance = channels.variable("moving_variance", ones_initializer(), false);

  const bool may_train = may_be_training("batch_normalization", training) && options.trainable;
  const auto [outputs, updates] = batch_normalize(
      inputs, weights, {options.axis, options.momentum, options.epsilon, may_train ? training : Tensor(false)});
  if (!executing_eagerly()) {
    for (const Tensor& update : updates) add_to_collection(kUpdateOps, update);
  }
  return outputs;
}

Tensor apply_layer_normalization(const Tensor& inputs, const LayerNormalizationOptions& options) {
  const Channels channels("layer_normalization", inputs, options.axis, options.epsilon);
  Tensor outputs = standardize(inputs, options.axis, options.epsilon);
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

namespace reckon {

BatchNormalized batch_normalize(const Tensor& inputs, const BatchNormalizeWeights& weights,
                                const BatchNormalizeOptions& options) {
  const layers::Channels channels("batch_normalization", inputs, options.axis, options.epsilon);
  if (!(options.momentum >= 0 && options.momentum <= 1)) {
    fail("batch_normalization needs a momentum in [0, 1], not {}.", options.momentum);
  }
  const Tensor& training = options.training;
  const bool may_train = layers::may_be_training("batch_normalization", training);
  const auto choose = [&](const Tensor& in_training, const Tensor& otherwise) {
    return training.has_value() ? in_training : where(training, in_training, otherwise);
  };
  const auto average = [&](const Tensor& x, const Variable& moving) {
    return may_train ? choose(reduce_mean(x, channels.other_axes()), moving) : moving.read();
  };
  const Tensor mean = average(inputs, weights.moving_mean);
  const Tensor centered = inputs - channels.lined_up(mean);
  const Tensor variance = average(may_train ? square(centered) : centered, weights.moving_variance);

  Tensors updates;
  if (may_train) {
    const auto update = [&](const Variable& moving, const Tensor& value) {
      updates.push_back(moving.assign_add(choose((value - moving) * (1 - options.momentum), 0)));
    };
    update(weights.moving_mean, mean);
    update(weights.moving_variance, options.fused ? channels.unbiased_if_images(variance) : variance);
  }
  const Tensor factor = rsqrt(variance + options.epsilon);
  const Tensor scaled = centered * channels.lined_up(weights.gamma.defined() ? factor * weights.gamma : factor);
  return {weights.beta.defined() ? scaled + channels.lined_up(weights.beta) : scaled, updates};
}

Tensor standardize(const Tensor& x, const Axes& axes, double epsilon) {
  const ReduceOptions along{axes, /*keepdims=*/true};
  const Tensor centered = x - reduce_mean(x, along);
  return centered * rsqrt(reduce_mean(square(centered), along) + epsilon);
}

}  // namespace reckon
