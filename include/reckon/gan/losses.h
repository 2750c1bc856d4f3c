// What the two players of a GAN minimize. A discriminator gives logits or scores, without a sigmoid at its end.
#pragma once

#include <functional>

#include "reckon/graph/nest.h"

namespace reckon::gan {

/// One batch, as the two networks have seen it.
struct GANModel {
  Nest generator_inputs;
  Tensor generated_data;
  Tensor real_data;
  Tensor discriminator_real_outputs;
  Tensor discriminator_gen_outputs;
  /// The discriminator on other data, with the same variables and generator inputs. It updates no moving average.
  std::function<Tensor(const Tensor& data)> discriminate;
};

/// Gives a scalar.
using LossFn = std::function<Tensor(const GANModel&)>;

/// Either half can be replaced, or wrapped to add a term.
struct Loss {
  LossFn generator;
  LossFn discriminator;
};

struct CrossEntropyOptions {
  double label_smoothing = 0;  ///< In [0, 1). The discriminator's label for real data is 1 − label_smoothing / 2.
};
/// The discriminator's cross-entropy, which the generator maximizes (Goodfellow et al., 2014). The generator learns
/// little while the discriminator is sure of itself.
Loss minimax_loss(const CrossEntropyOptions& options = {});
/// The same discriminator, and a generator that minimizes −log σ(D(generated)).
Loss non_saturating_loss(const CrossEntropyOptions& options = {});

struct LeastSquaresOptions {
  double real_label = 1;
  double fake_label = 0;
};
/// Half the squared distances from the labels (Mao et al., 2017).
Loss least_squares_loss(const LeastSquaresOptions& options = {});

/// The discriminator wants real data above 1 and generated data below −1 (Lim and Ye, 2017).
Loss hinge_loss();

struct GradientPenaltyOptions {
  double target = 1;
  bool one_sided = false;  ///< Slopes below the target cost nothing.
  double epsilon = 1e-10;  ///< Under the square root, whose gradient at 0 is infinite.
};
/// (slope / target − 1)² for each example, [batch]. The slope is the length of the discriminator's gradient at a random
/// point between the real example and the generated one. Batch norm would mix the examples' slopes: use layer norm.
Tensor gradient_penalties(const GANModel& model, const GradientPenaltyOptions& options = {});

struct WassersteinOptions {
  double gradient_penalty_weight = 10;  ///< With 0, something else must bound the discriminator's slope.
  GradientPenaltyOptions gradient_penalty;
};
/// The difference of the mean scores, with the mean gradient penalty (Gulrajani et al., 2017).
Loss wasserstein_loss(const WassersteinOptions& options = {});

}  // namespace reckon::gan
