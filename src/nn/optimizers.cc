// The recipe of each optimizer.
#include "reckon/nn/optimizers.h"

#include <cmath>
#include <limits>

#include "base/messages.h"
#include "nn/optimizer_recipe.h"

namespace reckon {
namespace {

float checked(std::string_view name, double value, bool is_valid, std::string_view rule) {
  if (!is_valid || !(std::abs(value) <= std::numeric_limits<float>::max())) {
    fail("{} is {}; it must be {}.", name, value, rule);
  }
  return static_cast<float>(value);
}

float not_negative(std::string_view name, double value) {
  return checked(name, value, value >= 0, "finite and not negative");
}

float fraction(std::string_view name, double value) {
  return checked(name, value, value >= 0 && value <= 1, "from 0 to 1");
}

float decay(std::string_view name, double value) {
  return checked(name, value, value >= 0 && value < 1, "at least 0 and below 1");
}

template <class Slot>
std::vector<Slot> with_momentum(std::vector<Slot> slots, double momentum) {
  if (momentum > 0) slots.push_back({"momentum", 0});
  return slots;
}

kernels::Rule sgd_rule(const SGDOptions& options) {
  const float momentum = fraction("momentum", options.momentum);
  return momentum > 0 ? kernels::Rule(kernels::Momentum{momentum, options.nesterov}) : kernels::Sgd{};
}

}  // namespace

SGD::SGD(const SGDOptions& options)
    : Optimizer({
          .name = "SGD",
          .learning_rate = options.learning_rate,
          .rule = sgd_rule(options),
          .slots = with_momentum<Recipe::Named>({}, options.momentum),
          .settings = {{"momentum", options.momentum}},
      }) {}

Momentum::Momentum(const MomentumOptions& options)
    : SGD({options.learning_rate, options.momentum, options.use_nesterov}) {}

Adagrad::Adagrad(const AdagradOptions& options)
    : Optimizer({
          .name = "Adagrad",
          .learning_rate = options.learning_rate,
          .rule = kernels::Adagrad{not_negative("epsilon", options.epsilon)},
          .slots = {{"accumulator", not_negative("initial_accumulator_value", options.initial_accumulator_value)}},
      }) {}

Ftrl::Ftrl(const FtrlOptions& options)
    : Optimizer({
          .name = "Ftrl",
          .learning_rate = options.learning_rate,
          .rule = kernels::Ftrl{checked("learning_rate_power", options.learning_rate_power,
                                        options.learning_rate_power <= 0, "0 or negative"),
                                not_negative("l1_regularization_strength", options.l1_regularization_strength),
                                not_negative("l2_regularization_strength", options.l2_regularization_strength),
                                not_negative("l2_shrinkage_regularization_strength",
                                             options.l2_shrinkage_regularization_strength),
                                not_negative("beta", options.beta)},
          .slots = {{"accumulator", not_negative("initial_accumulator_value", options.initial_accumulator_value)},
                    {"linear", 0}},
          .settings = {{"learning_rate_power", options.learning_rate_power},
                       {"l1_regularization_strength", options.l1_regularization_strength},
                       {"l2_regularization_strength", options.l2_regularization_strength},
                       {"beta", options.beta}},
      }) {
  if (const Tensor& rate = options.learning_rate.fixed();
      rate.defined() && rate.has_value() && rate.item<float>() == 0) {
    fail("learning_rate is 0, and Ftrl divides by it. Make it positive.");
  }
}

RMSprop::RMSprop(const RMSpropOptions& options)
    : Optimizer({
          .name = "RMSprop",
          .learning_rate = options.learning_rate,
          .rule = kernels::RmsProp{fraction("rho", options.rho), fraction("momentum", options.momentum),
                                   not_negative("epsilon", options.epsilon)},
          .slots = with_momentum<Recipe::Named>({{"rms", 0}}, options.momentum),
          .settings = {{"rho", options.rho}, {"momentum", options.momentum}},
          .touches_all_rows = options.momentum == 0,
      }) {}

Adam::Adam(const AdamOptions& options) : Adam(options, /*lazy=*/false) {}

Adam::Adam(const AdamOptions& options, bool lazy)
    : Optimizer({
          .name = "Adam",
          .learning_rate = options.learning_rate,
          .rule = kernels::Adam{decay("beta_1", options.beta_1), decay("beta_2", options.beta_2),
                                not_negative("epsilon", options.epsilon)},
          .slots = {{"m", 0}, {"v", 0}},
          .settings = {{"beta_1", options.beta_1}, {"beta_2", options.beta_2}},
          .touches_all_rows = !lazy,
      }) {}

}  // namespace reckon
