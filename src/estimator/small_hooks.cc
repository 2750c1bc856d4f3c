#include <cmath>

#include "estimator/divergence.h"
#include "estimator/period.h"
#include "ops/input.h"
#include "reckon/estimator/hooks.h"

namespace reckon {
namespace {

class StepLimit : public Hook {
 public:
  explicit StepLimit(const StopAtStepOptions& options) : options_(options) {
    if (options.num_steps.has_value() == options.last_step.has_value()) {
      fail("A StopAtStepHook needs either num_steps or last_step.");
    }
    expect_at_least_one("num_steps", options.num_steps);
    expect_at_least_one("last_step", options.last_step);
  }

  void after_create_session(RunContext& context) override { after_run(context, {}); }
  [[nodiscard]] Due next_due(const RunContext& context) const override {
    return options_.num_steps ? Due{.step = *options_.num_steps} : due_at(context, *options_.last_step);
  }
  void after_run(RunContext& context, const Nest&) override {
    if (next_due(context).step > context.steps) return;
    context.has_reached_limit = true;
    context.request_stop();
  }

 private:
  StopAtStepOptions options_;
};

class NanWatch : public Hook {
 public:
  NanWatch(Tensor tensor, bool should_fail) : tensor_(std::move(tensor)), should_fail_(should_fail) {
    if (!tensor_.defined() || !is_floating(tensor_.dtype())) fail("A NanTensorHook needs a tensor of floats.");
  }

  Nest before_run(RunContext&) override { return tensor_; }
  void after_run(RunContext& context, const Nest& results) override {
    const Value& value = value_of(results.tensor());
    for (int64_t i = 0; i < value.size(); ++i) {
      if (!std::isnan(value.number<double>(i))) continue;
      if (should_fail_) throw Divergence(tensor_.name() + " is NaN", context.global_step);
      warn("Stopping at step {}: {} is NaN.", context.global_step, tensor_.name());
      return context.request_stop();
    }
  }

 private:
  Tensor tensor_;
  bool should_fail_;
};

struct FinalOps : Hook {
  FinalOps(Nest final_ops, Feeds final_feeds) : ops(std::move(final_ops)), feeds(std::move(final_feeds)) {}

  [[nodiscard]] Due next_due(const RunContext&) const override { return {}; }
  void end(RunContext& context) override {
    try {
      values = context.session.run(ops, feeds);
    } catch (const EndOfInput&) {
      fail("The ops of a FinalOpsHook need a batch, and the input has ended. Fetch a variable or a metric's value.");
    }
  }

  Nest ops;
  Feeds feeds;
  Nest values;
};

class Feeder : public Hook {
 public:
  explicit Feeder(std::function<Feeds()> feed_fn) : feed_fn_(std::move(feed_fn)) {
    if (!feed_fn_) fail("A FeedFnHook needs a function.");
  }

  Nest before_run(RunContext& context) override {
    for (auto& [tensor, value] : feed_fn_()) context.feed(std::move(tensor), std::move(value));
    return {};
  }

 private:
  std::function<Feeds()> feed_fn_;
};

}  // namespace

StopAtStepHook::StopAtStepHook(const StopAtStepOptions& options) : Shared(StepLimit(options)) {}

NanTensorHook::NanTensorHook(Tensor loss_tensor, const NanTensorOptions& options)
    : Shared(NanWatch(std::move(loss_tensor), options.fail_on_nan_loss)) {}

FinalOpsHook::FinalOpsHook(Nest final_ops, Feeds final_ops_feed_dict)
    : Shared(FinalOps(std::move(final_ops), std::move(final_ops_feed_dict))) {}

const Nest& FinalOpsHook::final_ops_values() const { return static_cast<const FinalOps*>(get())->values; }

FeedFnHook::FeedFnHook(std::function<Feeds()> feed_fn) : Shared(Feeder(std::move(feed_fn))) {}

}  // namespace reckon
