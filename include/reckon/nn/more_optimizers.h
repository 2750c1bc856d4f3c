// Optimizers that are composed of ordinary ops, so that a step takes a few passes over each variable instead of one.
// They have TF 2.15's rules, defaults and slot names. With a sparse gradient they touch only its rows, except where
// stated. Constructors throw InvalidArgument for a value out of range.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "reckon/nn/optimizer.h"
#include "reckon/nn/optimizers.h"
#include "reckon/nn/v1_optimizers.h"

namespace reckon {

struct AdadeltaOptions {
  LearningRate learning_rate = 0.001;
  double rho = 0.95;
  double epsilon = 1e-7;
};
struct Adadelta : Optimizer {
  explicit Adadelta(const AdadeltaOptions& options = {});
};

/// Adam that divides by a fading maximum of the gradient's size.
struct Adamax : Optimizer {
  explicit Adamax(const AdamOptions& options = {});
};

/// Adam that divides by the largest average so far. A sparse step moves every row.
struct AMSGrad : Optimizer {
  explicit AMSGrad(const AdamOptions& options = {});
};

/// Adam with Nesterov's momentum. A sparse step decays the averages of every row.
struct Nadam : Optimizer {
  explicit Nadam(const AdamOptions& options = {});
};

/// RMSprop that divides by the gradient's spread. Without momentum, a sparse step decays the averages of every row.
struct CenteredRMSprop : Optimizer {
  explicit CenteredRMSprop(const RMSpropOptions& options = {});
};

/// Leaves the step to a function, which is called in each graph that the optimizer is used in. So a ready-made model
/// can take an optimizer that is made inside its graph, or one that changes the gradients first.
///   DelegatingOptimizer([](const Gradients& gradients, const std::optional<Variable>& step) {
///     return Adam().apply_gradients(clip_by_global_norm(gradients, 5), step);
///   })
struct DelegatingOptimizer : Optimizer {
  /// It must add 1 to the global step, if it is given one.
  using ApplyGradients = std::function<Tensor(const Gradients&, const std::optional<Variable>& global_step)>;
  explicit DelegatingOptimizer(ApplyGradients apply_gradients);
};

namespace v1 {

struct AdadeltaOptions {
  LearningRate learning_rate = 0.001;
  double rho = 0.95;
  double epsilon = 1e-8;
  std::string name = "Adadelta";
};
struct AdadeltaOptimizer : Optimizer {
  explicit AdadeltaOptimizer(const AdadeltaOptions& options = {});
};

/// AdamOptimizer that leaves alone the rows that a batch does not use, as that of tf.contrib.opt does.
struct LazyAdamOptimizer : Optimizer {
  explicit LazyAdamOptimizer(const AdamOptions& options = {});
};

struct CenteredRMSPropOptimizer : Optimizer {
  explicit CenteredRMSPropOptimizer(const RMSPropOptions& options = {});
};

struct ProximalGradientDescentOptions {
  LearningRate learning_rate = 0.01;
  double l1_regularization_strength = 0;
  double l2_regularization_strength = 0;
};
/// After each step it shrinks the weights, and l1 sets small ones to exactly 0.
struct ProximalGradientDescentOptimizer : Optimizer {
  explicit ProximalGradientDescentOptimizer(const ProximalGradientDescentOptions& options = {});
};

struct ProximalAdagradOptions {
  LearningRate learning_rate = 0.001;
  double initial_accumulator_value = 0.1;
  double l1_regularization_strength = 0;
  double l2_regularization_strength = 0;
  std::string name = "ProximalAdagrad";
};
struct ProximalAdagradOptimizer : Optimizer {
  explicit ProximalAdagradOptimizer(const ProximalAdagradOptions& options = {});
};

}  // namespace v1
}  // namespace reckon
