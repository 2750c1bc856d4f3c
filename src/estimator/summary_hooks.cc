#include "estimator/summary_hooks.h"

#include <algorithm>

#include "formats/event_writer.h"
#include "graph/node.h"
#include "nn/summary_collections.h"

namespace reckon {
namespace {

// Opens its file on first use, so that a run that fails to start leaves none.
class Events {
 public:
  explicit Events(std::string folder) : folder_(std::move(folder)) {}

  EventWriter& writer(const RunContext& context) {
    if (!writer_) writer_.emplace(folder_).session_start(context.global_step - context.steps + 1);
    return *writer_;
  }
  void flush() {
    if (writer_) writer_->flush();
  }

 private:
  std::string folder_;
  std::optional<EventWriter> writer_;
};

// Runs in the first step, and then every `period` steps.
class PeriodicHook : public Hook {
 public:
  PeriodicHook(std::shared_ptr<Events> events, int64_t period) : events_(std::move(events)), period_(period) {}

  [[nodiscard]] Due next_due(const RunContext& context) const override {
    return {.step = context.steps + (context.steps == 0 ? 1 : std::min(period_, Due().step - context.steps))};
  }
  void end(RunContext&) override { events_->flush(); }

 protected:
  EventWriter& writer(const RunContext& context) { return events_->writer(context); }

 private:
  std::shared_ptr<Events> events_;
  int64_t period_;
};

class SummaryHook : public PeriodicHook {
 public:
  using PeriodicHook::PeriodicHook;

  void begin() override {
    const auto by_tag = [](std::string_view collection) {
      Nest tensors;
      for (const Tensor& tensor : get_collection(collection)) tensors.set(tensor.node()->name, tensor);
      return tensors;
    };
    fetches_ = Nest::tuple({by_tag(kScalarSummaries), by_tag(kHistogramSummaries)});
  }

  Nest before_run(RunContext&) override { return fetches_; }

  void after_run(RunContext& context, const Nest& results) override {
    EventWriter& out = writer(context);
    const Nest &scalars = results.at(0), &histograms = results.at(1);
    if (!scalars.contains("loss")) out.scalar("loss", context.loss, context.global_step);
    for (const std::string& tag : scalars.keys()) {
      out.scalar(tag, scalars.at(tag).tensor().item<float>(), context.global_step);
    }
    for (const std::string& tag : histograms.keys()) {
      out.histogram(tag, histograms.at(tag).tensor().data<float>(), context.global_step);
    }
  }

 private:
  Nest fetches_;
};

class StepCounterHook : public PeriodicHook {
 public:
  using PeriodicHook::PeriodicHook;

  void after_run(RunContext& context, const Nest&) override {
    const auto steps = static_cast<double>(context.global_step - std::exchange(last_step_, context.global_step));
    const double seconds = context.seconds - std::exchange(last_seconds_, context.seconds);
    log_message(Severity::kInfo, fmt::format("step {}: loss {:.6g}", context.global_step, context.loss));
    if (context.steps > 1) {
      writer(context).scalar("global_step/sec", static_cast<float>(steps / seconds), context.global_step);
    }
  }

 private:
  int64_t last_step_ = 0;
  double last_seconds_ = 0;
};

}  // namespace

Hooks summary_hooks(const std::string& folder, const RunConfig& config) {
  const auto events = std::make_shared<Events>(folder);
  Hooks hooks;
  if (config.save_summary_steps > 0) hooks.push_back(std::make_shared<SummaryHook>(events, config.save_summary_steps));
  if (config.log_step_count_steps > 0) {
    hooks.push_back(std::make_shared<StepCounterHook>(events, config.log_step_count_steps));
  }
  return hooks;
}

}  // namespace reckon
