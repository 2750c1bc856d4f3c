#pragma once

#include <optional>
#include <vector>

#include "estimator/checkpoint_hook.h"
#include "estimator/cluster/evaluator_task.h"
#include "estimator/stopping_hook.h"

namespace reckon {

/// Has the checkpoints that are due evaluated, as they are saved, and tells early stopping of the results. An evaluator
/// task works while training goes on, until the next checkpoint is about to be saved. Without one, training pauses.
class EvalSchedule : public PatientListener {
 public:
  /// It borrows its arguments. `membership` is null outside a cluster.
  EvalSchedule(const Estimator& estimator, const EvalSpec& spec, Membership* membership);
  ~EvalSchedule() override;
  EvalSchedule(const EvalSchedule&) = delete;
  EvalSchedule& operator=(const EvalSchedule&) = delete;

  void add_follower(StoppingHook& hook);

  void before_save(Session& session, int64_t global_step) override;
  bool after_save(Session& session, int64_t global_step) override;
  void after_write() override;
  /// `finish` takes this one, when the training session no longer fills the memory.
  void after_last_save(Session&, int64_t) override { tell_of_throttling(); }

  TrainAndEvaluateResult finish(const TrainResult& training);

 private:
  using Occasion = Examiner::Occasion;

  [[nodiscard]] bool is_due(int64_t global_step) const;
  [[nodiscard]] bool was_cut_short(int64_t global_step) const;
  void tell_of_throttling();

  void give(const Examiner::Order& order);
  void carry_out(const Examiner::Order& order);
  /// Waits for the order that the evaluator task has, if any.
  void collect();
  /// Returns whether a rule that goes by the metrics ends training.
  bool hear(const EvaluateResult& result);
  bool should_stop(int64_t global_step);

  const Estimator& estimator_;
  const EvalSpec& spec_;
  Membership* const membership_;
  std::optional<Examiner> examiner_;  // Unset once the evaluator task may have changed what it knows of the folder.
  std::optional<EvaluatorTask> task_;
  std::optional<Examiner::Order> pending_;
  History history_;
  std::vector<StoppingHook*> followers_;
  std::vector<std::pair<StoppingHook*, std::string>>
      metric_followers_;  // Those that go by history_, and their metrics.
  std::vector<EvaluateResult> results_;
  Examiner::Findings latest_;
  Clock::time_point started_ = Clock::now();  // Of the call, and then of the latest evaluation.
  bool has_checked_input_ = false;
  bool is_first_save_ = true;
  bool has_begun_one_ = false;
  bool has_news_ = false;  // That the followers have not been asked about.
  std::optional<int64_t> throttled_step_;
  bool has_told_ = false;
};

}  // namespace reckon
