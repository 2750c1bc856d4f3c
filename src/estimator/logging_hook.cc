#include <fmt/ranges.h>

#include <algorithm>

#include "estimator/period.h"
#include "graph/op.h"
#include "graph/traversal.h"
#include "reckon/estimator/hooks.h"

namespace reckon {
namespace {

// Computing such a tensor apart from a step would take another batch, lack a feed or change the model.
bool belongs_to_a_step(const Tensor& tensor) {
  return std::ranges::any_of(ancestors({tensor}), [](const NodePtr& node) {
    return node->op->effect == Effect::kHost || node->op->effect == Effect::kWrites || node->op->name == "Placeholder";
  });
}

class TensorLogger : public Hook {
 public:
  TensorLogger(std::vector<LoggedTensor> logged, LoggingTensorOptions options)
      : logged_(std::move(logged)),
        options_(std::move(options)),
        period_(Period::of("every_n_iter", options_.every_n_iter, "every_n_secs", options_.every_n_secs)) {
    if (!period_.is_set() && !options_.at_end) fail("A LoggingTensorHook needs every_n_iter, every_n_secs or at_end.");
    if (logged_.empty()) fail("A LoggingTensorHook needs some tensors.");
    for (const LoggedTensor& entry : logged_) {
      if (entry.name.empty() && !entry.tensor.defined()) {
        fail("The tensor to log as {} is not set.", quote(entry.label));
      }
    }
  }

  void begin() override {
    tensors_ = in_each_step_ = latest_ = {};
    for (const LoggedTensor& entry : logged_) {
      const Tensor tensor = entry.name.empty() ? entry.tensor : get_default_graph().get_tensor_by_name(entry.name);
      if (tensor.dtype() == DType::kVoid) fail("{} cannot be logged: it is an op without a value.", quote(entry.label));
      tensors_.set(entry.label, tensor);
      if (options_.at_end && belongs_to_a_step(tensor)) in_each_step_.set(entry.label, tensor);
    }
  }

  void after_create_session(RunContext& context) override { line_due_ = period_.next(context); }

  [[nodiscard]] Due next_due(const RunContext& context) const override {
    return in_each_step_.is_none() ? line_due_ : Hook::next_due(context);
  }

  Nest before_run(RunContext& context) override {
    is_logging_ = context.steps + 1 >= line_due_.step || Clock::now() >= line_due_.time;
    return is_logging_ ? tensors_ : in_each_step_;
  }

  void after_run(RunContext& context, const Nest& results) override {
    if (options_.at_end) latest_ = results;
    if (!is_logging_) return;
    log(results, context);
    line_due_ = period_.next(context);
  }

  void end(RunContext& context) override {
    if (!options_.at_end || (context.steps == 0 && !in_each_step_.is_none())) return;
    Nest values = tensors_;
    for (const std::string& label : in_each_step_.keys()) values.set(label, latest_.at(label));
    log(context.session.run(values), context);
  }

 private:
  void log(const Nest& values, const RunContext& context) const {
    if (options_.formatter) return log_message(Severity::kNotice, options_.formatter(values));
    std::vector<std::string> parts;
    parts.reserve(logged_.size());
    for (const LoggedTensor& entry : logged_) {
      parts.push_back(fmt::format("{} = {}", entry.label, value_of(values.at(entry.label))));
    }
    const bool is_training = context.mode == Mode::kTrain;
    notice("{} {}: {}", is_training ? "step" : "batch", is_training ? context.global_step : context.steps,
           fmt::join(parts, ", "));
  }

  std::vector<LoggedTensor> logged_;
  LoggingTensorOptions options_;
  Period period_;
  Nest tensors_;
  Nest in_each_step_;
  Nest latest_;
  Due line_due_;
  bool is_logging_ = false;
};

}  // namespace

LoggingTensorHook::LoggingTensorHook(std::vector<LoggedTensor> tensors, LoggingTensorOptions options)
    : Shared(TensorLogger(std::move(tensors), std::move(options))) {}

}  // namespace reckon
