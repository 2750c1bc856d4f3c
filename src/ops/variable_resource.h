#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "graph/op.h"
#include "graph/variable_table.h"
#include "reckon/ops/variable.h"

namespace reckon {

namespace keyed {
struct Rows;
}

class VariableResource : public Resource {
 public:
  VariableResource(std::string name, const Tensor& initial_value, VariableRole role);

  [[nodiscard]] const TensorType& type() const { return type_; }
  [[nodiscard]] VariableRole role() const { return role_; }
  /// Of the DeviceScope that it was made in.
  [[nodiscard]] const std::optional<Device>& device() const { return device_; }
  /// Not defined for a variable that was made eagerly.
  [[nodiscard]] const Tensor& initial_value() const { return initial_value_; }
  /// For a warm start. It must have the variable's type.
  void set_initial_value(Tensor value) { initial_value_ = std::move(value); }
  /// Makes the first size of its shape unknown, so that its value may have any number of rows.
  void let_grow() { type_.shape = type_.shape.with(0, Shape::kUnknown); }
  [[nodiscard]] bool grows() const { return !type_.shape.is_fully_defined(); }

  [[nodiscard]] std::unique_ptr<ResourceState> make_state(uint64_t session_seed) const override;
  [[nodiscard]] ResourceState* eager_state() const override { return eager_state_.get(); }

  /// Gives the penalty for a value. May be unset.
  std::function<Tensor(const Tensor&)> regularizer;
  /// Set if its rows are addressed by key.
  std::shared_ptr<const keyed::Rows> keyed;

 private:
  TensorType type_;
  VariableRole role_;
  std::optional<Device> device_;
  Tensor initial_value_;
  std::unique_ptr<ResourceState> eager_state_;
};

/// A read shares the value's storage, and a write copies it first if some read still does. A plan orders its steps so
/// that in a training step none does.
///
/// The value stays where it was last used, which may be a device. The functions below, and Runner::value, bring it to
/// the host.
struct VariableState : ResourceState {
  Value value;
  /// What kernels have worked out from the value, such as an index. They see to it that it is up to date.
  std::unique_ptr<ResourceState> derived;
  std::mutex derived_mutex;
};

/// The value of the kernel's resource `i`. Both throw FailedPrecondition if it has none yet.
const Value& read_variable(const KernelArgs& args, size_t i);
Value& write_variable(const KernelArgs& args, size_t i);
[[noreturn]] void refuse_uninitialized(const std::string& variable);

/// The variable that a node's resource `i` is.
inline const VariableResource& variable_of(const Node& node, size_t i = 0) {
  return static_cast<const VariableResource&>(*node.resources[i]);
}

/// While it lives, it is told of each variable that this thread reads or builds a read of.
class ReadWatcher {
 public:
  explicit ReadWatcher(std::function<void(const Variable&)> on_read);
  ~ReadWatcher();
  ReadWatcher(const ReadWatcher&) = delete;
  ReadWatcher& operator=(const ReadWatcher&) = delete;

  static void announce(const Variable& variable);

 private:
  std::function<void(const Variable&)> on_read_;
  const ReadWatcher* outer_;
};

inline Variable as_variable(const std::shared_ptr<Resource>& resource) {
  return Variable(std::static_pointer_cast<VariableResource>(resource));
}

/// Those whose names start with `scope`, in the order of their creation.
Variables variables_in(const VariableTable& table, std::string_view scope = "");
Variables only_trainable(Variables variables);

// Models touch variables only through these ops and those of ops/apply.h and ops/keyed/ops.h, so a Strategy has
// few to rewrite.
extern const OpDef kReadVariable;
extern const OpDef kGatherRows;  ///< (ids).
extern const OpDef kAssign;      ///< (value).
extern const OpDef kAssignAdd;   ///< (delta).
extern const OpDef kScatter;     ///< (ids, rows), with the attribute "adds".

}  // namespace reckon
