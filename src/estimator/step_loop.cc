#include "estimator/step_loop.h"

#include <algorithm>
#include <cmath>

#include "runtime/runner.h"

namespace reckon {
namespace {

using Clock = std::chrono::steady_clock;

enum Fetch : size_t { kOp, kLoss, kBatchSize, kGlobalStep, kFirstForHooks };

struct Scheduled {
  Hook* hook;
  Due due;
  bool is_running = false;
  Nest fetches;
};

class Loop {
 public:
  Loop(const StepLoop& settings, RunContext& context, const Hooks& hooks) : settings_(settings), context_(context) {
    for (const auto& hook : hooks) hooks_.push_back({hook.get(), hook->next_due(context)});
  }

  void run() {
    const Tensors fetches{settings_.op, settings_.loss, settings_.batch_size, settings_.global_step};
    Plan& plain = context_.session.runner().plan(fetches);
    Clock::time_point now = Clock::now();
    while (!context_.stop_requested && progress() < settings_.max_steps) {
      const bool has_hooks = start_hooks(now);
      if (context_.stop_requested) break;
      const bool ran = has_hooks ? step(plan_with_hooks(fetches), hook_results_) : step(plain, results_);
      tick(now);
      if (!ran) break;
      if (!has_hooks) continue;
      finish_hooks();
      tick(now);
    }
  }

 private:
  [[nodiscard]] int64_t progress() const { return settings_.is_training ? context_.global_step : context_.steps; }

  void tick(Clock::time_point& last) {
    const Clock::time_point now = Clock::now();
    context_.seconds += std::chrono::duration<double>(now - std::exchange(last, now)).count();
  }

  // False at the end of the input.
  bool step(Plan& plan, Values& results) {
    try {
      plan.run({}, results, progress());
    } catch (const OutOfRange&) {
      return false;
    }
    ++context_.steps;
    context_.examples += results[kBatchSize].number<int64_t>();
    context_.global_step = results[kGlobalStep].number<int64_t>();
    context_.loss = results[kLoss].number<float>();
    if (settings_.is_training && !std::isfinite(context_.loss)) {
      refuse_divergence(
          fmt::format("the loss is {}", std::isnan(context_.loss) ? "NaN" : "infinite, and would next be NaN"),
          context_.global_step);
    }
    return true;
  }

  bool start_hooks(Clock::time_point now) {
    bool any = false;
    for (Scheduled& entry : hooks_) {
      entry.is_running = context_.steps + 1 >= entry.due.step || now >= entry.due.time;
      if (entry.is_running) entry.fetches = entry.hook->before_run(context_);
      any = any || entry.is_running;
    }
    return any;
  }

  Plan& plan_with_hooks(Tensors fetches) {
    for (const Scheduled& entry : hooks_) {
      const Tensors more = entry.is_running ? entry.fetches.flatten() : Tensors();
      fetches.insert(fetches.end(), more.begin(), more.end());
    }
    return context_.session.runner().plan(fetches);
  }

  void finish_hooks() {
    auto next = hook_results_.begin() + kFirstForHooks;
    for (Scheduled& entry : hooks_) {
      if (!entry.is_running) continue;
      const auto first = std::exchange(next, next + std::ssize(entry.fetches.flatten()));
      entry.hook->after_run(context_, entry.fetches.with_tensors(to_tensors({first, next})));
      entry.due = entry.hook->next_due(context_);
    }
  }

  const StepLoop& settings_;
  RunContext& context_;
  std::vector<Scheduled> hooks_;
  Values results_;
  Values hook_results_;
};

}  // namespace

void refuse_divergence(std::string_view symptom, int64_t global_step) {
  fail<NanLossDuringTraining>(
      "Training diverged at step {}: {}. Nothing was saved from that step. Lower the learning rate, or scale large "
      "numbers (in a job, with transform: standardize or log1p). If the last checkpoint was already on its way there, "
      "use a new model folder too.",
      global_step, symptom);
}

void StepLoop::run(RunContext& context, const Hooks& hooks) const {
  for (const auto& hook : hooks) hook->after_create_session(context);
  Loop(*this, context, hooks).run();
  for (const auto& hook : hooks) hook->end(context);
}

}  // namespace reckon
