#include "reckon/gan/losses.h"

#include <cmath>

#include "base/messages.h"
#include "reckon/autodiff/gradients.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "reckon/ops/random.h"

namespace reckon::gan {
namespace {

Tensor cross_entropy(double label, const Tensor& logits) {
  return reduce_mean(sigmoid_cross_entropy_with_logits(ones_like(logits) * label, logits));
}

LossFn discriminator_cross_entropy(const CrossEntropyOptions& options) {
  if (!(options.label_smoothing >= 0 && options.label_smoothing < 1)) {
    fail("label_smoothing is {}; it must be in [0, 1).", options.label_smoothing);
  }
  return [real_label = 1 - options.label_smoothing / 2](const GANModel& model) {
    return cross_entropy(real_label, model.discriminator_real_outputs) +
           cross_entropy(0, model.discriminator_gen_outputs);
  };
}

Tensor negated_score(const GANModel& model) { return -reduce_mean(model.discriminator_gen_outputs); }

Tensor half_squared_error(const Tensor& outputs, double label) { return reduce_mean(square(outputs - label)) * 0.5; }

void check(const GradientPenaltyOptions& options) {
  if (!(options.target > 0 && std::isfinite(options.target))) {
    fail("A gradient penalty's target is {}; it must be positive.", options.target);
  }
  if (!(options.epsilon >= 0)) fail("A gradient penalty's epsilon is {}; it must not be negative.", options.epsilon);
}

}  // namespace

Loss minimax_loss(const CrossEntropyOptions& options) {
  const LossFn discriminator = discriminator_cross_entropy(options);
  return {[=](const GANModel& model) { return -discriminator(model); }, discriminator};
}

Loss non_saturating_loss(const CrossEntropyOptions& options) {
  return {[](const GANModel& model) { return cross_entropy(1, model.discriminator_gen_outputs); },
          discriminator_cross_entropy(options)};
}

Loss least_squares_loss(const LeastSquaresOptions& options) {
  return {
      [=](const GANModel& model) { return half_squared_error(model.discriminator_gen_outputs, options.real_label); },
      [=](const GANModel& model) {
        return half_squared_error(model.discriminator_real_outputs, options.real_label) +
               half_squared_error(model.discriminator_gen_outputs, options.fake_label);
      }};
}

Loss hinge_loss() {
  return {negated_score, [](const GANModel& model) {
            return reduce_mean(relu(1 - model.discriminator_real_outputs)) +
                   reduce_mean(relu(1 + model.discriminator_gen_outputs));
          }};
}

Tensor gradient_penalties(const GANModel& model, const GradientPenaltyOptions& options) {
  check(options);
  const Tensor &real = model.real_data, &generated = model.generated_data;
  const int rank = (real.shape().has_rank() ? real : generated).shape().rank();
  if (rank < 1) fail("A gradient penalty needs a batch of data whose rank is known, not {}.", real.shape());
  Tensors one_for_each(rank, 1);
  one_for_each[0] = dimension(real, 0);
  const Tensor between = real + random_uniform(one_for_each, {.dtype = real.dtype()}) * (generated - real);

  const Tensor gradient = gradients(model.discriminate(between), {between})[0];
  if (!gradient.defined()) fail("A gradient penalty needs a discriminator whose output has a gradient for its data.");
  Axes of_example;
  for (int axis = 1; axis < rank; ++axis) of_example.push_back(axis);
  const Tensor squares = rank == 1 ? square(gradient) : reduce_sum(square(gradient), {of_example});
  const Tensor excess = sqrt(squares + options.epsilon) / options.target - 1;
  return square(options.one_sided ? relu(excess) : excess);
}

Loss wasserstein_loss(const WassersteinOptions& options) {
  check(options.gradient_penalty);
  const double weight = options.gradient_penalty_weight;
  if (!(weight >= 0 && std::isfinite(weight))) {
    fail("gradient_penalty_weight is {}; it must be finite and not negative.", weight);
  }
  return {negated_score, [=](const GANModel& model) {
            const Tensor gap =
                reduce_mean(model.discriminator_gen_outputs) - reduce_mean(model.discriminator_real_outputs);
            return weight > 0 ? gap + reduce_mean(gradient_penalties(model, options.gradient_penalty)) * weight : gap;
          }};
}

}  // namespace reckon::gan
