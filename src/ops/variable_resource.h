#pragma once

#include <memory>

#include "graph/op.h"
#include "reckon/ops/variable.h"

namespace reckon {

class VariableResource : public Resource {
 public:
  VariableResource(std::string name, const Tensor& initial_value, VariableRole role);

  [[nodiscard]] const TensorType& type() const { return type_; }
  [[nodiscard]] VariableRole role() const { return role_; }
  /// Not defined for a variable that was made eagerly.
  [[nodiscard]] const Tensor& initial_value() const { return initial_value_; }

  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t session_seed) const override;
  [[nodiscard]] ResourceState* eager_state() const override { return eager_state_.get(); }

 private:
  TensorType type_;
  VariableRole role_;
  Tensor initial_value_;
  std::unique_ptr<ResourceState> eager_state_;
};

/// A read shares the value's storage, and a write copies it first if some read still does. A plan orders its steps so
/// that in a training step none does.
struct VariableState : ResourceState {
  Value value;
};

/// The value of the kernel's resource `i`. Both throw FailedPrecondition if it has none yet.
const Value& read_variable(const KernelArgs& args, size_t i);
Value& write_variable(const KernelArgs& args, size_t i);

/// The variable that a node's resource `i` is.
inline const VariableResource& variable_of(const Node& node, size_t i = 0) {
  return static_cast<const VariableResource&>(*node.resources[i]);
}

// Models touch variables only through these ops and those of ops/apply.h, so a Strategy has few to rewrite.
extern const OpDef kReadVariable;
extern const OpDef kGatherRows;  ///< (ids).
extern const OpDef kAssign;      ///< (value).
extern const OpDef kAssignAdd;   ///< (delta).

}  // namespace reckon
