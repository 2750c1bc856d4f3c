#include "estimator/training_hooks.h"

#include <algorithm>

#include "base/files.h"
#include "estimator/config.h"
#include "estimator/stopping_hook.h"
#include "estimator/summary_hooks.h"
#include "nn/summary_tags.h"

namespace reckon {
namespace {

// Goes before all other hooks, so that their `end` finds the final checkpoint, and cannot lose it by throwing.
// Until then it looks for a save that has failed in the background, so that little training is done in vain.
class LastSave : public Hook {
 public:
  explicit LastSave(CheckpointHook& saver) : saver_(saver) {}

  [[nodiscard]] Due next_due(const RunContext&) const override {
    return {.time = Clock::now() + std::chrono::seconds(1)};
  }
  void after_run(RunContext&, const Nest&) override { saver_.check_background(); }
  void end(RunContext& context) override { saver_.save_last_step(context); }

 private:
  CheckpointHook& saver_;
};

SaveSettings rotation_of(const std::optional<Saver>& saver, const RunConfig& config) {
  if (!saver) return {.keep = config.keep_checkpoint_max, .keep_every_n_hours = config.keep_checkpoint_every_n_hours};
  return {.keep = saver->options().max_to_keep, .keep_every_n_hours = saver->options().keep_checkpoint_every_n_hours};
}

// A Saver that was made before the optimizer lacks its slots, which nothing else would show.
void tell_what_is_left_out(const Graph& graph, const std::optional<Saver>& saver) {
  std::map<std::string, Variable> left_out = variables_to_save(graph, std::nullopt);
  for (const auto& [name, variable] : variables_to_save(graph, saver)) left_out.erase(variable.name());
  if (left_out.empty()) return;
  notice("The Saver leaves out {}, so no later call gets their trained values.", list_names(keys_of(left_out), 5));
}

}  // namespace

TrainingHooks::TrainingHooks(const ModelGraph& model, const TrainOptions& options)
    : listeners_(options.saving_listeners) {
  take(join_hooks(options.hooks, model.spec.training_hooks));
}

// A CheckpointSaverHook only describes its saving. Each call makes its own, and only the chief does.
void TrainingHooks::take(const Hooks& hooks) {
  for (const Shared<Hook>& hook : hooks) {
    if (const auto* saver = dynamic_cast<const CheckpointHook*>(hook.get())) {
      savers_.push_back(saver->settings());
    } else {
      hooks_.push_back(hook);
    }
  }
}

void TrainingHooks::add_summary_hooks(const ModelGraph& model, const RunConfig& config, bool was_cut_short) {
  const Graph::Scope building(model.graph);
  if (!has_summary("loss")) summary::scalar("loss", model.spec.loss);
  if (config.save_summary_steps > 0) {
    const SummarySaverOptions options{.save_steps = config.save_summary_steps,
                                      .summary_op = model.spec.scaffold.summary_op};
    hooks_.push_back(was_cut_short ? resumed_summary_hook(options) : SummarySaverHook(options));
  }
  if (config.log_step_count_steps > 0 && std::ranges::none_of(hooks_, counts_steps)) {
    hooks_.push_back(StepCounterHook({.every_n_steps = config.log_step_count_steps}));
  }
}

void TrainingHooks::leave_stopping_to_chief() {
  std::erase_if(hooks_, [](const Shared<Hook>& hook) { return as_stopping_hook(hook) != nullptr; });
}

void TrainingHooks::add_chiefs(const ModelGraph& model, const RunConfig& config, const std::string& restored,
                               bool was_cut_short, const RoundSaves& round_saves, Peers& peers) {
  take(join_hooks({}, model.spec.training_chief_hooks));
  add_summary_hooks(model, config, was_cut_short);

  const auto is_own = [&](const CheckpointHook::Settings& saver) {
    return absolute_path(saver.folder) == absolute_path(config.model_dir);
  };
  const auto own_count = std::ranges::count_if(savers_, is_own);
  if (own_count > 1) fail("{} CheckpointSaverHooks save to {}. Keep one.", own_count, config.model_dir);
  if (own_count == 0) savers_.push_back({config.model_dir, checkpoint_period(config)});
  for (CheckpointHook::Settings saver : savers_) {
    if (!saver.saver) saver.saver = model.spec.scaffold.saver;
    saver.rotation = rotation_of(saver.saver, config);
    saver.peers = &peers;
    if (is_own(saver)) {
      saver.listeners.insert(saver.listeners.end(), listeners_.begin(), listeners_.end());
      saver.round_saves = round_saves;
      saver.restored = restored;
      tell_what_is_left_out(model.graph, saver.saver);
    }
    const auto hook = std::make_shared<CheckpointHook>(saver);
    if (is_own(saver)) saver_ = hook.get();
    hooks_.emplace_back(hook);
    hooks_.emplace(hooks_.begin(), LastSave(*hook));
  }
  // Evaluations happen at checkpoints, and early stopping should see the one of its own step.
  std::ranges::stable_partition(hooks_, [](const Shared<Hook>& hook) { return as_stopping_hook(hook) == nullptr; });
}

}  // namespace reckon
