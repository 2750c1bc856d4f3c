#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "checkpoint/folder.h"
#include "checkpoint/training_state.h"
#include "estimator/checkpoint_hook.h"
#include "estimator/estimator_state.h"
#include "estimator/step_loop.h"
#include "estimator/summary_hooks.h"
#include "graph/traversal.h"
#include "ops/variable_resource.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

// Training alone, silently, would have each task of a cluster overwrite the others' checkpoints.
const Strategy& choose_strategy(const RunConfig& config) {
  if (config.train_distribute) return *config.train_distribute;
  const char* variable = std::getenv("TF_CONFIG");
  const std::string_view tf_config = variable ? variable : "";
  if (tf_config.find("\"cluster\"") != std::string_view::npos ||
      tf_config.find("\"sparseCluster\"") != std::string_view::npos) {
    fail<Unimplemented>("TF_CONFIG describes a cluster, and this version trains in one process only. Unset TF_CONFIG.");
  }
  static const Strategy local;
  return local;
}

StepLoop make_loop(const ModelGraph& model) {
  const auto counts = [&](const NodePtr& node) {
    return node->op->effect == Effect::kWrites && node->resources[0] == model.step.resource();
  };
  if (std::ranges::none_of(ancestors({model.spec.train_op}), counts)) {
    fail("The train_op never changes the global step, so no limit would be reached. Pass global_step() to minimize().");
  }
  const Graph::Scope building(model.graph);
  const ControlDependencies after({model.spec.train_op});
  return {model.spec.train_op, model.spec.loss, model.batch_size, model.step.read(), /*is_training=*/true};
}

// Puts the inputs where this call starts, and reads one batch, so that bad input is found before anything is written.
void start_inputs(const std::vector<ReadAhead*>& inputs, const std::optional<TrainingState>& saved,
                  const TrainOptions& options, RunContext& context) {
  const bool goes_on = saved && (options.continue_input || !saved->finished) && saved->inputs.size() == inputs.size();
  for (size_t i = 0; i < inputs.size(); ++i) {
    // A call that starts anew at a later step gets another order.
    inputs[i]->reseed(RandomStream(context.session.runner().store().seed()).fork(i).bits(context.global_step));
    const bool resumed = goes_on && inputs[i]->resume(saved->inputs[i], options.continue_input ? Resume::kKeepingEpochs
                                                                                               : Resume::kIfSame);
    if (goes_on && !resumed) notice("The input has changed since the checkpoint, so it starts from its beginning.");

    const auto start = std::chrono::steady_clock::now();
    if (!inputs[i]->has_next() && !resumed) refuse_empty_input("train on");
    context.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
}

}  // namespace

TrainResult Estimator::train(const InputFn& input_fn, const TrainOptions& options) const {
  if (options.steps && options.max_steps) fail("Both steps and max_steps are set. Keep one.");
  expect_at_least_one("steps", options.steps);
  expect_at_least_one("max_steps", options.max_steps);
  const Strategy& strategy = choose_strategy(config());
  std::optional<FolderLock> lock;
  if (strategy.is_chief() && path_exists(model_dir())) claim_folder(model_dir(), lock);
  const std::string checkpoint = latest_checkpoint().value_or("");
  const int64_t first_step = checkpoint.empty() ? 0 : load_variable(checkpoint, "global_step").item<int64_t>();
  if (options.max_steps && first_step >= *options.max_steps) return {.global_step = first_step};

  const ModelGraph model(input_fn, state_->model_fn, Mode::kTrain, state_->options.params, strategy);
  StepLoop loop = make_loop(model);
  if (options.steps) loop.max_steps = first_step + std::min(*options.steps, loop.max_steps - first_step);
  if (options.max_steps) loop.max_steps = *options.max_steps;

  Hooks hooks = options.hooks;
  std::shared_ptr<CheckpointHook> saver;
  if (strategy.is_chief()) {
    for (auto& hook : summary_hooks(model_dir(), config())) hooks.push_back(std::move(hook));
    hooks.push_back(saver = std::make_shared<CheckpointHook>(model, model_dir(), config(), checkpoint));
  }
  begin_hooks(model, hooks);

  const std::optional<TrainingState> saved = checkpoint.empty() ? std::nullopt : read_training_state(checkpoint);
  const std::optional<uint64_t> seed = config().tf_random_seed || !saved ? config().tf_random_seed : saved->seed;
  RunContext context{.session = Session(model.graph, {seed, config().passes}), .global_step = first_step};
  context.session.runner().set_first_pass([&](Program& program) { strategy.rewrite(program); });
  state_->forget_weights();
  {
    NamedValues loaded;  // Gone before the first write, which would otherwise have to copy each variable.
    model.start(context.session, checkpoint, loaded);
  }
  const std::vector<ReadAhead*> inputs = model.inputs(context.session);
  start_inputs(inputs, saved, options, context);
  if (strategy.is_chief() && !lock) claim_folder(model_dir(), lock);

  try {
    loop.run(context, hooks);
  } catch (const Error&) {
    // A step reads its input before it changes anything, so the steps before a bad row are whole.
    if (saver && context.steps > 0 && std::ranges::any_of(inputs, &ReadAhead::has_failed)) {
      saver->save(context, /*finished=*/false);
    }
    throw;
  }
  return {context.global_step, context.steps, context.examples, context.seconds};
}

}  // namespace reckon
