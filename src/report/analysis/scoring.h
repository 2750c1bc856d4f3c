// Running the model. Neither of these writes to its folder.
#pragma once

#include "base/function_ref.h"
#include "report/analysis/scored_rows.h"
#include "report/analysis/subject.h"

namespace reckon::report {

/// Evaluates as `reckon evaluate` does, and lets `visit` see each batch.
EvaluateResult score_rows(const Subject& subject, const job::Rows& rows, FunctionRef<void(const ScoredRows&)> visit);

/// Gives the "outputs" of ScoredRows for features in memory.
class Scorer {
 public:
  /// For batches of any size that are otherwise like `features`.
  Scorer(const Subject& subject, const Nest& features);

  [[nodiscard]] Tensor outputs(const Nest& features);

 private:
  Tensors placeholders_;
  Tensor outputs_;
  std::optional<Session> session_;
};

}  // namespace reckon::report
