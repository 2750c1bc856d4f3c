#include "estimator/checkpoint_hook.h"

#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "base/spans.h"
#include "estimator/divergence.h"
#include "estimator/model_graph.h"

namespace reckon {
namespace {

// Below this, the wait for the disk is too short to be worth losing the checkpoint to a kill just after it.
constexpr size_t kBytesForBackground = 16 << 20;

const timing::Activity kSaving(timing::Kind::kCheckpoint, "saving");

PatientListener* as_patient(const Shared<CheckpointSaverListener>& listener) {
  return dynamic_cast<PatientListener*>(listener.get());
}

Due next_multiple(int64_t every, const RunContext& context) {
  return Period{.steps = every - context.global_step % every}.after(context.steps, {});
}

bool is_last_step(const RunContext& context, Peers& peers) {
  return context.stop_requested || context.has_reached_limit || !peers.has_input_left(context);
}

CheckpointHook::Settings settings_of(std::string folder, CheckpointSaverOptions options) {
  const Period period = Period::of("save_steps", options.save_steps, "save_secs", options.save_secs);
  if (!period.is_set()) fail("A CheckpointSaverHook needs save_steps or save_secs.");
  if (folder.empty()) fail("A CheckpointSaverHook needs a checkpoint_dir.");
  if (options.checkpoint_basename.empty() || options.checkpoint_basename.find('/') != std::string::npos) {
    fail("checkpoint_basename is {}; it must be a file's name, without a folder.", quote(options.checkpoint_basename));
  }
  return {std::move(folder), period, std::move(options.checkpoint_basename), std::move(options.listeners),
          std::move(options.saver)};
}

}  // namespace

CheckpointSaverHook::CheckpointSaverHook(std::string checkpoint_dir, CheckpointSaverOptions options)
    : Shared(CheckpointHook(settings_of(std::move(checkpoint_dir), std::move(options)))) {}

void CheckpointHook::begin() {
  for (const auto& listener : settings_.listeners) {
    if (!listener) fail("One of the listeners is a null pointer.");
    listener->begin();
  }
}

void CheckpointHook::after_create_session(RunContext& context) {
  if (context.mode != Mode::kTrain) fail("A CheckpointSaverHook is for training only.");
  prefix_ = settings_.restored;
  if (!prefix_.empty()) {
    saved_step_ = context.global_step;
    settings_.rotation.partitions =
        split_slots(prefix_, keys_of(variables_to_save(context.session.graph(), settings_.saver)));
  }
  save(context);
  announce(context);
  const Period& period = settings_.period;
  periodic_ = period.steps && settings_.round_saves.aligns_period ? next_multiple(*period.steps, context)
                                                                  : period.after(0, Clock::now());
}

Due CheckpointHook::next_due(const RunContext& context) const {
  if (is_timed_by_caller_) return {};
  Due due = periodic_;
  if (const auto every = settings_.round_saves.every) {
    due.step = std::min(due.step, next_multiple(*every, context).step);
  }
  return due;
}

void CheckpointHook::after_run(RunContext& context, const Nest&) {
  const Clock::time_point start = Clock::now();
  save(context);
  if (!settings_.listeners.empty() && is_last_step(context, *settings_.peers)) {
    announce_last(context);
  } else if (announce(context)) {
    context.request_stop();
  }
  // A save for another reason leaves the count of steps alone, so that the periodic ones stay at round numbers.
  if (settings_.period.secs || context.steps >= periodic_.step) {
    periodic_ = settings_.period.after(context.steps, Clock::now());
  }
  context.seconds -= seconds_since(start);
}

void CheckpointHook::save_between_steps(RunContext& context, bool is_last) {
  if (saved_step_ == context.global_step) return;
  const Clock::time_point start = Clock::now();
  save(context);
  if (!is_last && announce(context)) context.request_stop();
  context.seconds -= seconds_since(start);
}

void CheckpointHook::save_last_step(RunContext& context) {
  if (saved_step_ != context.global_step) save(context);
  finish_write();
}

void CheckpointHook::end(RunContext& context) {
  save_last_step(context);
  if (!is_announced_) announce_last(context);
  write(context, /*finished=*/!context.stop_requested || context.has_reached_limit);
  for (const auto& listener : settings_.listeners) listener->end(context.session, context.global_step);
}

void CheckpointHook::save(RunContext& context) {
  for (const auto& listener : settings_.listeners) listener->before_save(context.session, context.global_step);
  if (saved_step_ != context.global_step) begin_write(context, /*finished=*/false);
  if (!is_large_ || is_timed_by_caller_ || !std::ranges::all_of(settings_.listeners, as_patient)) finish_write();
  is_announced_ = false;
}

bool CheckpointHook::announce(RunContext& context) {
  is_announced_ = true;
  bool should_stop = false;
  for (const auto& listener : settings_.listeners) {
    if (listener->after_save(context.session, context.global_step)) should_stop = true;
  }
  return should_stop;
}

void CheckpointHook::announce_last(RunContext& context) {
  is_announced_ = true;
  for (const auto& listener : settings_.listeners) listener->after_last_save(context.session, context.global_step);
}

void CheckpointHook::write(RunContext& context, bool finished) {
  begin_write(context, finished);
  await_background();
}

void CheckpointHook::check_background() {
  if (background_ && background_->is_done()) finish_write();
}

void CheckpointHook::finish_write() {
  await_background();
  for (const auto& listener : settings_.listeners) {
    if (PatientListener* patient = as_patient(listener)) patient->after_write();
  }
}

void CheckpointHook::await_background() {
  if (!background_) return;
  const timing::Span span(kSaving, /*count=*/0);
  std::exchange(background_, nullptr)->wait();
  log_message(Severity::kInfo, "Saved " + prefix_);
}

void CheckpointHook::begin_write(RunContext& context, bool finished) {
  await_background();
  // A call that was stopped before its first step knows no better than the checkpoint, which may be of more trainers.
  if (saved_step_ == context.global_step && context.steps == 0 && !finished) return;
  const timing::Span span(kSaving);
  std::map<std::string, Variable> named;
  if (saved_step_ != context.global_step) named = variables_to_save(context.session.graph(), settings_.saver);
  const auto variables = std::views::values(named);
  const Variables saved(variables.begin(), variables.end());
  auto [values, state] = settings_.peers->snapshot(context, saved);
  state.finished = finished;
  if (saved_step_ == context.global_step) return write_training_state(prefix_, state);

  refuse_diverged(saved, values, context.global_step);
  NamedValues tensors;
  size_t bytes = 0;
  for (const auto& [name, variable] : named) {
    Value value = std::move(values[tensors.size()]);
    bytes += value.size() * size_of(value.dtype());
    tensors[name] = std::move(value);
  }
  prefix_ = join_path(settings_.folder, fmt::format("{}-{}", settings_.stem, context.global_step));
  SaveSettings how = settings_.rotation;
  how.state = std::move(state);
  is_large_ = bytes >= kBytesForBackground;
  // A hook may change the working directory before the save has ended.
  const std::string prefix = is_large_ ? absolute_path(prefix_) : prefix_;
  background_ = std::make_shared<BackgroundSave>(parent_folder(prefix), begin_checkpoint(prefix, tensors, how));
  saved_step_ = context.global_step;
}

}  // namespace reckon
