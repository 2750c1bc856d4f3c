#include "nn/optimizer_workshop.h"

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/messages.h"
#include "checkpoint/stored_tensor.h"
#include "checkpoint/training_state.h"
#include "formats/bundle.h"
#include "graph/graph_state.h"
#include "nn/keyed_variable.h"
#include "nn/placement.h"
#include "ops/variable_resource.h"
#include "reckon/nn/binding.h"

namespace reckon {
namespace {

thread_local std::string keras_prefix = "training/";

void announce_other_form(bool is_v1) {
  const std::string& prefix = RestoringScope::checkpoint()->prefix();
  RestoringScope::notice_once(
      is_v1
          ? fmt::format(
                "{} has the slots of a tf.compat.v1 optimizer, and training goes on with them. But v1 has other "
                "default rates and epsilons than this model, and its ready-made models sum the loss over a "
                "batch. To go on just as TensorFlow would, set model.compat to v1 in a job, or use the "
                "model or optimizer of reckon::v1.",
                prefix)
          : fmt::format("{} has the slots of a TensorFlow 2 optimizer, and training goes on with them. But that has "
                        "other default rates and epsilons than v1, and its ready-made models average the loss over "
                        "a batch. To go on just as TensorFlow would, set model.compat to v2 in a job, or use the model "
                        "or optimizer outside reckon::v1.",
                        prefix));
}

// TF 2 goes on with the rate in its checkpoint, so its users need not repeat that rate in their programs.
void announce_other_rate(const std::string& name, const Tensor& rate) {
  const CheckpointReader* checkpoint = RestoringScope::checkpoint();
  if (checkpoint == nullptr || !checkpoint->has_tensor(name)) return;
  if (path_exists(training_state_path(checkpoint->prefix()))) return;  // Reckon wrote it.
  const Value stored = checkpoint->bundle().read(name);
  if (!is_floating(stored.dtype()) || stored.size() != 1 || stored.number<float>() == rate.item<float>()) return;
  notice("{} has {} {}, which TensorFlow would keep. Training goes on at the rate of this model, {}.",
         checkpoint->prefix(), name, stored.number<float>(), rate.item<float>());
}

}  // namespace

binding::OptimizerPrefix::OptimizerPrefix(std::string prefix)
    : outer_(std::exchange(keras_prefix, std::move(prefix))) {}

binding::OptimizerPrefix::~OptimizerPrefix() { keras_prefix = std::move(outer_); }

Optimizer::Workshop::Workshop(const std::shared_ptr<const Recipe>& recipe, const Variables& variables,
                              ReadyMadeSlots ready_made)
    : recipe_(*recipe),
      ready_made_(std::move(ready_made)),
      table_(executing_eagerly() ? *recipe->eager_table : current_table()),
      stored_(recipe->own_rule ? nullptr : RestoringScope::checkpoint(), table_) {
  std::shared_ptr<void>& made = table_.belongings[executing_eagerly() ? nullptr : recipe];
  if (!made) made = std::make_shared<Made>(choose_form(variables));
  made_ = std::static_pointer_cast<Made>(made);
  table_.held_scopes[made_->scope] = {made};
  if (!ready_made_.v1_scope) ready_made_.v1_scope = executing_eagerly() ? "" : current_graph()->name_prefix;
}

Optimizer::Workshop::Made Optimizer::Workshop::choose_form(const Variables& variables) const {
  const Recipe::Form& keras = recipe_.keras;
  const Placement here(table_, table_.place);
  const std::string own_scope = table_.place.prefix + VariableScope::name_or_unique("", keras_prefix + keras.name);
  const std::optional<std::string> scope =
      stored_.keras_scope(keras.name, variables, keras.slots.empty() ? "" : keras.slots[0].name, own_scope);
  const bool has_v1 = std::ranges::any_of(
      variables, [&](const Variable& variable) { return !stored_.v1_slots(recipe_.v1.name, variable).empty(); });

  const bool is_v1 = has_v1 == scope.has_value() ? recipe_.prefers_v1 : has_v1;
  if (is_v1 != recipe_.prefers_v1) announce_other_form(is_v1);
  const bool is_adopted = !is_v1 && scope && scope != own_scope;
  return {.is_v1 = is_v1, .scope = is_adopted ? *scope : own_scope, .is_scope_adopted = is_adopted};
}

const Variables& Optimizer::Workshop::slots(const Variable& variable) {
  Variables& slots = made_->slots[variable.resource()];
  if (!slots.empty()) return slots;
  const bool is_shared = std::ranges::count(ready_made_.shared_tables, variable.name(), &Variable::name) > 0;
  const auto stored = is_v1() ? stored_.v1_slots(form().name, variable) : std::vector<std::string>();
  const bool is_keyed = keyed::rows_of(variable) != nullptr;
  if (is_keyed) waiting_counts(variable);
  const DeviceScope beside_it(variable.resource()->device());
  for (const auto& [slot, value] : form().slots) {
    std::string name = fmt::format("{}/{}/{}", scope(), variable.name(), slot);
    if (is_v1()) {
      name = fmt::format("{}{}/{}{}", table_.place.prefix, variable.name(), ready_made_.v1_part, form().name);
    }
    if (slots.size() < stored.size()) name = stored[slots.size()];

    const bool is_new = is_shared && !is_v1() && stored_.has(variable.name()) && !stored_.has(name);
    if (is_new && slots.empty()) {
      notice("TensorFlow never trained the shared embedding {}, so its slots start from their initial values.",
             quote(variable.name()));
    }
    slots.push_back(
        make(name, is_keyed ? variable.shape().with(0, 0) : variable.shape(),
             {variable.dtype(), constant_initializer(value), is_new ? VariableRole::kSetting : VariableRole::kState}));
    if (is_keyed) keyed::make_slot_of(variable, slots.back(), value);
  }
  return slots;
}

const Variable& Optimizer::Workshop::waiting_counts(const Variable& weights) {
  Variable& counts = made_->waiting_counts[weights.resource()];
  if (!counts.defined()) counts = keyed::make_waiting_counts(weights, made_, table_);
  return counts;
}

bool Optimizer::Workshop::needs_counter(bool has_global_step) const {
  if (has_global_step) return made_->is_scope_adopted && stored_.has(scope() + "/iter");
  return !is_v1() || !recipe_.learning_rate.fixed().defined();
}

// Where TF kept no count, as v1 never does, it is the global step's.
Variable Optimizer::Workshop::counter() {
  const bool is_new = stored_.has("global_step") && !stored_.has(scope() + "/iter");
  return scalar("iter", {DType::kInt64, constant_initializer(is_new ? stored_.steps_done() : int64_t{0}),
                         is_new ? VariableRole::kSetting : VariableRole::kState});
}

const Variables& Optimizer::Workshop::powers() {
  const auto* adam = std::get_if<kernels::Adam>(&form().rule);
  if (!is_v1() || adam == nullptr || !made_->powers.empty()) return made_->powers;
  for (const auto& [name, beta] : {std::pair("beta1_power", adam->beta_1), std::pair("beta2_power", adam->beta_2)}) {
    made_->powers.push_back(make(stored_.v1_scalar(name, *ready_made_.v1_scope + name), {},
                                 {.initializer = constant_initializer(beta), .role = VariableRole::kState}));
  }
  return made_->powers;
}

void Optimizer::Workshop::record_settings() {
  const auto record = [&](const std::string& name, const Tensor& value) {
    scalar(name, {.initializer = constant_initializer(value), .role = VariableRole::kSetting});
  };
  const Tensor& rate = recipe_.learning_rate.fixed();
  if (rate.defined() && rate.has_value()) {
    if (!made_->scalars.contains("learning_rate")) announce_other_rate(scope() + "/learning_rate", rate);
    record("learning_rate", rate);
  }
  record("decay", 0);
  for (const auto& [name, value] : recipe_.settings) record(name, value);
}

Variable Optimizer::Workshop::scalar(const std::string& name, const GetVariableOptions& options) {
  Variable& variable = made_->scalars[name];
  return variable.defined() ? variable : variable = make(scope() + '/' + name, {}, options);
}

Variable Optimizer::Workshop::make(const std::string& full_name, const Shape& shape,
                                   const GetVariableOptions& options) {
  const Placement top(table_, {});
  return make_variable(full_name, shape, options);
}

}  // namespace reckon
