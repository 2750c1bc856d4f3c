#include <algorithm>
#include <set>

#include "base/files.h"
#include "checkpoint/folder.h"
#include "checkpoint/training_state.h"
#include "estimator/divergence.h"
#include "estimator/estimator_state.h"
#include "estimator/profiler/profiling.h"
#include "estimator/step_loop.h"
#include "estimator/take_part.h"
#include "estimator/training_hooks.h"
#include "graph/traversal.h"
#include "ops/variable_resource.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

// Looks for the mistakes that would train without an error, and to no purpose.
void check_train_op(const ModelGraph& model) {
  std::set<std::shared_ptr<Resource>> written;
  const Resource* outsider = nullptr;
  for (const NodePtr& node : ancestors({model.spec.train_op})) {
    for (const auto& resource : node->resources) {
      const auto* variable = dynamic_cast<const VariableResource*>(resource.get());
      if (variable && variable->eager_state() &&
          (variable->role() == VariableRole::kTrainable || node->op->effect == Effect::kWrites)) {
        outsider = variable;
      }
    }
    if (node->op->effect != Effect::kWrites) continue;
    written.insert(node->resources.begin(), node->resources.end());
  }
  if (!written.contains(model.step.resource())) {
    fail("The train_op never changes the global step, so no limit would be reached. Pass global_step() to minimize().");
  }
  if (outsider != nullptr) {
    warn(
        "Training uses the eager variable {}, which no checkpoint will hold, and which minimize() leaves alone unless "
        "it is listed. Make it, or first call its layer, inside the model function.",
        quote(outsider->name()));
  }
  for (const Tensor& update : get_collection(kUpdateOps)) {
    // Of several towers, one may update for all.
    if (update.node()->op->effect != Effect::kWrites || written.contains(update.node()->resources[0])) continue;
    return warn(
        "The train_op leaves out {}, so that moving average will not move. Group it with the collection of update ops.",
        quote(update.node()->resources[0]->name()));
  }
}

Step make_step(const ModelGraph& model) {
  const Graph::Scope building(model.graph);
  check_train_op(model);
  const ControlDependencies after({model.spec.train_op});
  return {model.spec.loss, model.batch_size, model.step.read(), {model.spec.train_op}};
}

Resume how_to_resume(const EstimatorState& state, const TrainOptions& options) {
  if (!options.continue_input) return Resume::kIfSame;
  return state.counts_epochs_across_inputs ? Resume::kKeepingEpochs : Resume::kIfSameButEpochs;
}

// A checkpoint without a state may be TensorFlow's or a Saver's, so it is used all the same.
std::optional<TrainingState> state_to_resume(const std::string& model_dir, const std::string& checkpoint) {
  const auto has_state = [](const std::string& prefix) { return path_exists(training_state_path(prefix)); };
  if (!has_state(checkpoint) && std::ranges::any_of(list_checkpoints(model_dir), has_state)) {
    warn("{} is missing, though earlier checkpoints have such a file. So the input and its epochs start anew.",
         training_state_path(checkpoint));
  }
  return read_training_state(checkpoint);
}

}  // namespace

TrainResult train_model(EstimatorState& state, const InputFn& input_fn, const TrainOptions& options,
                        const Strategy& strategy, const RoundSaves& round_saves) {
  if (!strategy.trains()) return {};
  const RunConfig& config = state.options().config;
  const TrainingTurn turn;
  // A worker has its values and its place in the input from the servers, and the chief may be rotating checkpoints.
  const bool is_worker = strategy.membership() != nullptr && !strategy.is_chief();
  const auto saved_step = [&] {
    int64_t saved = 0;
    const auto read = [&](const std::string& prefix) { saved = load_variable(prefix, "global_step").item<int64_t>(); };
    if (options.max_steps && latest_checkpoint(config.model_dir)) read_checkpoint(config.model_dir, read);
    return std::to_string(saved);
  };
  const int64_t reached = std::stoll(strategy.as_chief_sees(saved_step));
  if (options.max_steps && reached >= *options.max_steps) return {.global_step = reached};

  const std::string checkpoint = latest_checkpoint(config.model_dir).value_or("");
  const std::optional<TrainingState> saved =
      checkpoint.empty() || is_worker ? std::nullopt : state_to_resume(config.model_dir, checkpoint);
  const ModelGraph model(input_fn, state.model_fn, Mode::kTrain, state.options_for(Mode::kTrain, input_fn), strategy,
                         checkpoint.empty() && !is_worker);
  Step step = make_step(model);
  const std::unique_ptr<Peers> peers = strategy.meet_peers();
  TrainingHooks hooks(model, options);
  if (strategy.is_chief()) {
    hooks.add_chiefs(model, config, checkpoint, saved && !saved->finished, round_saves, *peers);
  } else {
    hooks.leave_stopping_to_chief();
  }
  model.begin(hooks.all());
  const timing::Scope recording(start_profilers(hooks.all(), config, strategy.is_chief()), timing::Scope::kRunsSteps);

  state.forget_weights();
  RunContext context =
      peers->start({model, step, config, checkpoint, saved, how_to_resume(state, options), hooks.saver()});
  if (options.steps) step.limit = context.global_step + std::min(*options.steps, step.limit - context.global_step);
  if (options.max_steps) step.limit = *options.max_steps;
  const std::vector<ReadAhead*> inputs = inputs_of(context.session);

  turn.begin_steps();
  try {
    StepLoop(step, context, hooks.all(), peers.get()).run();
  } catch (const Divergence& divergence) {
    divergence.explain(inputs, config.num_worker_replicas() > 1);
  } catch (...) {
    // A step reads its input before it changes anything, so the steps before a bad row are whole.
    const bool is_whole = std::ranges::any_of(inputs, &ReadAhead::has_failed) || peers->lost_peer_between_steps();
    if (hooks.saver() && context.steps > 0 && is_whole) {
      hooks.saver()->write(context, /*finished=*/false);
    }
    throw;
  }
  // To a job the last epoch is a limit like max_steps, and the command says that it was reached.
  if (strategy.is_chief() && context.steps == 0 && !context.stop_requested && context.global_step < step.limit &&
      !state.counts_epochs_across_inputs) {
    notice(
        "Nothing was trained: the input had already ended, at step {}. Repeat it more often, or call train() without "
        "continue_input, which starts it anew.",
        context.global_step);
  }
  log_message(Severity::kInfo, fmt::format("Trained {} steps in {:.3g} s, to step {}", context.steps, context.seconds,
                                           context.global_step));
  return {context.global_step, context.steps, context.examples, context.seconds, context.stop_requested};
}

TrainResult Estimator::train(const InputFn& input_fn, const TrainOptions& options) const {
  if (options.steps && options.max_steps) fail("Both steps and max_steps are set. Keep one.");
  expect_at_least_one("steps", options.steps);
  expect_at_least_one("max_steps", options.max_steps);
  TrainResult result;
  take_part(config(), {.max_steps = options.max_steps},
            [&](const Strategy& strategy) { result = train_model(*state_, input_fn, options, strategy, {}); });
  return result;
}

}  // namespace reckon
