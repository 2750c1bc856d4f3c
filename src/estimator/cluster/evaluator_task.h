// How the chief has the evaluator task do its evaluations. They talk through notes: the chief posts an order, and the
// evaluator its findings.
#pragma once

#include <optional>
#include <vector>

#include "estimator/cluster/membership.h"
#include "estimator/examiner.h"

namespace reckon {

/// The chief's side. At most one order is out at a time.
class EvaluatorTask {
 public:
  explicit EvaluatorTask(Membership& membership) : membership_(membership) {}

  /// False if there is no evaluator. For one that the cluster lists, it waits the first time.
  /// `follows_own` is whether the evaluator also did the order before.
  bool submit(const Examiner::Order& order, bool follows_own);
  /// Waits for the findings. Nothing if the evaluator is lost first, or the chief is interrupted.
  std::optional<Examiner::Findings> collect();

 private:
  bool is_present();

  Membership& membership_;
  bool was_present_ = false;
  uint64_t order_id_ = 0;
  std::string last_note_;
};

/// The evaluator's side, until the job is over. Returns its findings, in order.
std::vector<Examiner::Findings> evaluate_for_chief(Membership& membership, const Estimator& estimator,
                                                   const EvalSpec& spec);

}  // namespace reckon
