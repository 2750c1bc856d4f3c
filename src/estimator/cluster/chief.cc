#include "estimator/cluster/chief.h"

#include <algorithm>
#include <thread>

#include "base/spans.h"
#include "checkpoint/folder.h"
#include "estimator/checkpoint_hook.h"
#include "estimator/model_graph.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {

using Verdict = distribute::Admit::Verdict;

// A sparse cluster does not say how many it has, so those count that come without a long gap.
int64_t Chief::count_trainers() {
  constexpr double kGapSeconds = 2;
  int64_t count = std::ssize(membership_.task().trainers);
  if (!membership_.task().is_sparse) return count;
  std::vector<distribute::Attendee> tasks = membership_.attendance();
  for (Clock::time_point last = Clock::now(); seconds_since(last) < kGapSeconds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const size_t before = std::exchange(tasks, membership_.attendance()).size();
    if (tasks.size() != before) last = Clock::now();
  }
  for (const distribute::Attendee& task : tasks) count = std::max(count, task.rank + 1);
  return count;
}

RunContext Chief::start(const TrainingCall& call) {
  call_.emplace(call);
  call.saver->leave_timing_to_caller();
  RunContext context = start_session(call);
  terms_.is_sync = membership_.options().sync;
  marks_[context.global_step] = {plan_shares(context, call.saved, call.how, count_trainers(), terms_.is_sync)};
  return context;
}

void Chief::open(RunContext& context) {
  attach(*call_, {.layout = distribute::lay_out(call_->model.graph, call_->model.step, link_.servers()),
                  .seed = context.session.runner().store().seed(),
                  .is_sync = terms_.is_sync,
                  .is_split = inputs_are_split(context.session),
                  .shares = std::ssize(marks_.begin()->second.shares),
                  .recipe = membership_.recipe()});
  fill_servers(context.session, /*is_first=*/true);
}

void Chief::recover() {
  const std::optional<std::string> checkpoint = latest_checkpoint(call_->config.model_dir);
  if (!checkpoint) {
    fail<NotFound>("A server has restarted, and {} has no checkpoint any more.", call_->config.model_dir);
  }
  notice("A parameter server has restarted. Going back to {}.", *checkpoint);
  Session source(call_->model.graph, {terms_.seed});
  const auto load = [&](const std::string& prefix) {
    NamedValues loaded;
    call_->model.load(source, prefix, loaded);
  };
  read_checkpoint(call_->config.model_dir, load, ReadFor::kTraining);
  fill_servers(source, /*is_first=*/false);
}

void Chief::fill_servers(Session& source, bool is_first) {
  Runner& runner = source.runner();
  const auto global_step = runner.value(call_->model.step).number<int64_t>();
  const auto after = marks_.upper_bound(global_step);
  const Mark mark = (after == marks_.begin() ? after : std::prev(after))->second;
  marks_ = {{global_step, mark}};
  // Nobody can stand in for a trainer whose batch is part of each step, or whose input is its own.
  const distribute::Task& task = membership_.task();
  const bool awaits_all = is_first && !task.is_sparse && (terms_.is_sync || !terms_.is_split);
  for (;;) {
    try {
      link_.set_generation(fresh_seed() | 1U);
      for (int64_t server = 0; server < link_.servers(); ++server) {
        link_.ask(distribute::Reset{terms_.layout, server}, server);
      }
      for (const Variable& variable : variables_->variables()) variables_->set(variable, runner.value(variable));
      link_.ask(distribute::Publish{terms_, mark.shares, awaits_all ? task.trainers : std::vector<std::string>()});
      break;
    } catch (const distribute::Outdated&) {
      continue;
    }
  }
  for (const Variable& variable : variables_->variables()) runner.value(variable) = Value();
  enter({global_step}, mark.examples);
  plan_next_save();
}

void Chief::plan_next_save() {
  const CheckpointHook::Settings& settings = call_->saver->settings();
  next_save_step_ = Due().step;
  for (const std::optional<int64_t>& every : {settings.period.steps, settings.round_saves.every}) {
    if (!every) continue;
    const int64_t step = progress_.global_step;
    next_save_step_ = std::min(next_save_step_, Period{.steps = *every - step % *every}.after(step, {}).step);
  }
  next_save_time_ = settings.period.after(0, Clock::now()).time;
}

void Chief::pause(RunContext& context) {
  distribute::Pause::Answer standing = link_.ask(distribute::Pause());
  progress_ = standing.progress;
  catch_up(context);
  marks_[context.global_step] = {std::move(standing.shares), examples()};
}

bool Chief::admit(RunContext& context, int64_t limit) {
  static const timing::Activity activity(timing::Kind::kPeers, "asking to step");
  const timing::Span span(activity);
  if (!variables_) {
    if (!Peers::admit(context, limit)) return false;
    const Clock::time_point start = Clock::now();
    open(context);
    context.seconds -= seconds_since(start);
  }
  for (;;) {
    try {
      if (const std::optional<bool> is_admitted = try_to_admit(context, limit)) return *is_admitted;
    } catch (const distribute::Outdated&) {
      recover();
    }
  }
}

std::optional<bool> Chief::try_to_admit(RunContext& context, int64_t limit) {
  if (membership_.is_interrupted()) context.request_stop();
  std::optional<distribute::Admit::Answer> answer;
  if (!context.stop_requested && Clock::now() < next_save_time_) {
    answer = ask_to_step(context, std::min(limit, next_save_step_));
    if (!answer) return std::nullopt;
    if (answer->verdict == Verdict::kGo) return true;
  }
  pause(context);
  const uint64_t generation = link_.generation();
  const Verdict verdict = answer ? answer->verdict : Verdict::kHeld;
  const bool is_last = context.stop_requested || context.global_step >= limit || verdict != Verdict::kHeld;
  call_->saver->save_between_steps(context, is_last);
  if (link_.generation() != generation) return std::nullopt;  // Training is back at the checkpoint before.

  marks_.erase(marks_.begin(), marks_.find(context.global_step));
  plan_next_save();
  if (verdict == Verdict::kInputFailed) throw InvalidArgument(answer->failure);
  if (!is_last) return std::nullopt;
  if (context.global_step >= limit) context.has_reached_limit = true;
  has_ended_ = true;
  return false;
}

Snapshot Chief::snapshot(RunContext& context, const Variables& variables) {
  const uint64_t seed = context.session.runner().store().seed();
  if (!variables_ || (has_ended_ && variables.empty())) {
    return {Peers::snapshot(context, variables).values,
            state_of_shares(seed, marks_.rbegin()->second.shares, terms_.is_sync)};
  }
  for (;; recover()) {
    try {
      pause(context);
      Snapshot snapshot{.state = state_of_shares(seed, marks_[context.global_step].shares, terms_.is_sync)};
      for (const Variable& variable : variables) {
        snapshot.values.push_back(variables_->place_of(*variable.resource())
                                      ? variables_->get(variable)
                                      : value_of(context.session.get_value(variable)));
      }
      return snapshot;
    } catch (const distribute::Outdated&) {
      continue;
    }
  }
}

}  // namespace reckon
