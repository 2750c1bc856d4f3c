#include "estimator/step_loop.h"

#include <cxxabi.h>

#include <cmath>
#include <cstdlib>
#include <typeinfo>

#include "base/stop_signals.h"
#include "estimator/divergence.h"
#include "graph/variable_table.h"
#include "ops/input.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

enum Fetch : size_t { kLoss, kBatchSize, kGlobalStep, kFirstOutput };

// Ops in a hook run at once, and there global_step() would silently be a variable that no step changes.
struct HookScope {
  ~HookScope() { thread_table() = std::move(eager_step); }

  EagerScope eager;
  std::shared_ptr<VariableTable> eager_step = std::move(thread_table());
};

const timing::Activity kFirstAdmission(timing::Kind::kStartUp, "joining");

// By its class, without the namespaces.
timing::Activity activity_of(const Hook& hook) {
  const char* mangled = typeid(hook).name();
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                     std::free);
  std::string_view name = plain ? plain.get() : mangled;
  name = name.substr(0, name.find('<'));
  return {timing::Kind::kHook, name.substr(name.rfind(':') + 1)};
}

Tensors fetches_of(const Step& step) {
  Tensors fetches{step.loss, step.batch_size, step.global_step};
  fetches.insert(fetches.end(), step.outputs.begin(), step.outputs.end());
  return fetches;
}

}  // namespace

// A program has copies of the nodes, under the same names. Only a step fetches this read of the global step.
bool Step::is_run_by(const Program& program) const {
  return program.fetches().size() > kGlobalStep &&
         program.fetches()[kGlobalStep].node()->name == global_step.node()->name;
}

Tensors Step::fetches_in(const Program& program) const {
  return {program.fetches().begin(), program.fetches().begin() + std::ssize(fetches_of(*this))};
}

Tensor Step::batch_size_in(const Program& program) { return program.fetches()[kBatchSize]; }

StepLoop::StepLoop(const Step& step, RunContext& context, const Hooks& hooks, Peers* peers)
    : fetches_(fetches_of(step)), limit_(step.limit), context_(context), peers_(peers) {
  const HookScope hook_scope;
  hooks_.reserve(hooks.size());
  for (const Shared<Hook>& hook : hooks) hooks_.push_back({hook, activity_of(*hook.get())});
  for (const Scheduled& entry : hooks_) {
    const timing::Span span(entry.activity, /*count=*/0);
    entry.hook->after_create_session(context);
  }
  for (Scheduled& entry : hooks_) entry.due = entry.hook->next_due(context);
  now_ = Clock::now();
}

bool StepLoop::next() {
  const HookScope hook_scope;
  const timing::Scope recording(context_.session.runner().recorder(), timing::Scope::kRunsSteps);
  if (try_step()) return true;
  for (const Scheduled& entry : hooks_) {
    const timing::Span span(entry.activity, /*count=*/0);
    entry.hook->end(context_);
  }
  return false;
}

void StepLoop::run() {
  while (next()) continue;
}

std::span<const Value> StepLoop::outputs() const {
  return std::span(*results_).first(fetches_.size()).subspan(kFirstOutput);
}

int64_t StepLoop::progress() const { return context_.mode == Mode::kTrain ? context_.global_step : context_.steps; }

bool StepLoop::admit() {
  std::optional<timing::Span> start_up;
  if (context_.steps == 0) start_up.emplace(kFirstAdmission);
  if (peers_ && DeferredStop::is_pending()) context_.request_stop();
  return peers_ ? peers_->admit(context_, limit_) : !context_.stop_requested && progress() < limit_;
}

bool StepLoop::try_step() {
  while (admit()) {
    const bool has_hooks = start_hooks();
    if (context_.stop_requested) continue;
    try {
      run_plan(choose_plan(has_hooks));
    } catch (const EndOfInput&) {
      if (peers_ && peers_->outlasts_input()) continue;
      break;
    } catch (const StepLost&) {
      continue;
    }
    tick();
    if (has_hooks) {
      finish_hooks();
      tick();
    }
    return true;
  }
  tick();
  return false;
}

bool StepLoop::start_hooks() {
  bool any = false;
  for (Scheduled& entry : hooks_) {
    entry.is_running = context_.steps + 1 >= entry.due.step || now_ >= entry.due.time;
    if (!entry.is_running) continue;
    const timing::Span span(entry.activity, /*count=*/0);
    entry.fetches = entry.hook->before_run(context_);
    any = true;
  }
  return any;
}

Plan& StepLoop::choose_plan(bool has_hooks) {
  Tensors more;
  for (size_t i = 0; has_hooks && i < hooks_.size(); ++i) {
    if (hooks_[i].is_running) append_pending(hooks_[i].fetches, more);
  }
  fed_values_.clear();
  const Session& session = context_.session;
  if (more.empty() && context_.feeds.empty()) {
    results_ = &plain_results_;
    if (plain_ != nullptr) return *plain_;
    const Clock::time_point start = Clock::now();
    plain_ = &session.runner().plan(fetches_);
    now_ += Clock::now() - start;  // Compiling is start-up.
    return *plain_;
  }
  results_ = &hook_results_;
  more.insert(more.begin(), fetches_.begin(), fetches_.end());
  return prepare_run(session, more, std::exchange(context_.feeds, {}), fed_values_);
}

void StepLoop::run_plan(Plan& plan) {
  Values& results = *results_;
  {
    // A hook may just have begun to record.
    const timing::Scope recording(context_.session.runner().recorder(), timing::Scope::kRunsSteps);
    timing::Span span(kRunningStep, /*count=*/0);
    plan.run(fed_values_, results, progress());
    span.set_count(1);
  }
  ++context_.steps;
  context_.examples += results[kBatchSize].number<int64_t>();
  context_.global_step = results[kGlobalStep].number<int64_t>();
  context_.loss = results[kLoss].number<float>();
  if (peers_) peers_->after_step(context_);
  if (progress() >= limit_) context_.has_reached_limit = true;
  if (context_.mode == Mode::kTrain && !std::isfinite(context_.loss)) {
    throw Divergence(
        fmt::format("the loss is {}", std::isnan(context_.loss) ? "NaN" : "infinite, and would next be NaN"),
        context_.global_step);
  }
}

void StepLoop::finish_hooks() {
  auto rest = std::span<const Value>(*results_).subspan(fetches_.size());
  for (Scheduled& entry : hooks_) {
    if (!entry.is_running) continue;
    const timing::Span span(entry.activity);
    entry.hook->after_run(context_, take_results(entry.fetches, rest));
    entry.due = entry.hook->next_due(context_);
  }
}

void StepLoop::tick() {
  const Clock::time_point last = std::exchange(now_, Clock::now());
  context_.seconds += std::chrono::duration<double>(now_ - last).count();
}

}  // namespace reckon
