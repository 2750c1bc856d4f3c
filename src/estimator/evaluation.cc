#include "estimator/evaluation.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "formats/event_writer.h"
#include "formats/summaries.h"
#include "reckon/ops/control.h"

namespace reckon {
namespace {

bool may_be_number(const Tensor& value) {
  return value.dtype() != DType::kString && value.shape().is_compatible_with({});
}

const Strategy& strategy_for_evaluation(const RunConfig& config) {
  static const Strategy alone;
  return config.eval_distribute ? *config.eval_distribute : alone;
}

std::string describe(const EvaluateResult& result) {
  std::string text = fmt::format("Evaluated step {} on {} examples", result.global_step, result.examples);
  const char* separator = ": ";
  for (const auto& [name, value] : result.metrics) {
    text += fmt::format("{}{} {:.6g}", std::exchange(separator, ", "), name, value);
  }
  return text;
}

}  // namespace

Evaluation::Evaluation(const Estimator& estimator, const InputFn& input_fn, const EvaluateOptions& options,
                       bool is_new_model)
    : state_(estimator.state()),
      checkpoint_(options.checkpoint_path),
      folder_(estimator.eval_dir(options.name)),
      model_(input_fn, state_.model_fn, Mode::kEval, state_.options_for(Mode::kEval, input_fn),
             strategy_for_evaluation(state_.options().config), is_new_model, checkpoint_),
      hooks_(join_hooks(options.hooks, model_.spec.evaluation_hooks)) {
  const Graph::Scope building(model_.graph);
  Metrics metrics = model_.spec.eval_metric_ops;
  metrics.emplace("loss", metrics::mean(model_.spec.loss));
  Tensors updates;
  updates.reserve(metrics.size());
  for (const auto& [name, metric] : metrics) {
    values_.set(name, metric.value);
    updates.push_back(metric.update_op);
  }
  step_ = {model_.spec.loss, model_.batch_size, model_.step.read(), {group(updates)}};
  if (options.steps) step_.limit = *options.steps;
}

void Evaluation::expect_metric(std::string_view user, const std::string& name) const {
  std::vector<std::string> known = values_.keys();
  std::erase_if(known, [&](const std::string& key) { return !may_be_number(values_.at(key)); });
  if (std::ranges::count(known, name) == 0) refuse_metric(user, name, known);
}

Session& Evaluation::session() {
  if (!session_) session_ = state_.make_session(model_, checkpoint_);
  return *session_;
}

// Of several inputs, the step may not read all.
void Evaluation::check_input() {
  const std::vector<ReadAhead*> inputs = inputs_of(session());
  if (inputs.size() == 1 && !inputs[0]->has_next()) refuse_empty_input("evaluate");
}

EvaluateResult Evaluation::run(const Weights& weights) {
  model_.begin(hooks_);
  checkpoint_ = state_.restore(model_, session(), weights);
  RunContext context = model_.context(session(), Mode::kEval, folder_);
  StepLoop(step_, context, hooks_).run();
  if (context.steps == 0) {
    if (!context.stop_requested) refuse_empty_input("evaluate");
    fail("A hook stopped the evaluation before its first batch, so there are no metrics. To limit it, set steps.");
  }

  EvaluateResult result{.global_step = context.global_step, .examples = context.examples};
  const Nest values = context.session.run(values_);
  for (const std::string& name : values.keys()) {
    if (const Tensor& value = values.at(name); may_be_number(value)) {
      result.metrics[name] = value.item<double>();
    } else {
      result.tensors[name] = value;
    }
  }
  if (!std::isfinite(result.at("loss"))) notice("The loss is NaN or infinite. Look for a huge number in the input.");
  log_message(Severity::kInfo, describe(result));
  return result;
}

bool Evaluation::has_input_left() const {
  const std::vector<ReadAhead*> inputs = inputs_of(*session_);
  try {
    return !inputs.empty() && std::ranges::all_of(inputs, &ReadAhead::has_next);
  } catch (const std::exception&) {
    return true;  // A bad row is a row, and this one was not asked for.
  }
}

// One event holds it all, so a reader never sees half an evaluation.
void Evaluation::record(const EvaluateResult& result) const {
  std::string summary;
  for (const auto& [name, value] : result.metrics) summary += scalar_summary(name, static_cast<float>(value));
  for (const auto& [name, tensor] : result.tensors) {
    const Value& value = value_of(tensor);
    if (value.dtype() == DType::kString && value.size() == 1 && is_summary(value.string(0))) summary += value.string(0);
  }
  summary += text_summary("checkpoint_path", Value::scalar(checkpoint_));
  try {
    EventWriter events(folder_);
    events.add_summary(summary, result.global_step);
    events.flush();
  } catch (const IoError& error) {
    warn("The metrics were not saved for TensorBoard. {}", error.what());
  }
}

void refuse_metric(std::string_view user, const std::string& name, const std::vector<std::string>& known) {
  fail<NotFound>("{} watches the metric {}, which the evaluation does not have. It has {}.", user, quote(name),
                 fmt::join(known, ", "));
}

double EvaluateResult::at(const std::string& name) const {
  if (const auto found = metrics.find(name); found != metrics.end()) return found->second;
  if (name == "global_step") return static_cast<double>(global_step);
  if (tensors.contains(name)) fail("The metric {} is not a single number. It is in `tensors`.", quote(name));
  fail<NotFound>("There is no metric {}. {}", quote(name), suggest(name, keys_of(metrics)));
}

EvaluateResult Estimator::evaluate(const InputFn& input_fn, const EvaluateOptions& options) const {
  expect_at_least_one("steps", options.steps);
  const Weights weights = state_->hold_if_any(options.checkpoint_path);  // Before all other errors.
  EvaluateOptions settled = options;
  settled.checkpoint_path = prefix_of(weights);
  Evaluation evaluation(*this, input_fn, settled, /*is_new_model=*/!weights);
  EvaluateResult result = evaluation.run(weights);
  evaluation.record(result);
  return result;
}

}  // namespace reckon
