// How any recipe becomes a training op.
#include "reckon/nn/optimizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nn/optimizer_workshop.h"
#include "ops/apply.h"
#include "ops/keyed/ops.h"
#include "ops/sparse.h"
#include "reckon/autodiff/tape.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Tensor checked_rate(const Tensor& rate) {
  if (!is_number(rate.dtype()) || rate.shape().rank() != 0) {
    fail("learning_rate must be a scalar, not {} {}.", rate.dtype(), rate.shape());
  }
  if (rate.has_value() && !(rate.item<float>() >= 0 && std::isfinite(rate.item<float>()))) {
    fail("learning_rate is {}; it must be finite and not negative.", rate.item<float>());
  }
  return rate;
}

void check(const Gradient& gradient) {
  const Variable& variable = gradient.variable;
  if (!gradient.values.defined()) {
    fail("The gradient for {} is not defined, so the loss does not depend on it. Leave it out.",
         quote(variable.name()));
  }
  if (!is_floating(variable.dtype())) {
    fail("Optimizers train floats, and {} is {}.", quote(variable.name()), variable.dtype());
  }
  if (!gradient.is_sparse()) keyed::refuse_if_keyed(variable, "A dense gradient, such as a regularizer's,");
}

Tensor apply(const Update& update, const Gradient& gradient, bool touches_all_rows) {
  if (!gradient.is_sparse() || touches_all_rows) return apply_dense(update, gradient.dense());
  const UniqueIds distinct = unique(gradient.ids);
  return apply_sparse(update, distinct.ids, sum_by_index(gradient.values, distinct.positions, distinct.count));
}

// Whatever the rule, only the batch's rows move.
Tensor apply_by_key(const Update& update, const Gradient& gradient, const UniqueIds& keys, const Tensor& admission) {
  const Tensor sums = sum_by_index(gradient.values, keys.positions, keys.count);
  const ControlDependencies after({admission});
  return keyed::apply(update, keys.ids, sums);
}

Variables variables_of(const Gradients& gradients) {
  Variables variables;
  variables.reserve(gradients.size());
  for (const Gradient& gradient : gradients) variables.push_back(gradient.variable);
  return variables;
}

// While it lives, the optimizers that a delegate calls name their slots as the ready-made model has them.
class Delegation {
 public:
  explicit Delegation(const ReadyMadeSlots& slots) : outer_(std::exchange(current, &slots)) {}
  ~Delegation() { current = outer_; }
  Delegation(const Delegation&) = delete;
  Delegation& operator=(const Delegation&) = delete;

  static ReadyMadeSlots slots() { return current ? *current : ReadyMadeSlots(); }

 private:
  static inline thread_local const ReadyMadeSlots* current = nullptr;
  const ReadyMadeSlots* outer_;
};

}  // namespace

Optimizer::Optimizer(Recipe recipe) {
  if (recipe.learning_rate.fixed().defined()) checked_rate(recipe.learning_rate.fixed());
  recipe_ = std::make_shared<const Recipe>(std::move(recipe));
}

Tensor Optimizer::minimize(const Tensor& loss, const std::optional<Variable>& global_step,
                           const VariablesToTrain& var_list) const {
  return apply_gradients(compute_gradients(loss, var_list), global_step);
}

Tensor Optimizer::minimize(const LossFn& loss, const std::optional<Variable>& global_step,
                           const VariablesToTrain& var_list) const {
  return apply_gradients(compute_gradients(loss, var_list), global_step);
}

Gradients Optimizer::compute_gradients(const Tensor& loss, const VariablesToTrain& var_list) {
  if (executing_eagerly()) {
    fail<FailedPrecondition>(
        "Eagerly, a loss that is already computed has no gradient. Pass a function that computes it, or use a "
        "GradientTape.");
  }
  return variable_gradients(loss, var_list ? *var_list : trainable_variables());
}

Gradients Optimizer::compute_gradients(const LossFn& loss, const VariablesToTrain& var_list) {
  if (!executing_eagerly()) return compute_gradients(loss(), var_list);
  GradientTape tape;
  for (const Variable& variable : var_list.value_or(Variables())) tape.watch(variable);
  const Tensor value = loss();
  return tape.gradient(value, var_list ? *var_list : tape.watched_variables());
}

Tensor Optimizer::apply_gradients(const Gradients& gradients, const std::optional<Variable>& global_step) const {
  return OptimizerInternals::apply_gradients(*this, gradients, global_step, Delegation::slots());
}

Tensor OptimizerInternals::apply_gradients(const Optimizer& optimizer, const Gradients& gradients,
                                           const std::optional<Variable>& global_step,
                                           const ReadyMadeSlots& ready_made) {
  const Optimizer::Recipe& recipe = *optimizer.recipe_;
  if (gradients.empty()) {
    fail("{} has nothing to train: the loss depends on no trainable variable{}.", recipe.keras.name,
         executing_eagerly() ? "" : " of this graph");
  }
  std::ranges::for_each(gradients, check);
  if (recipe.delegate) {
    const Delegation delegation(ready_made);
    return recipe.delegate(gradients, global_step);
  }
  Optimizer::Workshop workshop(optimizer.recipe_, variables_of(gradients), ready_made);
  const Optimizer::Recipe::Form& form = workshop.form();
  const NameScope scope(workshop.scope());
  if (!executing_eagerly() && !recipe.own_rule && !workshop.is_v1()) workshop.record_settings();
  const Variable own_counter = workshop.needs_counter(global_step.has_value()) ? workshop.counter() : Variable();
  const Variable counter = global_step.value_or(own_counter);
  const Variables& powers = workshop.powers();

  Tensor rate = checked_rate(recipe.learning_rate.at(counter));
  const auto* adam = std::get_if<kernels::Adam>(&form.rule);
  if (adam != nullptr) {
    rate = cast(rate, DType::kFloat32);
    rate =
        powers.empty() ? adam_rate(rate, counter, *adam) : rate * sqrt(1 - powers[1].read()) / (1 - powers[0].read());
  }
  const auto rule = std::make_shared<RuleAttr>(form.rule);
  std::map<DType, Tensor> rates;  // Updates are packed together only if they share their rate's node.
  Tensors updates;
  for (const Gradient& gradient : gradients) {
    const Variable& variable = gradient.variable;
    const Variables& slots = workshop.slots(variable);
    Tensor& own_rate = rates[variable.dtype()];
    if (!own_rate.defined()) own_rate = cast(rate, variable.dtype());
    const bool is_keyed = keyed::rows_of(variable) != nullptr;
    const UniqueIds keys = is_keyed ? unique(gradient.ids) : UniqueIds();
    const Tensors admission =
        is_keyed ? Tensors{keyed::admit(variable, slots, workshop.waiting_counts(variable), keys)} : Tensors();
    if (recipe.own_rule) {
      const ControlDependencies after(admission);
      VariableUpdate update{variable, gradient, {}, own_rate, counter.defined() ? counter.read() : Tensor()};
      for (size_t i = 0; i < slots.size(); ++i) update.slots[form.slots[i].name] = slots[i];
      updates.push_back(group(recipe.own_rule(update)));
    } else {
      Update update{rule, own_rate, {variable}};
      update.variables.insert(update.variables.end(), slots.begin(), slots.end());
      updates.push_back(is_keyed ? apply_by_key(update, gradient, keys, admission[0])
                                 : apply(update, gradient, form.touches_all_rows));
    }
  }
  if (!powers.empty()) {
    updates.push_back(powers[0].assign(powers[0].read() * adam->beta_1));
    updates.push_back(powers[1].assign(powers[1].read() * adam->beta_2));
  }
  if (global_step && own_counter.defined()) updates.push_back(own_counter.assign_add(1));
  if (!counter.defined()) return group(updates);
  const ControlDependencies after(updates);
  return counter.assign_add(1);
}

Optimizer OptimizerInternals::as_v1(const Optimizer& optimizer, const std::string& name) {
  Optimizer::Recipe recipe = *optimizer.recipe_;
  recipe.prefers_v1 = true;
  if (!name.empty()) recipe.v1.name = name;
  return Optimizer(std::move(recipe));
}

Variable Optimizer::get_slot(const Variable& variable, std::string_view name) const {
  Workshop workshop(recipe_, {variable});
  std::vector<std::string> names;
  for (const Recipe::Named& slot : workshop.form().slots) {
    if (slot.name == name) return workshop.slots(variable)[names.size()];
    names.push_back(slot.name);
  }
  fail<NotFound>("{} has no slot {}. {}", workshop.form().name, quote(name), suggest(name, names));
}

Variables Optimizer::variables(const Variables& var_list) const {
  Workshop workshop(recipe_, var_list);
  Variables all = workshop.powers();
  if (workshop.needs_counter(/*has_global_step=*/false)) all.push_back(workshop.counter());
  for (const Variable& variable : var_list) {
    std::ranges::copy(workshop.slots(variable), std::back_inserter(all));
    if (keyed::rows_of(variable) != nullptr) all.push_back(workshop.waiting_counts(variable));
  }
  return all;
}

CustomOptimizer::CustomOptimizer(const CustomOptimizerOptions& options)
    : Optimizer([&] {
        if (options.name.empty() || !options.update) fail("A CustomOptimizer needs a name and an update function.");
        Recipe recipe{.learning_rate = options.learning_rate, .keras = {options.name}, .own_rule = options.update};
        for (const auto& [name, value] : options.slots) recipe.keras.slots.push_back({name, value});
        return recipe;
      }()) {}

}  // namespace reckon
