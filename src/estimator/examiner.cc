#include "estimator/examiner.h"

#include "base/spans.h"
#include "base/stop_signals.h"

namespace reckon {
namespace {

// The checkpoint is saved by now, and half an evaluation must not be recorded.
class AbandonOnSignal : public Hook {
 public:
  void after_create_session(RunContext& context) override { after_run(context, {}); }
  void after_run(RunContext&, const Nest&) override {
    if (BorrowedSignals::will_exit()) throw Stopped();
  }
};

}  // namespace

Examiner::Examiner(const Estimator& estimator, const EvalSpec& spec)
    : estimator_(estimator), spec_(spec), exporting_(estimator, spec.exporters, spec.name) {
  if (spec.keep_best.metric.empty()) return;
  next_evaluation().expect_metric("keep_best", spec.keep_best.metric);
  best_.emplace(estimator, spec.name, spec.keep_best);
}

Evaluation& Examiner::next_evaluation() {
  if (!evaluation_) {
    evaluation_.emplace(
        estimator_, spec_.input_fn,
        EvaluateOptions{
            .steps = spec_.steps, .hooks = join_hooks(spec_.hooks, {AbandonOnSignal()}), .name = spec_.name});
  }
  return *evaluation_;
}

Examiner::Findings Examiner::export_known(Findings findings) {
  exporting_.offer(findings.checkpoint, findings.result, /*is_final=*/true);
  for (size_t i = 0; i < findings.exports.size(); ++i) {
    if (exporting_.results().at(i)) findings.exports[i] = exporting_.results()[i];
  }
  findings.has_exported_final = true;
  return findings;
}

Examiner::Findings Examiner::carry_out(const Order& order, FunctionRef<bool(const EvaluateResult&)> ends_training) {
  static const timing::Activity activity(timing::Kind::kEvaluation, "evaluating");
  const timing::Span span(activity);
  if (order.known) return export_known(*order.known);
  Evaluation& evaluation = next_evaluation();
  Findings findings{evaluation.run(estimator_.state().hold("")), evaluation.checkpoint()};
  const EvaluateResult& result = findings.result;
  if (std::exchange(is_first_, false) && spec_.steps == EvalSpec::kDefaultSteps && evaluation.has_input_left()) {
    notice(
        "Each evaluation stops after {} batches, {} examples, and the input has more. To use all of it, set steps "
        "to null in a job, None in Python or std::nullopt in C++.",
        EvalSpec::kDefaultSteps, result.examples);
  }
  // A repeat may be on other rows, and must not push out a checkpoint that was ranked on the old ones.
  if (best_ && (order.occasion != Occasion::kRepeat || best_->is_empty())) {
    best_->offer(findings.checkpoint, result.global_step, result.at(spec_.keep_best.metric));
  }
  findings.has_exported_final = ends_training(result) || order.occasion != Occasion::kTraining;
  exporting_.offer(findings.checkpoint, result, findings.has_exported_final);
  findings.exports = exporting_.results();
  // The record comes last: without it, a restart does all this again.
  evaluation.record(result);
  evaluation_.reset();
  if (spec_.on_evaluation) spec_.on_evaluation(result);
  return findings;
}

}  // namespace reckon
