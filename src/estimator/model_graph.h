#pragma once

#include "checkpoint/restore.h"
#include "data/read_ahead.h"
#include "estimator/strategy.h"
#include "reckon/estimator/estimator.h"
#include "runtime/runner.h"

namespace reckon {

/// The graph of one call of train, evaluate or predict: the input, with the model on top.
struct ModelGraph {
  /// Calls the two functions, and checks that the spec has what the mode needs.
  ModelGraph(const InputFn& input_fn, const ModelFn& model_fn, Mode mode, const HParams& params,
             const Strategy& strategy);

  /// Gives the variables their values: the stored ones from the checkpoint, unless that is empty, and the rest their
  /// initial ones. `loaded` has what was already read from that checkpoint, and gets what is read now.
  void start(Session& session, const std::string& checkpoint, NamedValues& loaded) const;

  [[nodiscard]] Variables variables() const;
  [[nodiscard]] std::vector<ReadAhead*> inputs(const Session& session) const;

  Graph graph;
  Variable step;
  Nest features;
  Tensor batch_size;
  EstimatorSpec spec;
};

}  // namespace reckon
