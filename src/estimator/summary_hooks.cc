// The hooks that write event files.
#include "estimator/summary_hooks.h"

#include "estimator/period.h"
#include "formats/event_writer.h"
#include "graph/node.h"

namespace reckon {
namespace {

constexpr int64_t kDefaultCountingSteps = 100;

class WritingHook : public Hook {
 public:
  WritingHook(Period period, std::string folder, std::optional<summary::FileWriter> writer)
      : period_(period), folder_(std::move(folder)), given_(std::move(writer)) {
    if (!folder_.empty() && given_) fail("Both output_dir and summary_writer are set. Keep one.");
  }

  void after_create_session(RunContext& context) override {
    writer_ = given_ ? *given_ : summary::FileWriter(folder_.empty() ? context.output_dir : folder_);
    if (context.mode == Mode::kTrain) EventWriter(writer_->get_logdir()).session_start(context.global_step + 1);
  }
  [[nodiscard]] Due next_due(const RunContext& context) const override { return period_.next(context); }
  void end(RunContext&) override { std::exchange(writer_, std::nullopt)->flush(); }

 protected:
  void write(const Tensor& summary, const RunContext& context) const {
    writer_->add_summary(summary, context.global_step);
  }

 private:
  Period period_;
  std::string folder_;
  std::optional<summary::FileWriter> given_;
  std::optional<summary::FileWriter> writer_;
};

class SummarySaver : public WritingHook {
 public:
  explicit SummarySaver(SummarySaverOptions options)
      : WritingHook(Period::of("save_steps", options.save_steps, "save_secs", options.save_secs),
                    std::move(options.output_dir), std::move(options.summary_writer)),
        given_(std::move(options.summary_op)) {
    if (!options.save_steps && !options.save_secs) fail("A SummarySaverHook needs save_steps or save_secs.");
    if (given_.defined() && given_.dtype() != DType::kString) {
      fail("summary_op must be a summary, not {} {}. Wrap it in summary::scalar.", given_.dtype(), given_.shape());
    }
  }

  void begin() override { summary_ = given_.defined() ? given_ : summary::merge_all(); }
  Nest before_run(RunContext&) override { return summary_; }
  void after_run(RunContext& context, const Nest& results) override { write(results, context); }

 private:
  Tensor given_;
  Tensor summary_;
};

class ResumedSummarySaver : public SummarySaver {
 public:
  explicit ResumedSummarySaver(const SummarySaverOptions& options)
      : SummarySaver(options), every_(options.save_steps.value()) {}

  [[nodiscard]] Due next_due(const RunContext& context) const override {
    if (context.steps > 0) return SummarySaver::next_due(context);
    return {.step = 1 + (every_ - context.global_step % every_) % every_};
  }

 private:
  int64_t every_;
};

class StepCounter : public WritingHook {
 public:
  using WritingHook::WritingHook;

  void after_run(RunContext& context, const Nest&) override {
    const auto steps = static_cast<double>(context.steps - std::exchange(last_steps_, context.steps));
    const double rate = steps / (context.seconds - std::exchange(last_seconds_, context.seconds));
    std::string line = fmt::format("step {}: loss {:.6g}", context.global_step, context.loss);
    if (context.steps > 1) {
      write(summary::scalar("global_step/sec", rate), context);
      line += fmt::format(", {:.1f} steps/s", rate);
    }
    log_message(Severity::kInfo, line);
  }

 private:
  int64_t last_steps_ = 0;
  double last_seconds_ = 0;
};

class ExampleCounter : public WritingHook {
 public:
  explicit ExampleCounter(int64_t every_n_steps) : WritingHook({.steps = every_n_steps}, "", std::nullopt) {}

  void after_run(RunContext& context, const Nest&) override {
    const auto examples = static_cast<double>(context.examples - std::exchange(last_examples_, context.examples));
    const double rate = examples / (context.seconds - std::exchange(last_seconds_, context.seconds));
    if (context.steps > 1) write(summary::scalar("examples/sec", rate), context);
  }

 private:
  int64_t last_examples_ = 0;
  double last_seconds_ = 0;
};

Period counting_period(const StepCounterOptions& options) {
  const Period period = Period::of("every_n_steps", options.every_n_steps, "every_n_secs", options.every_n_secs);
  return period.is_set() ? period : Period{.steps = kDefaultCountingSteps};
}

}  // namespace

SummarySaverHook::SummarySaverHook(SummarySaverOptions options) : Shared(SummarySaver(std::move(options))) {}

StepCounterHook::StepCounterHook(StepCounterOptions options)
    : Shared(StepCounter(counting_period(options), std::move(options.output_dir), std::move(options.summary_writer))) {}

Shared<Hook> resumed_summary_hook(const SummarySaverOptions& options) { return ResumedSummarySaver(options); }

Shared<Hook> example_counter_hook(int64_t every_n_steps) { return ExampleCounter(every_n_steps); }

bool counts_steps(const Shared<Hook>& hook) { return dynamic_cast<const StepCounter*>(hook.get()) != nullptr; }

}  // namespace reckon
