// The ready-made models without their heads, for use in a model function of your own.
//   const Network network = build_network(features, mode, head.logits_dimension(), DNNOptions{{64}, columns});
//   return head.create_estimator_spec(features, mode, network.logits, labels, {.train_op_fn = network.train_op_fn});
#pragma once

#include <cstdint>
#include <functional>

#include "reckon/models/models.h"

namespace reckon {

struct Network {
  Tensor logits;  ///< [batch, units].
  /// One step of the options' optimizers, which counts in the global step.
  std::function<Tensor(const Tensor& loss)> train_op_fn;
};

/// They throw InvalidArgument for a wrong option.
Network build_network(const Nest& features, Mode mode, int64_t units, const LinearOptions& options);
Network build_network(const Nest& features, Mode mode, int64_t units, const DNNOptions& options);
Network build_network(const Nest& features, Mode mode, int64_t units, const DNNLinearCombinedOptions& options);
Network build_network(const Nest& features, Mode mode, int64_t units, const BaselineOptions& options);

/// A DNN's logits alone. Its variables are in the current VariableScope, and not in "dnn" within that.
Tensor dnn_logits(const Nest& features, Mode mode, int64_t units, const DNNOptions& options);

/// The head that a ready-made model makes of these options: for two classes a binary one, with one logit.
AnyHead make_head(const ClassifierOptions& options);
AnyHead make_head(const RegressorOptions& options);

}  // namespace reckon
