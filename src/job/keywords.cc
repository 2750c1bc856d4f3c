#include "job/keywords.h"

#include <algorithm>

#include "job/arguments.h"
#include "nn/optimizer_recipe.h"
#include "reckon/nn/v1_optimizers.h"
#include "reckon/ops/nn.h"

namespace reckon::job {
namespace {

const Choices<Combiner> kCombiners = {{"sum", Combiner::kSum}, {"mean", Combiner::kMean}, {"sqrtn", Combiner::kSqrtN}};

const Choices<Reduction> kReductions = {{"sum_over_batch_size", Reduction::kSumOverBatchSize},
                                        {"sum", Reduction::kSum},
                                        {"mean", Reduction::kMean},
                                        {"sum_by_nonzero_weights", Reduction::kSumByNonzeroWeights}};

const Choices<Tensor (*)(const Tensor&)> kActivations = {
    {"relu", relu},       {"relu6", relu6}, {"leaky_relu", leaky_relu}, {"elu", elu},
    {"selu", selu},       {"gelu", gelu},   {"swish", swish},           {"silu", swish},
    {"sigmoid", sigmoid}, {"tanh", tanh},   {"softplus", softplus},     {"softsign", softsign},
    {"linear", nullptr},  {"none", nullptr}};

NormalInitializerOptions take_normal(Arguments& arguments) {
  NormalInitializerOptions options{.seed = arguments.take("seed").maybe_seed()};
  arguments.take("mean", options.mean);
  arguments.take("stddev", options.stddev);
  if (options.stddev < 0) fail("stddev is {}; it must not be negative.", options.stddev);
  return options;
}

Initializer take_uniform(Arguments& arguments) {
  UniformInitializerOptions options{.seed = arguments.take("seed").maybe_seed()};
  arguments.take("minval", options.minval);
  arguments.take("maxval", options.maxval);
  if (options.minval > options.maxval) {
    fail("minval is {}; it must not exceed maxval, {}.", options.minval, options.maxval);
  }
  return random_uniform_initializer(options);
}

Initializer take_constant(Arguments& arguments) {
  const std::vector<double> numbers = arguments.take("value").numbers();
  if (numbers.size() <= 1) return constant_initializer(numbers.empty() ? 0 : numbers.front());
  return [numbers, where = arguments.type().where()](const Shape& shape, DType dtype) {
    if (std::ssize(numbers) != shape.num_elements()) {
      fail("{}: value has {} numbers for a table of shape {}. Give one, or one for each element.", where,
           numbers.size(), shape);
    }
    return constant_initializer(constant(std::vector<float>(numbers.begin(), numbers.end())))(shape, dtype);
  };
}

const Choices<Initializer (*)(Arguments&)> kInitializers = {
    {"zeros", [](Arguments&) { return zeros_initializer(); }},
    {"ones", [](Arguments&) { return ones_initializer(); }},
    {"constant", take_constant},
    {"truncated_normal", [](Arguments& arguments) { return truncated_normal_initializer(take_normal(arguments)); }},
    {"random_normal", [](Arguments& arguments) { return random_normal_initializer(take_normal(arguments)); }},
    {"random_uniform", take_uniform},
    {"glorot_uniform",
     [](Arguments& arguments) { return glorot_uniform_initializer(arguments.take("seed").maybe_seed()); }},
};

// An optimizer, and a name that it shares with just those that keep the same slots in a checkpoint.
struct SlottedOptimizer {
  Optimizer optimizer;
  std::string slots;
};

template <class Options>
Options with_rate(const OptimizerDefaults& defaults) {
  Options options;
  if (defaults.learning_rate) options.learning_rate = *defaults.learning_rate;
  return options;
}

template <class Options>
Options with_accumulator(const OptimizerDefaults& defaults) {
  auto options = with_rate<Options>(defaults);
  if (!defaults.accumulating) return options;
  options.learning_rate = defaults.learning_rate.value_or(defaults.accumulating->learning_rate);
  options.initial_accumulator_value = defaults.accumulating->initial_accumulator_value;
  return options;
}

SlottedOptimizer take_sgd(Arguments& arguments, const OptimizerDefaults& defaults) {
  auto options = with_rate<SGDOptions>(defaults);
  arguments.take("momentum", options.momentum);
  arguments.take("nesterov", options.nesterov);
  return {SGD(options), options.momentum > 0 ? "momentum" : "sgd"};
}

SlottedOptimizer take_momentum(Arguments& arguments, const OptimizerDefaults& defaults) {
  auto options = with_rate<MomentumOptions>(defaults);
  arguments.take("momentum", options.momentum);
  arguments.take("use_nesterov", options.use_nesterov);
  arguments.take("nesterov", options.use_nesterov);
  const std::string slots = options.momentum > 0 ? "momentum" : "sgd";
  if (!defaults.is_v1) return {Momentum(options), slots};
  return {v1::MomentumOptimizer({options.learning_rate, options.momentum, "Momentum", options.use_nesterov}), slots};
}

SlottedOptimizer take_adagrad(Arguments& arguments, const OptimizerDefaults& defaults) {
  auto options = with_accumulator<AdagradOptions>(defaults);
  arguments.take("initial_accumulator_value", options.initial_accumulator_value);
  if (defaults.is_v1 && options.initial_accumulator_value > 0) options.epsilon = 0;
  arguments.take("epsilon", options.epsilon);
  return {Adagrad(options), "adagrad"};
}

SlottedOptimizer take_ftrl(Arguments& arguments, const OptimizerDefaults& defaults) {
  auto options = with_accumulator<FtrlOptions>(defaults);
  arguments.take("learning_rate_power", options.learning_rate_power);
  arguments.take("initial_accumulator_value", options.initial_accumulator_value);
  arguments.take("l1_regularization_strength", options.l1_regularization_strength);
  arguments.take("l2_regularization_strength", options.l2_regularization_strength);
  arguments.take("l2_shrinkage_regularization_strength", options.l2_shrinkage_regularization_strength);
  arguments.take("beta", options.beta);
  return {Ftrl(options), "ftrl"};
}

SlottedOptimizer take_rmsprop(Arguments& arguments, const OptimizerDefaults& defaults) {
  auto options = with_rate<RMSpropOptions>(defaults);
  if (defaults.is_v1) {
    options.epsilon = v1::RMSPropOptions().epsilon;
    arguments.take("decay", options.rho);
  }
  arguments.take("rho", options.rho);
  arguments.take("momentum", options.momentum);
  arguments.take("epsilon", options.epsilon);
  return {RMSprop(options), options.momentum > 0 ? "rmsprop with momentum" : "rmsprop"};
}

template <class AdamKind>
SlottedOptimizer take_adam(Arguments& arguments, const OptimizerDefaults& defaults) {
  auto options = with_rate<AdamOptions>(defaults);
  if (defaults.is_v1) {
    options.epsilon = v1::AdamOptions().epsilon;
    arguments.take("beta1", options.beta_1);
    arguments.take("beta2", options.beta_2);
  }
  arguments.take("beta_1", options.beta_1);
  arguments.take("beta_2", options.beta_2);
  arguments.take("epsilon", options.epsilon);
  return {AdamKind(options), "adam"};
}

const Choices<SlottedOptimizer (*)(Arguments&, const OptimizerDefaults&)> kOptimizers = {
    {"sgd", take_sgd},
    {"momentum", take_momentum},
    {"adagrad", take_adagrad},
    {"ftrl", take_ftrl},
    {"rmsprop", take_rmsprop},
    {"adam", take_adam<Adam>},
    {"lazy_adam", take_adam<LazyAdam>},
    {"gradient_descent", take_sgd}};

}  // namespace

Combiner read_combiner(const Setting& setting, Combiner fallback, Traits& traits) {
  const auto [name, combiner] =
      setting ? setting.choose(kCombiners) : *std::ranges::find(kCombiners, fallback, [](auto& c) { return c.second; });
  traits.emplace_back(setting, name);
  return combiner;
}

Activation read_activation(const Setting& setting, Traits& traits) {
  const auto function = setting.choose_or_first(kActivations).second;
  traits.emplace_back(setting, std::ranges::find(kActivations, function, [](auto& c) { return c.second; })->first);
  return function;
}

Reduction read_reduction(const Setting& setting) { return setting.choose_or_first(kReductions).second; }

Initializer read_initializer(const Setting& setting) {
  if (!setting) return {};
  Arguments arguments(setting);
  Initializer initializer = setting.blame([&] { return arguments.type().choose(kInitializers).second(arguments); });
  arguments.refuse_others();
  return initializer;
}

Optimizer read_optimizer(const Setting& setting, OptimizerDefaults defaults, Traits& traits) {
  Arguments arguments(setting);
  const Setting type = arguments.type();
  const auto take = type ? type.choose(kOptimizers).second
                         : std::ranges::find(kOptimizers, defaults.type, [](auto& c) { return c.first; })->second;
  // A map with a type stands for one of TF's optimizer objects, which the model does not touch.
  if (setting.is_map() && type) defaults.learning_rate.reset();
  if (const Setting given = arguments.take("learning_rate")) defaults.learning_rate = read_learning_rate(given);

  const auto [optimizer, slots] = setting.blame([&] { return take(arguments, defaults); });
  arguments.refuse_others({"amsgrad", "centered", "clipnorm", "clipvalue", "global_clipnorm", "decay"});
  traits.emplace_back(setting, slots);
  return defaults.is_v1 ? OptimizerInternals::as_v1(optimizer) : optimizer;
}

}  // namespace reckon::job
