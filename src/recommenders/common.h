// What DeepFM and DCN do alike, for the options of either.
#pragma once

#include "base/messages.h"
#include "reckon/ops/control.h"
#include "reckon/recommenders/recommenders.h"

namespace reckon::recommenders {

template <class Options>
void check_hidden_layers(const Options& options) {
  for (const int64_t units : options.hidden_units) {
    if (units < 1) fail("A hidden layer has {} units; it needs at least 1.", units);
  }
  if (!(options.dropout >= 0 && options.dropout < 1)) {
    fail("dropout is {}; it is the share to drop, and must be in [0, 1).", options.dropout);
  }
}

/// They are not named as a DNN's, whose first kernel has its rows in another order.
template <class Options>
Tensor hidden_layers(Tensor net, Mode mode, const Options& options) {
  for (size_t i = 0; i < options.hidden_units.size(); ++i) {
    const std::string name = fmt::format("deep_{}", i);
    net = layers::dense(net, options.hidden_units[i], {.activation = options.activation_fn, .name = name});
    if (mode == Mode::kTrain) net = dropout(net, options.dropout);
    if (options.batch_norm) {
      net = layers::batch_normalization(net, {.training = mode == Mode::kTrain, .name = name + "/batchnorm"});
    }
  }
  return net;
}

inline Network trained_by(const Optimizer& optimizer, const Tensor& logits, const Tensors& updates) {
  return {logits, [=](const Tensor& loss) { return group({group(updates), optimizer.minimize(loss, global_step())}); }};
}

template <class Options>
ModelFn with_head(const AnyHead& head, const Options& options) {
  return [=](const Nest& features, const Nest& labels, Mode mode) {
    const Network network = build_network(features, mode, head->logits_dimension(), options);
    return head->create_estimator_spec(features, mode, network.logits, labels, {.train_op_fn = network.train_op_fn});
  };
}

}  // namespace reckon::recommenders
