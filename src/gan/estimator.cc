#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "gan/player.h"
#include "reckon/gan/gan.h"
#include "reckon/nn/summary.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace gan {
namespace {

constexpr int64_t kMostTrainSteps = 100;
constexpr int64_t kLargestImageGrid = 64;

// A batch that has been through both networks.
struct Position {
  GANModel model;
  Tensors generator_updates;
  Tensors discriminator_updates;
};

bool are_images(const Shape& shape) { return shape.rank() == 4 && (shape[3] == 1 || shape[3] == 3 || shape[3] == 4); }

void expect_alike(const Tensor& real, const Tensor& generated) {
  const auto of_example = [](const Shape& shape) { return shape.rank() > 0 ? shape.with(0, Shape::kUnknown) : shape; };
  if (real.dtype() == generated.dtype() && of_example(real.shape()).is_compatible_with(generated.shape())) return;
  fail("The generator gives {} {}, and the real data are {} {}. Cast or reshape one to match the other.",
       generated.dtype(), generated.shape(), real.dtype(), real.shape());
}

// Builds the graph of one call.
class Game {
 public:
  Game(const GANOptions& options, const Nest& inputs, const Nest& real_data, Mode mode)
      : options_(options),
        inputs_(inputs),
        real_data_(real_data),
        mode_(mode),
        generator_("generator", "Generator", options.generator_optimizer),
        discriminator_("discriminator", "Discriminator", options.discriminator_optimizer) {}

  EstimatorSpec build() {
    const Player::Call generated = generate();
    EstimatorSpec spec{.predictions = generated.output};
    if (mode_ == Mode::kPredict) return spec;
    if (real_data_.kind() != Nest::Kind::kTensor) {
      fail("A GAN's input must be a tuple of the generator's inputs, such as noise, and one tensor of real data.");
    }
    expect_alike(real_data_, generated.output);

    const Position opening = judge(generated);
    const Losses losses{generator_loss(opening), discriminator_loss(opening)};
    spec.loss = losses.generator + losses.discriminator;
    if (mode_ == Mode::kEval) {
      spec.eval_metric_ops = measure(opening.model, losses);
    } else {
      summarize(opening.model, losses);
      spec.train_op = take_turns(opening, losses);
    }
    return spec;
  }

 private:
  struct Losses {
    Tensor generator;
    Tensor discriminator;
  };

  Player::Call generate() {
    return generator_.call([&] { return options_.generator_fn(inputs_, mode_); });
  }

  Player::Call discriminate(const Tensor& data) {
    return discriminator_.call([&] { return options_.discriminator_fn(data, inputs_, mode_); });
  }

  Position judge(const Player::Call& generated) {
    const Player::Call fake = discriminate(generated.output), real = discriminate(real_data_);
    return {.model = {inputs_, generated.output, real_data_, real.output, fake.output,
                      [this](const Tensor& data) { return discriminate(data).output; }},
            .generator_updates = generated.updates,
            .discriminator_updates = {group(fake.updates), group(real.updates)}};
  }

  [[nodiscard]] Tensor generator_loss(const Position& position) const {
    return generator_.regularized(options_.loss.generator(position.model));
  }

  [[nodiscard]] Tensor discriminator_loss(const Position& position) const {
    return discriminator_.regularized(options_.loss.discriminator(position.model));
  }

  // Each turn reads the variables after the turn before it has written them.
  Tensor take_turns(const Position& opening, const Losses& losses) {
    const TrainSteps& steps = options_.train_steps;
    const int64_t generator_start = steps.jointly ? 0 : steps.discriminator;
    const int64_t turns = std::max(steps.discriminator, generator_start + steps.generator);
    Tensors moves{discriminator_.step(losses.discriminator, opening.discriminator_updates)};
    if (steps.jointly) moves.push_back(generator_.step(losses.generator, opening.generator_updates));

    for (int64_t turn = 1; turn < turns; ++turn) {
      const ControlDependencies after(std::exchange(moves, {}));
      // Until its first step the generator has not changed, so what it made at the opening still stands.
      const Position position = judge(
          turn == generator_start ? Player::Call{opening.model.generated_data, opening.generator_updates} : generate());
      if (turn < steps.discriminator) {
        moves.push_back(discriminator_.step(discriminator_loss(position), position.discriminator_updates));
      }
      if (turn >= generator_start && turn < generator_start + steps.generator) {
        moves.push_back(generator_.step(generator_loss(position), position.generator_updates));
      }
    }
    const ControlDependencies after(moves);
    return global_step().assign_add(1);
  }

  [[nodiscard]] Metrics measure(const GANModel& model, const Losses& losses) const {
    Metrics all = options_.eval_metric_ops_fn ? options_.eval_metric_ops_fn(model) : Metrics();
    all.emplace("generator_loss", metrics::mean(losses.generator));
    all.emplace("discriminator_loss", metrics::mean(losses.discriminator));
    all.emplace("real_score", metrics::mean(model.discriminator_real_outputs));
    all.emplace("generated_score", metrics::mean(model.discriminator_gen_outputs));
    return all;
  }

  void summarize(const GANModel& model, const Losses& losses) const {
    if (options_.use_loss_summaries) {
      summary::scalar("generator_loss", losses.generator);
      summary::scalar("discriminator_loss", losses.discriminator);
    }
    const int64_t side = options_.image_grid_size;
    if (side == 0 || !are_images(model.real_data.shape()) || !are_images(model.generated_data.shape())) return;
    summary::image("real_data", image_grid(model.real_data, side, side), {.max_outputs = 1});
    summary::image("generated_data", image_grid(model.generated_data, side, side), {.max_outputs = 1});
  }

  const GANOptions& options_;
  const Nest& inputs_;
  const Nest& real_data_;
  Mode mode_;
  Player generator_;
  Player discriminator_;
};

void check(const GANOptions& options) {
  if (!options.generator_fn || !options.discriminator_fn) fail("A GAN needs a generator_fn and a discriminator_fn.");
  if (!options.loss.generator || !options.loss.discriminator) fail("A GAN needs a loss function for each player.");
  const TrainSteps& steps = options.train_steps;
  if (std::min(steps.generator, steps.discriminator) < 1 ||
      std::max(steps.generator, steps.discriminator) > kMostTrainSteps) {
    fail("The train_steps are {} for the generator and {} for the discriminator; each must be from 1 to {}.",
         steps.generator, steps.discriminator, kMostTrainSteps);
  }
  if (options.image_grid_size < 0 || options.image_grid_size > kLargestImageGrid) {
    fail("image_grid_size is {}; it must be from 0 to {}.", options.image_grid_size, kLargestImageGrid);
  }
}

}  // namespace
}  // namespace gan

ModelFn gan_model_fn(const GANOptions& options) {
  gan::check(options);
  return [options](const Nest& features, const Nest& labels, Mode mode) {
    return gan::Game(options, features, labels, mode).build();
  };
}

}  // namespace reckon
