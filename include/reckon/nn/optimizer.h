#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "reckon/autodiff/gradients.h"
#include "reckon/nn/learning_rate.h"

namespace reckon {

/// The variables to train. Unset: all trainable ones that the loss depends on.
struct VariablesToTrain : std::optional<Variables> {
  using optional::optional;
  VariablesToTrain(std::optional<Variables> variables) : optional(std::move(variables)) {}
  VariablesToTrain(std::initializer_list<Variable> variables) : optional(Variables(variables)) {}
  VariablesToTrain() = default;
};

/// An update rule, for float variables. Its subclasses only construct one, so it can be passed by value.
///
/// It keeps its slots in each graph that it is used in. Eagerly it keeps them itself, and copies share them. The steps
/// that a schedule and Adam count are those of `global_step`, or without one those of this optimizer.
///
/// In an Estimator whose checkpoint has the slots of the same rule under other names, such as those of TF 1, it goes on
/// with them and keeps those names.
class Optimizer {
 public:
  /// Computes the loss. This is the form that works eagerly too.
  using LossFn = std::function<Tensor()>;

  /// An op that makes one step down the gradient of `loss`, and then adds 1 to `global_step`.
  [[nodiscard]] Tensor minimize(const Tensor& loss, const std::optional<Variable>& global_step = std::nullopt,
                                const VariablesToTrain& var_list = {}) const;
  Tensor minimize(const LossFn& loss, const std::optional<Variable>& global_step = std::nullopt,
                  const VariablesToTrain& var_list = {}) const;

  /// The two halves of `minimize`, for changing the gradients on the way.
  [[nodiscard]] static Gradients compute_gradients(const Tensor& loss, const VariablesToTrain& var_list = {});
  [[nodiscard]] static Gradients compute_gradients(const LossFn& loss, const VariablesToTrain& var_list = {});
  Tensor apply_gradients(const Gradients& gradients, const std::optional<Variable>& global_step = std::nullopt) const;

  /// These two make what does not exist yet, so that a Saver can restore it before the first step.
  /// Throws NotFound for a slot that the rule does not have.
  [[nodiscard]] Variable get_slot(const Variable& variable, std::string_view name) const;
  /// What the optimizer counts its own steps in, and the slots of `var_list`.
  [[nodiscard]] Variables variables(const Variables& var_list) const;

 protected:
  struct Recipe;
  explicit Optimizer(Recipe recipe);

 private:
  friend struct OptimizerInternals;
  class Workshop;
  std::shared_ptr<const Recipe> recipe_;
};

/// One variable's step, as a user's rule sees it.
struct VariableUpdate {
  Variable variable;
  Gradient gradient;                      ///< It may be sparse; `dense()` always works.
  std::map<std::string, Variable> slots;  ///< Each of the variable's shape and dtype.
  Tensor learning_rate;                   ///< In the variable's dtype.
  Tensor step;                            ///< The int64 count of steps before this one.
};

struct CustomOptimizerOptions {
  std::string name;  ///< Its slots are "training/NAME/VARIABLE/SLOT".
  LearningRate learning_rate = 0.001;
  std::map<std::string, double> slots;  ///< With their initial values.
  /// Returns the assignments that make the step. Compute the new values first: eagerly, a read after an assignment
  /// sees it, and in a graph it does not.
  std::function<Tensors(const VariableUpdate&)> update;
};

/// An optimizer from the user's own rule, which ready-made models take like any other.
class CustomOptimizer : public Optimizer {
 public:
  explicit CustomOptimizer(const CustomOptimizerOptions& options);
};

}  // namespace reckon
