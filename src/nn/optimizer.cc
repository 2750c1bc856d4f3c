// How any recipe becomes a training op.
#include <cmath>

#include "graph/graph_state.h"
#include "nn/optimizer_recipe.h"
#include "ops/apply.h"
#include "ops/sparse.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// An optimizer that is used twice in one graph shares its slots and settings between the uses.
Variable find_or_make(const std::string& name, const Shape& shape, const GetVariableOptions& options) {
  const GraphState& graph = require_graph("An optimizer");
  if (const std::string full_name = graph.variable_prefix + name; graph.resource_names.is_taken(full_name)) {
    for (const Variable& variable : all_variables()) {
      if (variable.name() == full_name) return variable;
    }
  }
  return get_variable(name, shape, options);
}

void record_setting(std::string_view name, const Tensor& value) {
  find_or_make(std::string(name), {}, {.initializer = constant_initializer(value), .role = VariableRole::kSetting});
}

Tensor apply(const Update& update, const Gradient& gradient, bool touches_all_rows) {
  if (!gradient.is_sparse() || touches_all_rows) return apply_dense(update, gradient.dense());
  const UniqueIds distinct = unique(gradient.ids);
  return apply_sparse(update, distinct.ids, sum_by_index(gradient.values, distinct.positions, distinct.count));
}

}  // namespace

Optimizer::Optimizer(Recipe recipe) {
  const Tensor& rate = recipe.learning_rate;
  if (!is_number(rate.dtype()) || rate.shape().rank() != 0) {
    fail("learning_rate must be a scalar, not {} {}.", rate.dtype(), rate.shape());
  }
  if (rate.has_value() && !(rate.item<float>() >= 0 && std::isfinite(rate.item<float>()))) {
    fail("learning_rate is {}; it must be finite and not negative.", rate.item<float>());
  }
  recipe_ = std::make_shared<const Recipe>(std::move(recipe));
}

Tensor Optimizer::minimize(const Tensor& loss, const std::optional<Variable>& global_step,
                           const std::optional<Variables>& var_list) const {
  return apply_gradients(variable_gradients(loss, var_list ? *var_list : trainable_variables()), global_step);
}

Tensor Optimizer::apply_gradients(const std::vector<Gradient>& gradients,
                                  const std::optional<Variable>& global_step) const {
  const Recipe& recipe = *recipe_;
  if (gradients.empty()) fail("{} has nothing to train: the loss depends on no trainable variable.", recipe.name);
  std::string& scope_name = require_graph("An optimizer").scope_owners[recipe_];
  scope_name = VariableScope::name_or_unique(scope_name, fmt::format("training/{}", recipe.name));
  const VariableScope scope(scope_name);

  if (recipe.learning_rate.has_value()) record_setting("learning_rate", recipe.learning_rate);
  record_setting("decay", 0);
  for (const auto& [name, value] : recipe.settings) record_setting(name, value);
  const Variable counter =
      global_step ? *global_step : find_or_make("iter", {}, {.dtype = DType::kInt64, .role = VariableRole::kState});

  Update update{std::make_shared<RuleAttr>(recipe.rule), cast(recipe.learning_rate, DType::kFloat32)};
  if (const auto* adam = std::get_if<kernels::Adam>(&recipe.rule)) {
    update.learning_rate = adam_rate(update.learning_rate, counter, *adam);
  }
  Tensors updates;
  for (const Gradient& gradient : gradients) {
    update.variables = {gradient.variable};
    for (const auto& [slot, initial] : recipe.slots) {
      update.variables.push_back(
          find_or_make(fmt::format("{}/{}", gradient.variable.name(), slot), gradient.variable.shape(),
                       {.initializer = constant_initializer(initial), .role = VariableRole::kState}));
    }
    updates.push_back(apply(update, gradient, recipe.touches_all_rows));
  }
  const ControlDependencies after(updates);
  return counter.assign_add(1);
}

}  // namespace reckon
