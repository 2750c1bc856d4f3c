// How any recipe becomes a training op.
#include "reckon/nn/optimizer.h"

#include <algorithm>
#include <cmath>

#include "nn/optimizer_recipe.h"
#include "nn/placement.h"
#include "ops/apply.h"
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
}

Tensor apply(const Update& update, const Gradient& gradient, bool touches_all_rows) {
  if (!gradient.is_sparse() || touches_all_rows) return apply_dense(update, gradient.dense());
  const UniqueIds distinct = unique(gradient.ids);
  return apply_sparse(update, distinct.ids, sum_by_index(gradient.values, distinct.positions, distinct.count));
}

}  // namespace

// Finds or makes an optimizer's variables, in the graph that is being built or else in its own table.
class Optimizer::Workshop {
 public:
  explicit Workshop(const std::shared_ptr<const Recipe>& recipe)
      : recipe_(*recipe),
        table_(executing_eagerly() ? *recipe->eager_table : current_table()),
        made_(open(executing_eagerly() ? nullptr : recipe)) {}

  Variable counter() { return own("iter", {.dtype = DType::kInt64, .role = VariableRole::kState}); }

  Variable slot(const Variable& variable, const Recipe::Named& slot) {
    return find_or_make({variable.resource(), slot.name}, fmt::format("{}/{}", variable.name(), slot.name),
                        variable.shape(), {variable.dtype(), constant_initializer(slot.value), VariableRole::kState});
  }

  // The scalars that TF expects to find in a checkpoint.
  void record_settings() {
    const auto record = [&](const std::string& name, const Tensor& value) {
      own(name, {.initializer = constant_initializer(value), .role = VariableRole::kSetting});
    };
    const Tensor& rate = recipe_.learning_rate.fixed();
    if (rate.defined() && rate.has_value()) record("learning_rate", rate);
    record("decay", 0);
    for (const auto& [name, value] : recipe_.settings) record(name, value);
  }

  [[nodiscard]] const std::string& scope() const { return made_.scope; }

 private:
  using Key = std::pair<std::shared_ptr<VariableResource>, std::string>;
  struct Made {
    std::string scope;
    std::map<Key, Variable> variables;
  };

  Made& open(const std::shared_ptr<const void>& owner) {
    std::shared_ptr<void>& made = table_.belongings[owner];
    if (!made) {
      const Placement here(table_, table_.place);
      const std::string scope = table_.place.prefix + VariableScope::name_or_unique("", "training/" + recipe_.name);
      made = std::make_shared<Made>(scope);
      table_.held_scopes[scope] = {made};
    }
    return *static_cast<Made*>(made.get());
  }

  Variable own(const std::string& name, const GetVariableOptions& options) {
    return find_or_make({nullptr, name}, name, {}, options);
  }

  Variable find_or_make(const Key& key, const std::string& name, const Shape& shape,
                        const GetVariableOptions& options) {
    Variable& variable = made_.variables[key];
    const Placement in_scope(table_, {.prefix = made_.scope + '/'});
    return variable.defined() ? variable : variable = make_variable(name, shape, options);
  }

  const Recipe& recipe_;
  VariableTable& table_;
  Made& made_;
};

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
  const Recipe& recipe = *recipe_;
  if (gradients.empty()) {
    fail("{} has nothing to train: the loss depends on no trainable variable{}.", recipe.name,
         executing_eagerly() ? "" : " of this graph");
  }
  std::ranges::for_each(gradients, check);
  Workshop workshop(recipe_);
  const NameScope scope(workshop.scope());
  if (!executing_eagerly() && !recipe.own_rule) workshop.record_settings();
  const Variable counter = global_step ? *global_step : workshop.counter();

  Tensor rate = checked_rate(recipe.learning_rate.at(counter));
  if (const auto* adam = std::get_if<kernels::Adam>(&recipe.rule)) {
    rate = adam_rate(cast(rate, DType::kFloat32), counter, *adam);
  }
  const auto rule = std::make_shared<RuleAttr>(recipe.rule);
  std::map<DType, Tensor> rates;  // Updates are packed together only if they share their rate's node.
  Tensors updates;
  for (const Gradient& gradient : gradients) {
    const Variable& variable = gradient.variable;
    Tensor& own_rate = rates[variable.dtype()];
    if (!own_rate.defined()) own_rate = cast(rate, variable.dtype());
    if (recipe.own_rule) {
      VariableUpdate update{variable, gradient, {}, own_rate, counter};
      for (const Recipe::Named& slot : recipe.slots) update.slots[slot.name] = workshop.slot(variable, slot);
      updates.push_back(group(recipe.own_rule(update)));
    } else {
      Update update{rule, own_rate, {variable}};
      for (const Recipe::Named& slot : recipe.slots) update.variables.push_back(workshop.slot(variable, slot));
      updates.push_back(apply(update, gradient, recipe.touches_all_rows));
    }
  }
  const ControlDependencies after(updates);
  return counter.assign_add(1);
}

Variable Optimizer::get_slot(const Variable& variable, std::string_view name) const {
  std::vector<std::string> names;
  for (const Recipe::Named& slot : recipe_->slots) {
    if (slot.name == name) return Workshop(recipe_).slot(variable, slot);
    names.push_back(slot.name);
  }
  fail<NotFound>("{} has no slot {}. {}", recipe_->name, quote(name), suggest(name, names));
}

Variables Optimizer::variables(const Variables& var_list) const {
  Workshop workshop(recipe_);
  Variables all{workshop.counter()};
  for (const Variable& variable : var_list) {
    for (const Recipe::Named& slot : recipe_->slots) all.push_back(workshop.slot(variable, slot));
  }
  return all;
}

CustomOptimizer::CustomOptimizer(const CustomOptimizerOptions& options)
    : Optimizer([&] {
        if (options.name.empty() || !options.update) fail("A CustomOptimizer needs a name and an update function.");
        Recipe recipe{.name = options.name, .learning_rate = options.learning_rate, .own_rule = options.update};
        for (const auto& [name, value] : options.slots) recipe.slots.push_back({name, value});
        return recipe;
      }()) {}

}  // namespace reckon
