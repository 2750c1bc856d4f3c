#include "estimator/model_graph.h"

#include <algorithm>

#include "graph/graph_state.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

Variable make_step(const Graph& graph) {
  const Graph::Scope building(graph);
  return global_step();
}

std::pair<Nest, Nest> split_batch(const Nest& batch) {
  if (batch.kind() != Nest::Kind::kTuple) return {batch, {}};
  if (batch.items().size() != 2) {
    fail("An input function must give features, or a tuple of features and labels, not a tuple of {}.",
         batch.items().size());
  }
  return {batch.at(0), batch.at(1)};
}

// The rows of the first tensor that has any; 1 if all are scalars.
Tensor count_examples(const Nest& nest) {
  if (nest.kind() == Nest::Kind::kRagged) return dimension(nest.ragged().row_splits, 0) - 1;
  if (nest.kind() == Nest::Kind::kTensor && nest.tensor().shape().rank() > 0) return dimension(nest, 0);
  return nest.items().empty() ? Tensor(int64_t{1}) : count_examples(nest.items()[0]);
}

void check_spec(EstimatorSpec& spec, Mode mode) {
  const auto require = [](bool is_there, std::string_view field, std::string_view verb) {
    if (!is_there) fail("The model function must set {} in the EstimatorSpec that it returns to {}.", field, verb);
  };
  if (mode == Mode::kPredict) return require(!spec.predictions.flatten().empty(), "predictions", "predict");
  require(spec.loss.defined(), "loss", mode == Mode::kTrain ? "train" : "evaluate");
  require(mode != Mode::kTrain || spec.train_op.defined(), "train_op", "train");
  const int64_t count = spec.loss.shape().num_elements();
  if (!is_floating(spec.loss.dtype()) || (spec.loss.shape().has_rank() && count != 1)) {
    fail("The loss must be one float, not {} {}. Reduce it, with reduce_mean for instance.", spec.loss.dtype(),
         spec.loss.shape());
  }
  spec.loss = reshape(spec.loss, {});
}

}  // namespace

ModelGraph::ModelGraph(const InputFn& input_fn, const ModelFn& model_fn, Mode mode, const HParams& params,
                       const Strategy& strategy)
    : step(make_step(graph)) {
  const Graph::Scope building(graph);
  const Nest batch = input_fn().batch;
  features = split_batch(batch).first;
  batch_size = count_examples(batch);
  spec = strategy.replicate(batch, [&](const Nest& share) {
    const auto [own_features, labels] = split_batch(share);
    return model_fn(own_features, mode == Mode::kPredict ? Nest() : labels, mode, params);
  });
  check_spec(spec, mode);
}

Variables ModelGraph::variables() const {
  const Graph::Scope scope(graph);
  return all_variables();
}

std::vector<ReadAhead*> ModelGraph::inputs(const Session& session) const {
  std::vector<ReadAhead*> streams;
  for (const auto& resource : graph.state().resources_of_type<DatasetResource>()) {
    streams.push_back(&session.runner().store().get<ReadAhead>(resource));
  }
  return streams;
}

void ModelGraph::start(Session& session, const std::string& checkpoint, NamedValues& loaded) const {
  if (!checkpoint.empty()) {
    Variables stored = variables();
    std::erase_if(stored, [](const Variable& v) {
      return v.role() == VariableRole::kSetting || v.role() == VariableRole::kLocal;
    });
    load_values(checkpoint, stored, loaded);
    for (const Variable& variable : stored) session.runner().value(variable) = loaded.at(variable.name());
  }
  session.initialize_variables();
}

}  // namespace reckon
