#pragma once

#include <functional>

#include "estimator/history.h"
#include "estimator/period.h"
#include "reckon/estimator/early_stopping.h"

namespace reckon {

/// What the functions of early_stopping.h make.
class StoppingHook : public Hook {
 public:
  /// One metric by global step.
  using Series = std::map<int64_t, float>;
  /// The reason to stop, if there is one.
  using Rule = std::function<std::optional<std::string>(const Series&)>;

  /// Without a `metric`, the rule gets no evaluations.
  StoppingHook(Estimator estimator, std::optional<std::string> metric, Rule rule, const EarlyStoppingOptions& options);

  /// Until `unfollow`, train_and_evaluate keeps `history` up to date with its evaluations in `folder`, so that the hook
  /// need not read them back. Returns the metric that the hook needs from those, if any.
  std::optional<std::string> follow(const std::string& folder, const History& history);
  void unfollow() { followed_ = nullptr; }
  /// Whether to stop because of the evaluation that has just ended.
  bool after_evaluation(int64_t global_step) { return !period_.is_set() && should_stop(global_step); }

  void begin() override { reason_.reset(); }
  void after_create_session(RunContext& context) override;
  [[nodiscard]] Due next_due(const RunContext& context) const override;
  void after_run(RunContext& context, const Nest& results) override;
  void end(RunContext& context) override;

 private:
  bool should_stop(int64_t global_step);
  [[nodiscard]] Series series_in(const History& history, int64_t global_step) const;

  Estimator estimator_;
  std::optional<std::string> metric_;
  Rule rule_;
  EarlyStoppingOptions options_;
  Period period_;
  const History* followed_ = nullptr;
  std::optional<std::string> reason_;
};

/// Null for any other hook.
inline StoppingHook* as_stopping_hook(const Shared<Hook>& hook) { return dynamic_cast<StoppingHook*>(hook.get()); }

}  // namespace reckon
