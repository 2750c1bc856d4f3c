// Generative adversarial networks as an Estimator. docs/gan.md has the whole story.
//
//   GANEstimator faces({.generator_fn = generator, .discriminator_fn = critic, .loss = gan::wasserstein_loss()});
//   faces.train([&] { return Dataset::zip(noise, images).batch(64); }, {.steps = 10'000});
//
// The input's features are the generator's inputs: noise, and any conditions. Its labels are the real data.
#pragma once

#include <cstdint>
#include <functional>

#include "reckon/estimator/estimator.h"
#include "reckon/gan/losses.h"
#include "reckon/nn/optimizers.h"
#include "reckon/nn/transposed_convolution.h"

namespace reckon {
namespace gan {

/// In one global step, all on its batch. Each is from 1 to 100, and each costs a copy of the networks in the graph.
struct TrainSteps {
  int64_t generator = 1;
  int64_t discriminator = 1;
  /// False: the discriminator takes its steps, and then the generator. True: while both have steps left they take them
  /// at once, which saves a pass through the discriminator.
  bool jointly = false;
};

/// The first rows · columns of `images`, [batch, height, width, channels], as a batch of one image, row by row. Places
/// that are left over are zero.
Tensor image_grid(const Tensor& images, int64_t rows, int64_t columns);

}  // namespace gan

struct GANOptions {
  /// These two are called several times, in the VariableScopes "Generator" and "Discriminator". Each player trains the
  /// variables that its first call makes, with their regularizers, and runs its own kUpdateOps in its own steps.
  std::function<Tensor(const Nest& generator_inputs, Mode mode)> generator_fn;
  std::function<Tensor(const Tensor& data, const Nest& generator_inputs, Mode mode)> discriminator_fn;
  gan::Loss loss = gan::non_saturating_loss();
  /// Each counts its own steps, also for a schedule. So make two: copies of one would share a count.
  Optimizer generator_optimizer = Adam({.learning_rate = 2e-4, .beta_1 = 0.5});
  Optimizer discriminator_optimizer = Adam({.learning_rate = 2e-4, .beta_1 = 0.5});
  gan::TrainSteps train_steps;
  /// More than "generator_loss", "discriminator_loss", and the mean outputs "real_score" and "generated_score".
  std::function<Metrics(const gan::GANModel&)> eval_metric_ops_fn;
  /// If the data are images of 1, 3 or 4 channels, training writes a summary of so many by so many of the real ones and
  /// of the generated ones. 0: none.
  int64_t image_grid_size = 4;
  bool use_loss_summaries = true;
};

/// Its loss is the sum of the players', and its prediction the generated data, for which only the generator is built.
/// Throws InvalidArgument for a wrong option.
ModelFn gan_model_fn(const GANOptions& options);

struct GANEstimator : Estimator {
  explicit GANEstimator(const GANOptions& model, const EstimatorOptions& options = {})
      : Estimator(gan_model_fn(model), options) {}
};

}  // namespace reckon
