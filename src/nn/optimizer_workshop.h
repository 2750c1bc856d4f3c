#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "nn/optimizer_recipe.h"
#include "nn/stored_slots.h"
#include "reckon/nn/variable_scope.h"

namespace reckon {

/// Finds or makes an optimizer's variables, in the graph that is being built or else in its own table.
///
/// If the graph will be restored from a checkpoint that has them, they take the form and the names that they have
/// there. So later checkpoints have those too, and the program that wrote the folder can still go on in it.
class Optimizer::Workshop {
 public:
  /// The `variables` of the first workshop in a graph settle the form.
  Workshop(const std::shared_ptr<const Recipe>& recipe, const Variables& variables, ReadyMadeSlots ready_made = {});

  [[nodiscard]] bool is_v1() const { return made_->is_v1; }
  [[nodiscard]] const Recipe::Form& form() const { return is_v1() ? recipe_.v1 : recipe_.keras; }
  [[nodiscard]] const std::string& scope() const { return made_->scope; }

  /// In the order of the form's.
  const Variables& slots(const Variable& variable);
  /// For the weights of a keyed table, the counts of the keys that wait for a row.
  const Variable& waiting_counts(const Variable& weights);

  /// Whether it counts its own steps, if there is no global step or even though there is.
  [[nodiscard]] bool needs_counter(bool has_global_step) const;
  Variable counter();
  /// β₁ and β₂ to the power of the next step, which the v1 form of Adam keeps in place of a count. None for the others.
  const Variables& powers();

  /// The scalars that Keras expects to find in a checkpoint.
  void record_settings();

 private:
  struct Made {
    bool is_v1 = false;
    std::string scope;
    bool is_scope_adopted = false;
    std::map<std::shared_ptr<VariableResource>, Variables> slots;
    std::map<std::shared_ptr<VariableResource>, Variable> waiting_counts;
    std::map<std::string, Variable> scalars;
    Variables powers;
  };

  [[nodiscard]] Made choose_form(const Variables& variables) const;
  Variable scalar(const std::string& name, const GetVariableOptions& options);
  Variable make(const std::string& full_name, const Shape& shape, const GetVariableOptions& options);

  const Recipe& recipe_;
  ReadyMadeSlots ready_made_;
  VariableTable& table_;
  StoredSlots stored_;
  std::shared_ptr<Made> made_;
};

}  // namespace reckon
