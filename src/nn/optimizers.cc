// The recipe of each optimizer.
#include "reckon/nn/optimizers.h"

#include "base/messages.h"
#include "nn/optimizer_recipe.h"
#include "nn/setting_checks.h"
#include "reckon/nn/v1_optimizers.h"

namespace reckon {
namespace {

using setting_checks::checked, setting_checks::decay, setting_checks::fraction, setting_checks::not_negative;
using Recipe = OptimizerInternals::Recipe;

// For a rule that is the same in both versions of TF.
Recipe in_both_forms(const LearningRate& rate, const Recipe::Form& form, std::vector<Recipe::Named> settings) {
  return {.learning_rate = rate, .keras = form, .settings = std::move(settings), .v1 = form};
}

Recipe::Form v1_momentum(const SGDOptions& options) {
  return {
      "Momentum", kernels::Momentum{fraction("momentum", options.momentum), options.nesterov, true}, {{"momentum"}}};
}

Recipe sgd_recipe(const SGDOptions& options) {
  const float momentum = fraction("momentum", options.momentum);
  Recipe recipe = in_both_forms(options.learning_rate, {"SGD", kernels::Sgd{}}, {{"momentum", options.momentum}});
  if (momentum > 0) {
    recipe.keras = {"SGD", kernels::Momentum{momentum, options.nesterov}, {{"momentum"}}};
    recipe.v1 = v1_momentum(options);
  }
  return recipe;
}

Recipe ftrl_recipe(const FtrlOptions& options) {
  if (const Tensor& rate = options.learning_rate.fixed(); rate.defined() && rate.has_value() &&
                                                          is_number(rate.dtype()) && rate.shape().rank() == 0 &&
                                                          rate.item<float>() == 0) {
    fail("learning_rate is 0, and Ftrl divides by it. Make it positive.");
  }
  const kernels::Ftrl rule{
      checked("learning_rate_power", options.learning_rate_power, options.learning_rate_power <= 0, "0 or negative"),
      not_negative("l1_regularization_strength", options.l1_regularization_strength),
      not_negative("l2_regularization_strength", options.l2_regularization_strength),
      not_negative("l2_shrinkage_regularization_strength", options.l2_shrinkage_regularization_strength),
      not_negative("beta", options.beta)};
  const float initial = not_negative("initial_accumulator_value", options.initial_accumulator_value);
  return in_both_forms(options.learning_rate, {"Ftrl", rule, {{"accumulator", initial}, {"linear"}}},
                       {{"learning_rate_power", options.learning_rate_power},
                        {"l1_regularization_strength", options.l1_regularization_strength},
                        {"l2_regularization_strength", options.l2_regularization_strength},
                        {"beta", options.beta}});
}

Recipe rmsprop_recipe(const RMSpropOptions& options) {
  const float rho = fraction("rho", options.rho), momentum = fraction("momentum", options.momentum);
  const float epsilon = not_negative("epsilon", options.epsilon);
  Recipe recipe{.learning_rate = options.learning_rate,
                .keras = {"RMSprop", kernels::RmsProp{rho, momentum, epsilon}, {{"rms"}}, momentum == 0},
                .settings = {{"rho", options.rho}, {"momentum", options.momentum}},
                .v1 = {"RMSProp", kernels::RmsProp{rho, momentum, epsilon, true}, {{"rms", 1}, {"momentum"}}}};
  if (momentum > 0) recipe.keras.slots.push_back({"momentum"});
  return recipe;
}

// It keeps its slot even if the momentum is 0.
Recipe v1_momentum_recipe(const v1::MomentumOptions& options) {
  const SGDOptions sgd{options.learning_rate, options.momentum, options.use_nesterov};
  Recipe recipe = sgd_recipe(sgd);
  recipe.v1 = v1_momentum(sgd);
  if (!options.name.empty()) recipe.v1.name = options.name;
  recipe.prefers_v1 = true;
  return recipe;
}

}  // namespace

SGD::SGD(const SGDOptions& options) : Optimizer(sgd_recipe(options)) {}

Momentum::Momentum(const MomentumOptions& options)
    : SGD({options.learning_rate, options.momentum, options.use_nesterov}) {}

Adagrad::Adagrad(const AdagradOptions& options)
    : Optimizer(in_both_forms(
          options.learning_rate,
          {"Adagrad",
           kernels::Adagrad{not_negative("epsilon", options.epsilon)},
           {{"accumulator", not_negative("initial_accumulator_value", options.initial_accumulator_value)}}},
          {})) {}

Ftrl::Ftrl(const FtrlOptions& options) : Optimizer(ftrl_recipe(options)) {}

RMSprop::RMSprop(const RMSpropOptions& options) : Optimizer(rmsprop_recipe(options)) {}

Adam::Adam(const AdamOptions& options) : Adam(options, /*lazy=*/false) {}

Adam::Adam(const AdamOptions& options, bool lazy)
    : Optimizer(in_both_forms(options.learning_rate,
                              {.name = "Adam",
                               .rule = kernels::Adam{decay("beta_1", options.beta_1), decay("beta_2", options.beta_2),
                                                     not_negative("epsilon", options.epsilon)},
                               .slots = {{"m"}, {"v"}},
                               .touches_all_rows = !lazy},
                              {{"beta_1", options.beta_1}, {"beta_2", options.beta_2}})) {}

namespace v1 {

GradientDescentOptimizer::GradientDescentOptimizer(const GradientDescentOptions& options)
    : Optimizer(OptimizerInternals::as_v1(SGD({options.learning_rate}))) {}

MomentumOptimizer::MomentumOptimizer(const MomentumOptions& options) : Optimizer(v1_momentum_recipe(options)) {}

AdagradOptimizer::AdagradOptimizer(const AdagradOptions& options)
    : Optimizer(OptimizerInternals::as_v1(Adagrad({.learning_rate = options.learning_rate,
                                                   .initial_accumulator_value = setting_checks::positive(
                                                       "initial_accumulator_value", options.initial_accumulator_value),
                                                   .epsilon = 0}),
                                          options.name)) {}

FtrlOptimizer::FtrlOptimizer(const FtrlOptions& options)
    : Optimizer(OptimizerInternals::as_v1(
          Ftrl({options.learning_rate, options.learning_rate_power, options.initial_accumulator_value,
                options.l1_regularization_strength, options.l2_regularization_strength,
                options.l2_shrinkage_regularization_strength, options.beta}),
          options.name)) {}

RMSPropOptimizer::RMSPropOptimizer(const RMSPropOptions& options)
    : Optimizer(OptimizerInternals::as_v1(
          RMSprop({options.learning_rate, fraction("decay", options.decay), options.momentum, options.epsilon}),
          options.name)) {}

AdamOptimizer::AdamOptimizer(const AdamOptions& options)
    : Optimizer(OptimizerInternals::as_v1(
          Adam({options.learning_rate, decay("beta1", options.beta1), decay("beta2", options.beta2), options.epsilon}),
          options.name)) {}

}  // namespace v1
}  // namespace reckon
