#pragma once

#include "estimator/estimator_state.h"
#include "estimator/step_loop.h"

namespace reckon {

/// One call of `evaluate` in its parts, since train_and_evaluate has things to do between them.
class Evaluation {
 public:
  /// Builds the graph, which needs no checkpoint. A new model runs on its initial weights.
  Evaluation(const Estimator& estimator, const InputFn& input_fn, const EvaluateOptions& options,
             bool is_new_model = false);

  /// Throws NotFound, listing the scalar metrics, unless `name` is one of them. `user` is who wants it.
  void expect_metric(std::string_view user, const std::string& name) const;

  /// Throws now what `run` would throw for its first batch, which stays there for `run`.
  void check_input();
  /// Call it once.
  EvaluateResult run(const Weights& weights);
  /// After `run`: the prefix of the checkpoint that it used.
  [[nodiscard]] const std::string& checkpoint() const { return checkpoint_; }
  /// After `run`: whether the limit on steps left input unread.
  [[nodiscard]] bool has_input_left() const;
  /// Adds the result to the event file.
  void record(const EvaluateResult& result) const;

 private:
  Session& session();

  EstimatorState& state_;
  std::string checkpoint_;
  std::string folder_;
  ModelGraph model_;
  Hooks hooks_;
  Nest values_;
  Step step_;
  std::optional<Session> session_;
};

/// Throws NotFound: `user` watches the metric `name`, which is not among the `known` ones.
[[noreturn]] void refuse_metric(std::string_view user, const std::string& name, const std::vector<std::string>& known);

}  // namespace reckon
