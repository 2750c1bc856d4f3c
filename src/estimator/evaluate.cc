#include <cmath>

#include "base/files.h"
#include "estimator/estimator_state.h"
#include "estimator/step_loop.h"
#include "formats/event_writer.h"
#include "reckon/ops/control.h"

namespace reckon {
namespace {

// The loop that updates the model's metrics, whose values go to `values`.
StepLoop make_loop(const ModelGraph& model, Nest& values) {
  const Graph::Scope building(model.graph);
  std::map<std::string, Metric> metrics = model.spec.eval_metric_ops;
  if (metrics.contains("global_step") || !metrics.emplace("loss", metrics::mean(model.spec.loss)).second) {
    fail("The metrics \"loss\" and \"global_step\" are the Estimator's own. Give yours another name.");
  }
  Tensors updates;
  for (const auto& [name, metric] : metrics) {
    if (!metric.value.defined() || !metric.update_op.defined() || !metric.value.shape().is_compatible_with({})) {
      fail("The metric {} needs a scalar value and an update_op.", quote(name));
    }
    values.set(name, metric.value);
    updates.push_back(metric.update_op);
  }
  return {group(updates), model.spec.loss, model.batch_size, model.step.read()};
}

void write_events(const std::string& folder, const EvaluateResult& result, const std::string& checkpoint) {
  try {
    EventWriter events(folder);
    for (const auto& [name, value] : result.metrics) events.scalar(name, static_cast<float>(value), result.global_step);
    events.text("checkpoint_path", checkpoint, result.global_step);
    events.flush();
  } catch (const IoError& error) {
    log_message(Severity::kWarning, fmt::format("The metrics were not saved for TensorBoard. {}", error.what()));
  }
}

}  // namespace

double EvaluateResult::at(const std::string& name) const {
  if (const auto found = metrics.find(name); found != metrics.end()) return found->second;
  if (name == "global_step") return static_cast<double>(global_step);
  fail<NotFound>("There is no metric {}. {}", quote(name), suggest(name, keys_of(metrics)));
}

EvaluateResult Estimator::evaluate(const InputFn& input_fn, const EvaluateOptions& options) const {
  expect_at_least_one("steps", options.steps);
  const std::string checkpoint = state_->resolve(options.checkpoint_path);
  const ModelGraph model(input_fn, state_->model_fn, Mode::kEval, state_->options.params, Strategy());
  Nest values;
  StepLoop loop = make_loop(model, values);
  if (options.steps) loop.max_steps = *options.steps;
  begin_hooks(model, options.hooks);

  RunContext context{.session = state_->open(model, checkpoint)};
  context.global_step = context.session.runner().value(model.step).number<int64_t>();
  loop.run(context, options.hooks);
  if (context.steps == 0 && !context.stop_requested) refuse_empty_input("evaluate");

  EvaluateResult result{.global_step = context.global_step, .examples = context.examples};
  values = context.session.run(values);
  for (const std::string& name : values.keys()) result.metrics[name] = values.at(name).tensor().item<double>();
  if (!std::isfinite(result.at("loss"))) notice("The loss is NaN or infinite. Look for a huge number in the input.");
  write_events(join_path(model_dir(), options.name.empty() ? "eval" : "eval_" + options.name), result, checkpoint);
  return result;
}

}  // namespace reckon
