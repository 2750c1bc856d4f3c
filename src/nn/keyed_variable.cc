#include "nn/keyed_variable.h"

#include "nn/placement.h"
#include "ops/variable_resource.h"

namespace reckon::keyed {
namespace {

Variable make_member(VariableTable& where, const std::string& weights, std::string_view ending, const Shape& shape,
                     DType dtype, const Initializer& initializer = zeros_initializer()) {
  const Placement top(where, {});
  const DeviceScope on_host(Device{});
  Variable member = make_variable(weights + std::string(ending), shape, {dtype, initializer, VariableRole::kState});
  if (shape[0] == 0) member.resource()->let_grow();
  return member;
}

}  // namespace

Variable get_weights(std::string_view name, int64_t width, const Limits& limits, const GetVariableOptions& options) {
  const DeviceScope on_host(Device{});
  Variable weights = get_variable(name, {0, width}, {.initializer = zeros_initializer(), .role = options.role});
  if (rows_of(weights) != nullptr) return weights;

  const auto member = [&](auto&&... how) { return make_member(current_table(), weights.name(), how...); };
  std::vector<int64_t> state(kStateFields);
  state[kVersion] = kFormatVersion;
  const auto table = std::make_shared<Table>(Table{
      .name = weights.name(),
      .limits = limits,
      .keys = member(kKeysEnding, Shape{0}, DType::kInt64),
      .uses = member(kUsesEnding, Shape{0}, DType::kUInt8),
      .state =
          member(kStateEnding, Shape{kStateFields}, DType::kInt64, constant_initializer(to_tensor(Value::of(state)))),
      .initial_rows = member(kInitialEnding, Shape{kInitialRows, width}, DType::kFloat32, options.initializer),
  });
  weights.resource()->let_grow();
  weights.resource()->keyed = std::make_shared<Rows>(Rows{table});
  return weights;
}

void make_slot_of(const Variable& weights, const Variable& slot, double fill) {
  slot.resource()->let_grow();
  slot.resource()->keyed = std::make_shared<Rows>(Rows{rows_of(weights)->table, static_cast<float>(fill)});
}

Variable make_waiting_counts(const Variable& weights, const std::shared_ptr<const void>& trainer,
                             VariableTable& where) {
  Table& table = *rows_of(weights)->table;
  if (!table.trainer.expired()) {
    fail("Two optimizers train the keyed table {}, and it can grow the slots of only one. Leave it out of a var_list.",
         quote(table.name));
  }
  table.trainer = trainer;
  return make_member(where, table.name, kWaitingEnding, {0}, DType::kInt64);
}

}  // namespace reckon::keyed
