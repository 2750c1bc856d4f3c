#pragma once

#include "checkpoint/restore.h"
#include "data/read_ahead.h"
#include "estimator/strategy.h"
#include "reckon/estimator/estimator.h"
#include "runtime/runner.h"

namespace reckon {

/// The graph of one call of train, evaluate or predict: the input, with the model on top.
struct ModelGraph {
  /// Calls the two functions, and checks that the spec has what the mode needs. Only a new model is warm-started.
  /// Another is built for `checkpoint_path`, or if that is empty for its folder's newest checkpoint.
  ModelGraph(const InputFn& input_fn, const ModelFn& model_fn, Mode mode, const EstimatorOptions& options,
             const Strategy& strategy = {}, bool is_new_model = false, const std::string& checkpoint_path = "");

  /// Lets the hooks add their ops to the graph.
  void begin(const Hooks& hooks) const;

  /// Gives the variables their values: the stored ones from the checkpoint, unless that is empty, and the rest their
  /// initial ones. `loaded` has what was already read from that checkpoint, and gets what is read now.
  void load(Session& session, const std::string& checkpoint, NamedValues& loaded) const;
  /// Then the scaffold has its turn.
  void run_scaffold(Session& session) const;

  /// For a session that is ready for its first step.
  [[nodiscard]] RunContext context(const Session& session, Mode mode, std::string output_dir) const;

  bool is_new = false;
  std::string built_for;
  Graph graph;
  Variable step;
  Nest features;
  Tensor batch_size;
  EstimatorSpec spec;
};

/// What a checkpoint of the graph holds, by the names that it has there.
std::map<std::string, Variable> variables_to_save(const Graph& graph, const std::optional<Saver>& saver);

std::vector<ReadAhead*> inputs_of(const Session& session);

/// `first`, then `second`. Throws InvalidArgument for a null pointer.
Hooks join_hooks(Hooks first, const Hooks& second);

}  // namespace reckon
