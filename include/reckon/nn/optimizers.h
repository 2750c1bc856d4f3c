// The optimizers, with the update rules, defaults and checkpoint names of TF 2.15's legacy Keras ones. With a sparse
// gradient they touch only its rows, except where stated. Constructors throw InvalidArgument for a value out of range.
#pragma once

#include "reckon/nn/optimizer.h"

namespace reckon {

struct SGDOptions {
  LearningRate learning_rate = 0.01;
  double momentum = 0;
  bool nesterov = false;
};
class SGD : public Optimizer {
 public:
  explicit SGD(const SGDOptions& options = {});
};

struct MomentumOptions {
  LearningRate learning_rate = 0.01;
  double momentum = 0.9;
  bool use_nesterov = false;
};
/// SGD with momentum, under the name and keywords of TF 1.
class Momentum : public SGD {
 public:
  explicit Momentum(const MomentumOptions& options = {});
};

struct AdagradOptions {
  LearningRate learning_rate = 0.001;
  double initial_accumulator_value = 0.1;
  double epsilon = 1e-7;
};
class Adagrad : public Optimizer {
 public:
  explicit Adagrad(const AdagradOptions& options = {});
};

struct FtrlOptions {
  LearningRate learning_rate = 0.001;
  double learning_rate_power = -0.5;
  double initial_accumulator_value = 0.1;
  double l1_regularization_strength = 0;
  double l2_regularization_strength = 0;
  double l2_shrinkage_regularization_strength = 0;
  double beta = 0;
};
/// It rebuilds each weight from its slots, so the first update of a weight wipes its initial value.
class Ftrl : public Optimizer {
 public:
  explicit Ftrl(const FtrlOptions& options = {});
};

struct RMSpropOptions {
  LearningRate learning_rate = 0.001;
  double rho = 0.9;
  double momentum = 0;
  double epsilon = 1e-7;
};
/// Without momentum, a sparse step decays the average of every row, so it takes time in proportion to the table.
class RMSprop : public Optimizer {
 public:
  explicit RMSprop(const RMSpropOptions& options = {});
};

struct AdamOptions {
  LearningRate learning_rate = 0.001;
  double beta_1 = 0.9;
  double beta_2 = 0.999;
  double epsilon = 1e-7;
};
/// A sparse step moves every row, so it takes time in proportion to the table.
class Adam : public Optimizer {
 public:
  explicit Adam(const AdamOptions& options = {});

 protected:
  Adam(const AdamOptions& options, bool lazy);
};

/// Adam that leaves alone the rows that a batch does not use. Its checkpoints are Adam's.
class LazyAdam : public Adam {
 public:
  explicit LazyAdam(const AdamOptions& options = {}) : Adam(options, /*lazy=*/true) {}
};

}  // namespace reckon
