#include "estimator/model_graph.h"

#include <algorithm>

#include "checkpoint/stored_tensor.h"
#include "graph/graph_state.h"
#include "ops/batch_share.h"
#include "ops/keyed/table.h"
#include "ops/variable_resource.h"
#include "reckon/base/threads.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"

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

// A tensor kept from an earlier call would otherwise fail much later, as an uninitialized variable.
void expect_own(const Tensors& tensors, std::string_view field) {
  for (const Tensor& tensor : tensors) {
    if (!tensor.defined() || tensor.has_value() || tensor.node()->graph_id == current_graph()->id) continue;
    fail("The EstimatorSpec's {} is from another graph. Each call builds a new one, so do not keep tensors.", field);
  }
}

void check_metrics(const Metrics& metrics) {
  for (const auto& [name, metric] : metrics) {
    if (name == "loss" || name == "global_step") {
      fail("The metrics \"loss\" and \"global_step\" are the Estimator's own. Give yours another name.");
    }
    if (!metric.value.defined() || !metric.update_op.defined() || metric.value.dtype() == DType::kVoid) {
      fail("The metric {} needs a value and an update_op. Wrap a plain tensor in metrics::mean.", quote(name));
    }
    expect_own({metric.value, metric.update_op}, "metric " + quote(name));
  }
}

void check_spec(EstimatorSpec& spec, Mode mode) {
  const auto require = [&](const Nest& value, std::string_view field) {
    if (value.flatten().empty()) {
      const char* verb = mode == Mode::kTrain ? "train" : mode == Mode::kEval ? "evaluate" : "predict";
      fail("The model function must set {} in the EstimatorSpec that it returns to {}.", field, verb);
    }
    expect_own(value.flatten(), field);
  };
  if (mode == Mode::kPredict) return require(spec.predictions, "predictions");
  require(spec.loss, "loss");
  if (mode == Mode::kTrain) require(spec.train_op, "train_op");
  if (mode == Mode::kEval) check_metrics(spec.eval_metric_ops);
  const int64_t count = spec.loss.shape().num_elements();
  if (!is_floating(spec.loss.dtype()) || (spec.loss.shape().has_rank() && count != 1)) {
    fail("The loss must be one float, not {} {}. Reduce it, with reduce_mean for instance.", spec.loss.dtype(),
         spec.loss.shape());
  }
  spec.loss = reshape(spec.loss, {});
}

// A table starts empty, and an optimizer that trains it has made its waiting counts.
void warn_of_tables_without_rows() {
  const Variables variables = global_variables();
  for (const Variable& variable : variables) {
    const keyed::Rows* rows = keyed::rows_of(variable);
    if (rows == nullptr || variable.name() != rows->table->name) continue;
    const std::string waiting = variable.name() + std::string(keyed::kWaitingEnding);
    const bool is_trained = std::ranges::find(variables, waiting, &Variable::name) != variables.end();
    if (is_trained || is_stored_tensor(variable.resource()->initial_value())) continue;
    warn(
        "The keyed table {} has no rows and no optimizer to give it any, so every id reads as zeros. Train it, or "
        "warm-start it: for one that is not trainable, vars_to_warm_start must be a list.",
        quote(variable.name()));
  }
}

}  // namespace

ModelGraph::ModelGraph(const InputFn& input_fn, const ModelFn& model_fn, Mode mode, const EstimatorOptions& options,
                       const Strategy& strategy, bool is_new_model, const std::string& checkpoint_path)
    : is_new(is_new_model),
      built_for(checkpoint_path.empty() ? options.model_dir : checkpoint_path),
      step(make_step(graph)) {
  if (!input_fn) fail("The input function is not set.");
  if (options.config.threads) set_num_threads(*options.config.threads);
  const Graph::Scope building(graph);
  const RestoringScope restoring(!is_new, built_for);
  const Nest batch = input_fn(mode, options.params, options.config).batch;
  features = split_batch(batch).first;
  batch_size = rows_of_batch(batch);
  spec = strategy.replicate(batch, [&](const Nest& share) {
    const auto [own_features, labels] = split_batch(share);
    return model_fn(own_features, mode == Mode::kPredict ? Nest() : labels, mode, options.params, options.config);
  });
  check_spec(spec, mode);
  if (const auto& settings = options.warm_start_from.settings) warm_start(*settings);
  if (mode == Mode::kTrain && is_new && !spec.scaffold.init_fn) warn_of_tables_without_rows();
}

void ModelGraph::begin(const Hooks& hooks) const {
  const Graph::Scope building(graph);
  const RestoringScope restoring(!is_new, built_for);
  for (const Shared<Hook>& hook : hooks) hook->begin();
}

void ModelGraph::load(Session& session, const std::string& checkpoint, NamedValues& loaded) const {
  if (!checkpoint.empty()) {
    if (spec.scaffold.saver) spec.scaffold.saver->restore(session, checkpoint);
    const Graph::Scope scope(graph);
    Variables stored = spec.scaffold.saver ? Variables{step} : global_variables();
    std::erase_if(stored, [](const Variable& variable) { return variable.role() == VariableRole::kSetting; });
    load_values(checkpoint, stored, loaded);
    for (const Variable& variable : stored) session.runner().value(variable) = loaded.at(variable.name());
  }
  session.initialize_variables();
}

void ModelGraph::run_scaffold(Session& session) const {
  const EagerScope eager;
  const Scaffold& scaffold = spec.scaffold;
  if (is_new && scaffold.init_op.defined()) session.run(scaffold.init_op, scaffold.init_feed_dict);
  if (is_new && scaffold.init_fn) scaffold.init_fn(session);
  if (scaffold.local_init_op.defined()) session.run(scaffold.local_init_op);
}

RunContext ModelGraph::context(const Session& session, Mode mode, std::string output_dir) const {
  const auto global_step = session.runner().value(step).number<int64_t>();
  return {.session = session, .global_step = global_step, .mode = mode, .output_dir = std::move(output_dir)};
}

std::map<std::string, Variable> variables_to_save(const Graph& graph, const std::optional<Saver>& saver) {
  const Graph::Scope scope(graph);
  std::map<std::string, Variable> variables = saver ? saver->var_list() : VarList(global_variables()).by_name();
  variables.emplace("global_step", global_step());
  return variables;
}

std::vector<ReadAhead*> inputs_of(const Session& session) {
  std::vector<ReadAhead*> streams;
  for (const auto& resource : session.graph().state().resources_of_type<DatasetResource>()) {
    streams.push_back(&session.runner().store().get<ReadAhead>(resource));
  }
  return streams;
}

Hooks join_hooks(Hooks first, const Hooks& second) {
  first.insert(first.end(), second.begin(), second.end());
  if (std::ranges::any_of(first, std::logical_not())) fail("One of the hooks is a null pointer.");
  return first;
}

}  // namespace reckon
