#include <utility>

#include "base/files.h"
#include "estimator/period.h"
#include "estimator/profiler/profiling.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

class Profiler : public Hook {
 public:
  explicit Profiler(ProfilerOptions options)
      : options_(std::move(options)),
        period_(Period::of("save_steps", options_.save_steps, "save_secs", options_.save_secs)) {}

  [[nodiscard]] const TimeProfile& profile() const { return profile_; }

  void begin() override { call_ = {}; }

  void start_early(std::shared_ptr<timing::Recorder> recorder, std::string suffix) {
    call_.recorder = std::move(recorder);
    call_.suffix = std::move(suffix);
  }

  void after_create_session(RunContext& context) override {
    call_.folder = options_.output_dir.empty() ? context.output_dir : options_.output_dir;
    if (call_.folder.empty()) call_.folder = ".";
    make_folder(call_.folder);
    Runner& runner = context.session.runner();
    if (!call_.recorder) call_.recorder = runner.recorder() ? runner.recorder() : std::make_shared<timing::Recorder>();
    runner.set_recorder(call_.recorder);
  }

  [[nodiscard]] Due next_due(const RunContext& context) const override {
    return period_.after(context.steps, Clock::now());
  }

  Nest before_run(RunContext& /*context*/) override {
    call_.step_start = timing::ticks();
    return {};
  }

  void after_run(RunContext& context, const Nest& /*results*/) override {
    const int64_t step = context.mode == Mode::kTrain ? context.global_step : context.steps;
    write_trace(fmt::format("timeline{}-{}.json", call_.suffix, step), call_.step_start);
  }

  void end(RunContext& context) override {
    context.session.runner().set_recorder(nullptr);
    profile_ = add_up(call_.recorder->totals());
    if (!period_.is_set() && profile_.steps > 0) write_trace(fmt::format("trace{}.json", call_.suffix), /*since=*/0);
    profile_.trace_path = std::exchange(call_, {}).last_path;
    notice("{}", profile_.summary());
  }

 private:
  struct Call {
    std::shared_ptr<timing::Recorder> recorder;
    std::string folder;
    std::string suffix;
    std::string last_path;
    int64_t step_start = 0;
  };

  void write_trace(const std::string& name, int64_t since) {
    call_.last_path = join_path(call_.folder, name);
    write_file(call_.last_path, format_chrome_trace(trace_events(*call_.recorder, since),
                                                    {options_.show_dataflow, options_.show_memory}));
  }

  ProfilerOptions options_;
  Period period_;
  Call call_;
  TimeProfile profile_;
};

}  // namespace

ProfilerHook::ProfilerHook(ProfilerOptions options) : Shared(Profiler(std::move(options))) {}

const TimeProfile& ProfilerHook::profile() const { return static_cast<const Profiler*>(get())->profile(); }

std::shared_ptr<timing::Recorder> start_profilers(const Hooks& hooks, const RunConfig& config, bool is_chief) {
  std::shared_ptr<timing::Recorder> recorder;
  for (const Shared<Hook>& hook : hooks) {
    auto* profiler = dynamic_cast<Profiler*>(hook.get());
    if (profiler == nullptr) continue;
    if (!recorder) recorder = std::make_shared<timing::Recorder>();
    profiler->start_early(recorder, is_chief ? "" : fmt::format("-{}-{}", config.task_type(), config.task_id()));
  }
  return recorder;
}

struct SessionTrace::State {
  Session session;
  bool is_first = !session.runner().recorder();  // Or it shares the recorder of another.
  std::shared_ptr<timing::Recorder> recorder =
      is_first ? std::make_shared<timing::Recorder>() : session.runner().recorder();
  int64_t start = timing::ticks();
};

SessionTrace::SessionTrace(const Session& session) : state_(new State{session}) {
  session.runner().set_recorder(state_->recorder);
}

SessionTrace::~SessionTrace() {
  if (state_->is_first) state_->session.runner().set_recorder(nullptr);
}

std::vector<TraceEvent> SessionTrace::events() const { return trace_events(*state_->recorder, state_->start); }

}  // namespace reckon
