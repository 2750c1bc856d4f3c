#include "estimator/checkpoint_hook.h"

#include <algorithm>
#include <bit>

#include "checkpoint/folder.h"
#include "estimator/step_loop.h"

namespace reckon {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kDefaultSeconds = 600;
constexpr double kLongestSeconds = 1e9;

// Without a branch in the loop, so that it runs at the speed of memory.
bool is_finite(const Value& value) {
  if (value.dtype() != DType::kFloat32) return true;
  constexpr uint32_t kExponent = 0x7F800000;
  uint32_t found = 0;
  for (const float x : value.data<float>()) found |= (std::bit_cast<uint32_t>(x) & kExponent) == kExponent ? 1 : 0;
  return found == 0;
}

}  // namespace

void CheckpointHook::after_create_session(RunContext& context) {
  if (prefix_.empty()) return save(context, /*finished=*/false);
  saved_step_ = context.global_step;
}

Due CheckpointHook::next_due(const RunContext& context) const {
  if (const auto steps = config_.save_checkpoints_steps) {
    return {.step =
                context.steps + std::min(*steps, Due().step - context.steps) - (context.global_step - *saved_step_)};
  }
  const std::chrono::duration<double> period(
      std::min(config_.save_checkpoints_secs.value_or(kDefaultSeconds), kLongestSeconds));
  return {.time = saved_time_ + std::chrono::duration_cast<Clock::duration>(period)};
}

void CheckpointHook::after_run(RunContext& context, const Nest&) {
  const Clock::time_point start = Clock::now();
  save(context, /*finished=*/false);
  context.seconds -= std::chrono::duration<double>(Clock::now() - start).count();
}

void CheckpointHook::end(RunContext& context) { save(context, /*finished=*/!context.stop_requested); }

void CheckpointHook::save(const RunContext& context, bool finished) {
  Runner& runner = context.session.runner();
  TrainingState state{.seed = runner.store().seed(), .finished = finished};
  for (const ReadAhead* input : model_.inputs(context.session)) state.inputs.push_back(input->position());
  if (saved_step_ == context.global_step) return write_training_state(prefix_, state);

  NamedValues tensors;
  for (const Variable& variable : model_.variables()) {
    if (variable.role() == VariableRole::kLocal) continue;
    const Value& value = tensors[variable.name()] = runner.value(variable);
    // A scalar of state may be infinite on purpose, as a best loss so far is at first.
    if ((variable.role() == VariableRole::kTrainable || value.shape().rank() > 0) && !is_finite(value)) {
      refuse_divergence(variable.name() + " has become NaN or infinite", context.global_step);
    }
  }
  prefix_ = checkpoint_prefix(folder_, context.global_step);
  save_checkpoint(prefix_, tensors, {.state = state, .keep = config_.keep_checkpoint_max});
  saved_step_ = context.global_step;
  saved_time_ = Clock::now();
  log_message(Severity::kInfo, "Saved " + prefix_);
}

}  // namespace reckon
