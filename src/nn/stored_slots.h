// Finding an optimizer's variables in a checkpoint. TF puts whatever scopes are open into their names, and numbers
// those that clash, so the names are searched for and not predicted. What the model has already taken is passed over.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/variable_table.h"
#include "reckon/checkpoint/checkpoint.h"
#include "reckon/ops/variable.h"

namespace reckon {

class StoredSlots {
 public:
  /// `checkpoint` may be null, and then nothing is found.
  StoredSlots(const CheckpointReader* checkpoint, const VariableTable& table)
      : checkpoint_(checkpoint), table_(table) {}

  /// The SCOPE of "SCOPE/VARIABLE/SLOT" for any of `variables`, if it ends in the optimizer's name. Without a `slot`,
  /// one that has only the optimizer's settings. `preferred` comes first.
  [[nodiscard]] std::optional<std::string> keras_scope(const std::string& optimizer, const Variables& variables,
                                                       const std::string& slot, const std::string& preferred) const;

  /// "[SCOPE/]VARIABLE/[PART/]OPTIMIZER[_N]", in the order in which TF made them.
  [[nodiscard]] std::vector<std::string> v1_slots(const std::string& optimizer, const Variable& variable) const;

  /// "[SCOPE/]NAME[_N]". If there is none, or it is one of them, `preferred`.
  [[nodiscard]] std::string v1_scalar(const std::string& name, const std::string& preferred) const;

  [[nodiscard]] bool has(const std::string& name) const { return checkpoint_ && checkpoint_->has_tensor(name); }
  /// The global step, or 0.
  [[nodiscard]] int64_t steps_done() const;

 private:
  const CheckpointReader* checkpoint_;
  const VariableTable& table_;
};

}  // namespace reckon
