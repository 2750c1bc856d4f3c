#include "report/analysis/scoring.h"

#include "estimator/evaluation.h"
#include "job/input.h"
#include "job/metrics.h"
#include "models/class_set.h"
#include "nn/alignment.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon::report {
namespace {

Tensor outputs_among(const Nest& predictions, const Subject& subject) {
  if (subject.classifier() == nullptr) return cast(predictions.at("predictions"), DType::kFloat32);
  return predictions.at(subject.outcome_count() == 2 ? "logistic" : "probabilities");
}

Nest scored_parts(const Subject& subject, const Nest& features, const Tensor& labels, const Nest& predictions) {
  Nest parts{{"features", features}, {"outputs", outputs_among(predictions, subject)}};
  Tensor numbers = reshape(labels, {-1, subject.classifier() != nullptr ? 1 : subject.outcome_count()});
  if (const ClassifierOptions* options = subject.classifier()) {
    numbers = ClassSet(subject.outcome_count(), options->label_vocabulary).ids(numbers, subject.outcome_count() == 2);
    parts.set("calls", cast(predictions.at("class_ids"), DType::kFloat32));
  }
  numbers = cast(numbers, DType::kFloat32);
  parts.set("labels", numbers);
  parts.set("weights", align_example_weights(job::example_weights(subject.job.model.head, features), numbers));
  return parts;
}

class VisitHook : public Hook {
 public:
  VisitHook(const Nest& parts, FunctionRef<void(const ScoredRows&)> visit) : parts_(&parts), visit_(visit) {}

  Nest before_run(RunContext& /*context*/) override { return *parts_; }
  void after_run(RunContext& /*context*/, const Nest& results) override { visit_({results}); }

 private:
  const Nest* parts_;
  FunctionRef<void(const ScoredRows&)> visit_;
};

}  // namespace

EvaluateResult score_rows(const Subject& subject, const job::Rows& rows, FunctionRef<void(const ScoredRows&)> visit) {
  Nest parts;
  const Estimator watched =
      add_metrics(subject.estimator, [&](const Nest& features, const Nest& labels, const Nest& predictions) {
        parts = scored_parts(subject, features, labels, predictions);
        return Metrics();
      });
  const EvaluateOptions options{
      .steps = subject.job.eval.steps, .hooks = {VisitHook(parts, visit)}, .checkpoint_path = subject.checkpoint};
  Evaluation evaluation(watched, [&] { return job::evaluation_batches(subject.job, rows); }, options);
  return evaluation.run(watched.state().hold(subject.checkpoint));
}

Scorer::Scorer(const Subject& subject, const Nest& features) {
  const auto input_fn = [&] {
    for (const Tensor& part : features.flatten()) {
      placeholders_.push_back(placeholder(part.dtype(), Shape{Shape::kUnknown}.concatenate(part.shape().slice(1))));
    }
    return features.with_tensors(placeholders_);
  };
  EstimatorState& state = subject.estimator.state();
  const ModelGraph model(input_fn, state.model_fn, Mode::kPredict, state.options(), {}, /*is_new_model=*/false,
                         subject.checkpoint);
  {
    const Graph::Scope building(model.graph);
    outputs_ = outputs_among(model.spec.predictions, subject);
  }
  session_ = state.make_session(model, subject.checkpoint);
  state.restore(model, *session_, state.hold(subject.checkpoint));
}

Tensor Scorer::outputs(const Nest& features) {
  Feeds feeds;
  for (const Tensor& part : features.flatten()) feeds.emplace_back(placeholders_[feeds.size()], part);
  return session_->run(outputs_, feeds).tensor();
}

}  // namespace reckon::report
