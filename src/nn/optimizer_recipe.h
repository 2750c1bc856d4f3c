#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/variable_table.h"
#include "kernels/update.h"
#include "reckon/nn/optimizer.h"

namespace reckon {

/// All that tells one optimizer from another.
struct Optimizer::Recipe {
  struct Named {
    std::string name;
    double value = 0;
  };

  /// The optimizer as one version of TF has it.
  struct Form {
    std::string name;
    kernels::Rule rule;
    std::vector<Named> slots;  ///< With their initial values, in the rule's order.
    /// A sparse gradient is made dense, because in TF the rule changes rows whose gradient is zero.
    bool touches_all_rows = false;
  };

  LearningRate learning_rate;
  Form keras;                   ///< Its slots are "training/NAME/VARIABLE/SLOT".
  std::vector<Named> settings;  ///< The scalars that Keras expects to find beside them.
  Form v1;                      ///< Its slots are "VARIABLE/NAME", "VARIABLE/NAME_1". A user's rule has no such form.
  bool prefers_v1 = false;      ///< A checkpoint that has only the other form overrules this.
  /// The user's, in place of the form's.
  std::function<Tensors(const VariableUpdate&)> own_rule;
  /// Makes the whole step, in place of all the above.
  std::function<Tensor(const Gradients&, const std::optional<Variable>&)> delegate;
  std::shared_ptr<VariableTable> eager_table = std::make_shared<VariableTable>(VariableTable::Owner::kObject);
};

/// What TF's ready-made models do to their optimizers' variables.
struct ReadyMadeSlots {
  std::string v1_part;                  ///< "t_0/" in "VARIABLE/t_0/Adagrad".
  std::optional<std::string> v1_scope;  ///< "dnn/head/" in "dnn/head/beta1_power". Unset: the name scope.
  Variables shared_tables;              ///< TF 2 never trains them, so its checkpoints lack their slots.
};

/// What the rest of the library may do with an Optimizer.
struct OptimizerInternals {
  using Recipe = Optimizer::Recipe;
  /// The same optimizer, but that it prefers its v1 form, under `name` if that is not empty.
  static Optimizer as_v1(const Optimizer& optimizer, const std::string& name = "");
  static Tensor apply_gradients(const Optimizer& optimizer, const Gradients& gradients,
                                const std::optional<Variable>& global_step, const ReadyMadeSlots& ready_made);
};

}  // namespace reckon
