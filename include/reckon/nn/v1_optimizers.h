// The optimizers of tf.compat.v1.train, with their keywords, update rules and checkpoint names. Use them to start a
// folder that a TF 1 program can go on training, or to go on exactly as such a program would. Constructors throw
// InvalidArgument for a value out of range. `name` is that of the slots: "VARIABLE/NAME", then "VARIABLE/NAME_1".
#pragma once

#include <string>

#include "reckon/nn/optimizer.h"

namespace reckon::v1 {

struct GradientDescentOptions {
  LearningRate learning_rate = 0.01;
};
struct GradientDescentOptimizer : Optimizer {
  explicit GradientDescentOptimizer(const GradientDescentOptions& options = {});
};

struct MomentumOptions {
  LearningRate learning_rate = 0.01;
  double momentum = 0.9;
  std::string name = "Momentum";
  bool use_nesterov = false;
};
/// Unlike SGD's, its slot sums the bare gradients, so a new rate applies to the earlier ones too.
struct MomentumOptimizer : Optimizer {
  explicit MomentumOptimizer(const MomentumOptions& options = {});
};

struct AdagradOptions {
  LearningRate learning_rate = 0.001;
  double initial_accumulator_value = 0.1;  ///< Positive, since there is no epsilon.
  std::string name = "Adagrad";
};
struct AdagradOptimizer : Optimizer {
  explicit AdagradOptimizer(const AdagradOptions& options = {});
};

struct FtrlOptions {
  LearningRate learning_rate = 0.001;
  double learning_rate_power = -0.5;
  double initial_accumulator_value = 0.1;
  double l1_regularization_strength = 0;
  double l2_regularization_strength = 0;
  std::string name = "Ftrl";
  double l2_shrinkage_regularization_strength = 0;
  double beta = 0;
};
struct FtrlOptimizer : Optimizer {
  explicit FtrlOptimizer(const FtrlOptions& options = {});
};

struct RMSPropOptions {
  LearningRate learning_rate = 0.001;
  double decay = 0.9;
  double momentum = 0;
  double epsilon = 1e-10;
  std::string name = "RMSProp";
};
/// Unlike RMSprop's, its average starts at 1, epsilon is under the root, and a sparse step touches only its rows.
struct RMSPropOptimizer : Optimizer {
  explicit RMSPropOptimizer(const RMSPropOptions& options = {});
};

struct AdamOptions {
  LearningRate learning_rate = 0.001;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  std::string name = "Adam";
};
/// It counts its own steps, in "beta1_power" and "beta2_power", whatever the global step is.
struct AdamOptimizer : Optimizer {
  explicit AdamOptimizer(const AdamOptions& options = {});
};

}  // namespace reckon::v1
