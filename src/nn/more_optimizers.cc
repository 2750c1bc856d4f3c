#include "reckon/nn/more_optimizers.h"

#include <cmath>
#include <cstdint>

#include "nn/optimizer_recipe.h"
#include "nn/setting_checks.h"
#include "ops/keyed/table.h"
#include "ops/sparse.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

using setting_checks::decay, setting_checks::fraction, setting_checks::not_negative, setting_checks::positive;
using Recipe = OptimizerInternals::Recipe;

// The rows of a variable that a step is about, or all of it.
struct StepOfRows {
  Tensor weights;
  Tensor gradient;
  Tensor rate;
  Tensor steps_done;
  std::map<std::string, Tensor> slots;

  /// Moves the average in that slot towards `value`.
  Tensor average(const std::string& slot, double keep, const Tensor& value) {
    Tensor& stored = slots.at(slot);
    return stored = keep * stored + (1 - keep) * value;
  }
  /// 1 − beta^t, where t is 1 in the first step.
  [[nodiscard]] Tensor correction(double beta) const {
    return cast(1 - pow(beta, cast(steps_done + 1, DType::kFloat64)), gradient.dtype());
  }
};

// Gives the slots their new values, and returns what to take from the weights.
using RowRule = std::function<Tensor(StepOfRows&)>;

// What a sparse gradient changes. In a keyed table that is always its rows.
enum class Reach : uint8_t { kItsRows, kAllSlots, kEverything };

Tensors apply_row_rule(const RowRule& rule, Reach reach, const VariableUpdate& update) {
  const Gradient& gradient = update.gradient;
  if (keyed::rows_of(update.variable) != nullptr) reach = Reach::kItsRows;
  const bool moves_rows = gradient.is_sparse() && reach != Reach::kEverything;
  const bool reads_rows = moves_rows && reach == Reach::kItsRows;
  const UniqueIds rows = moves_rows ? unique(gradient.ids) : UniqueIds();
  const auto read = [&](const Variable& variable) {
    return reads_rows ? variable.gather_rows(rows.ids) : variable.read();
  };

  StepOfRows step{read(update.variable),
                  reads_rows ? sum_by_index(gradient.values, rows.positions, rows.count) : gradient.dense(),
                  update.learning_rate, update.step};
  for (const auto& [name, slot] : update.slots) step.slots[name] = read(slot);
  const Tensor change = rule(step);
  step.weights = {};  // Eagerly it shares the variable's storage, which the write would have to copy.

  Tensors writes{moves_rows ? update.variable.scatter_sub(rows.ids, reads_rows ? change : gather(change, rows.ids))
                            : update.variable.assign_sub(change)};
  for (const auto& [name, slot] : update.slots) {
    writes.push_back(reads_rows ? slot.scatter_update(rows.ids, step.slots[name]) : slot.assign(step.slots[name]));
  }
  return writes;
}

Recipe composed(const LearningRate& rate, const std::string& name, const std::vector<Recipe::Named>& slots, Reach reach,
                RowRule rule) {
  const Recipe::Form form{.name = name, .slots = slots};
  return {.learning_rate = rate,
          .keras = form,
          .v1 = form,
          .own_rule = [reach, rule = std::move(rule)](const VariableUpdate& update) {
            return apply_row_rule(rule, reach, update);
          }};
}

Recipe in_v1_form(Recipe recipe, const std::string& name = "") {
  recipe.prefers_v1 = true;
  if (!name.empty()) recipe.v1.name = name;
  return recipe;
}

Recipe adadelta_recipe(const AdadeltaOptions& options) {
  const double rho = fraction("rho", options.rho), epsilon = not_negative("epsilon", options.epsilon);
  return composed(
      options.learning_rate, "Adadelta", {{"accum_grad"}, {"accum_var"}}, Reach::kItsRows, [=](StepOfRows& step) {
        const Tensor power = step.average("accum_grad", rho, square(step.gradient));
        const Tensor delta = sqrt(step.slots["accum_var"] + epsilon) * rsqrt(power + epsilon) * step.gradient;
        step.average("accum_var", rho, square(delta));
        return step.rate * delta;
      });
}

struct AdamSettings {
  explicit AdamSettings(const AdamOptions& options)
      : beta_1(decay("beta_1", options.beta_1)),
        beta_2(decay("beta_2", options.beta_2)),
        epsilon(not_negative("epsilon", options.epsilon)) {}

  double beta_1, beta_2, epsilon;
};

Tensor adamax_step(const AdamSettings& adam, StepOfRows& step) {
  const Tensor mean = step.average("m", adam.beta_1, step.gradient);
  const Tensor largest = step.slots["v"] = maximum(adam.beta_2 * step.slots["v"], abs(step.gradient));
  return step.rate / step.correction(adam.beta_1) * mean / (largest + adam.epsilon);
}

Tensor amsgrad_step(const AdamSettings& adam, StepOfRows& step) {
  const Tensor mean = step.average("m", adam.beta_1, step.gradient);
  const Tensor power = step.average("v", adam.beta_2, square(step.gradient));
  const Tensor largest = step.slots["vhat"] = maximum(step.slots["vhat"], power);
  const Tensor rate = step.rate * sqrt(step.correction(adam.beta_2)) / step.correction(adam.beta_1);
  return rate * mean / (sqrt(largest) + adam.epsilon);
}

// The momentum starts at half of beta_1. So the product of all momenta so far, which Keras keeps in a variable, is
// next to nothing after a few dozen steps, and can be worked out anew each time.
Tensor nadam_step(const AdamSettings& adam, StepOfRows& step) {
  constexpr int kStepsThatCount = 64;
  const auto momentum_at = [&](const Tensor& t) { return adam.beta_1 * (1 - 0.5 * pow(0.96, 0.004 * t)); };
  const Tensor t = cast(step.steps_done + 1, DType::kFloat64);
  const Tensor early = cast(range(1, kStepsThatCount + 1, 1), DType::kFloat64);
  const Tensor product = reduce_prod(where(less_equal(early, t), momentum_at(early), ones_like(early)));
  const Tensor now = momentum_at(t), next = momentum_at(t + 1);

  const DType dtype = step.gradient.dtype();
  const Tensor mean = step.average("m", adam.beta_1, step.gradient);
  const Tensor power = step.average("v", adam.beta_2, square(step.gradient)) / step.correction(adam.beta_2);
  const Tensor ahead =
      cast((1 - now) / (1 - product), dtype) * step.gradient + cast(next / (1 - product * next), dtype) * mean;
  return step.rate * ahead / (sqrt(power) + adam.epsilon);
}

// v1 always keeps a momentum, and starts its average at 1.
Recipe centered_recipe(const RMSpropOptions& options, bool is_v1) {
  const double rho = fraction(is_v1 ? "decay" : "rho", options.rho), momentum = fraction("momentum", options.momentum);
  const double epsilon = not_negative("epsilon", options.epsilon);
  const bool has_momentum = is_v1 || momentum > 0;
  std::vector<Recipe::Named> slots{{"rms", is_v1 ? 1.0 : 0.0}, {"mg"}};
  if (has_momentum) slots.push_back({"momentum"});
  return composed(options.learning_rate, "RMSprop", slots, has_momentum ? Reach::kItsRows : Reach::kEverything,
                  [=](StepOfRows& step) {
                    const Tensor variance = step.average("rms", rho, square(step.gradient)) -
                                            square(step.average("mg", rho, step.gradient));
                    const Tensor plain = step.rate * step.gradient;
                    if (!has_momentum) return plain / (sqrt(variance) + epsilon);
                    Tensor& velocity = step.slots["momentum"];
                    return velocity = momentum * velocity + plain * rsqrt(variance + epsilon);
                  });
}

struct Shrinkage {
  template <class Options>
  static Shrinkage of(const Options& options) {
    return {not_negative("l1_regularization_strength", options.l1_regularization_strength),
            not_negative("l2_regularization_strength", options.l2_regularization_strength)};
  }

  [[nodiscard]] Tensor change(const StepOfRows& step, const Tensor& rate) const {
    const Tensor moved = step.weights - rate * step.gradient;
    return step.weights - sign(moved) * maximum(abs(moved) - rate * l1, 0) / (1 + rate * l2);
  }

  double l1, l2;
};

}  // namespace

Adadelta::Adadelta(const AdadeltaOptions& options) : Optimizer(adadelta_recipe(options)) {}

Adamax::Adamax(const AdamOptions& options)
    : Optimizer(composed(options.learning_rate, "Adamax", {{"m"}, {"v"}}, Reach::kItsRows,
                         std::bind_front(adamax_step, AdamSettings(options)))) {}

AMSGrad::AMSGrad(const AdamOptions& options)
    : Optimizer(composed(options.learning_rate, "Adam", {{"m"}, {"v"}, {"vhat"}}, Reach::kEverything,
                         std::bind_front(amsgrad_step, AdamSettings(options)))) {}

Nadam::Nadam(const AdamOptions& options)
    : Optimizer(composed(options.learning_rate, "Nadam", {{"m"}, {"v"}}, Reach::kAllSlots,
                         std::bind_front(nadam_step, AdamSettings(options)))) {}

CenteredRMSprop::CenteredRMSprop(const RMSpropOptions& options)
    : Optimizer(centered_recipe(options, /*is_v1=*/false)) {}

DelegatingOptimizer::DelegatingOptimizer(ApplyGradients apply_gradients)
    : Optimizer([&] {
        if (!apply_gradients) fail("A DelegatingOptimizer needs a function.");
        return Recipe{.learning_rate = 0, .keras = {"The optimizer"}, .delegate = std::move(apply_gradients)};
      }()) {}

namespace v1 {

AdadeltaOptimizer::AdadeltaOptimizer(const AdadeltaOptions& options)
    : Optimizer(in_v1_form(adadelta_recipe({options.learning_rate, options.rho, options.epsilon}), options.name)) {}

LazyAdamOptimizer::LazyAdamOptimizer(const AdamOptions& options)
    : Optimizer(OptimizerInternals::as_v1(
          LazyAdam({options.learning_rate, options.beta1, options.beta2, options.epsilon}), options.name)) {}

CenteredRMSPropOptimizer::CenteredRMSPropOptimizer(const RMSPropOptions& options)
    : Optimizer(in_v1_form(
          centered_recipe({options.learning_rate, options.decay, options.momentum, options.epsilon}, /*is_v1=*/true),
          options.name)) {}

ProximalGradientDescentOptimizer::ProximalGradientDescentOptimizer(const ProximalGradientDescentOptions& options)
    : Optimizer(in_v1_form(composed(
          options.learning_rate, "ProximalGradientDescent", {}, Reach::kItsRows,
          [shrinkage = Shrinkage::of(options)](StepOfRows& step) { return shrinkage.change(step, step.rate); }))) {}

ProximalAdagradOptimizer::ProximalAdagradOptimizer(const ProximalAdagradOptions& options)
    : Optimizer(in_v1_form(
          composed(options.learning_rate, "ProximalAdagrad",
                   {{"accumulator", positive("initial_accumulator_value", options.initial_accumulator_value)}},
                   Reach::kItsRows,
                   [shrinkage = Shrinkage::of(options)](StepOfRows& step) {
                     Tensor& sum = step.slots["accumulator"];
                     sum = sum + square(step.gradient);
                     return shrinkage.change(step, step.rate * rsqrt(sum));
                   }),
          options.name)) {}

}  // namespace v1
}  // namespace reckon
