#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "reckon/estimator/estimator.h"

namespace reckon::cli {

/// Shows how training goes: as a bar on a terminal, and otherwise as a line every ten seconds.
/// It also ends training when a deferred signal has come.
class ProgressHook : public Hook {
 public:
  explicit ProgressHook(std::optional<int64_t> last_step) : last_step_(last_step) {}

  void after_create_session(RunContext& context) override;
  [[nodiscard]] Due next_due(const RunContext& context) const override;
  void after_run(RunContext& context, const Nest& results) override;
  void end(RunContext& context) override;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string describe(const RunContext& context) const;
  [[nodiscard]] double share_done(const RunContext& context) const;
  void draw(const RunContext& context, size_t width) const;

  std::optional<int64_t> last_step_;
  std::optional<double> loss_;  ///< Smoothed, since one batch's is noisy.
  Clock::time_point next_line_;
};

/// Prints a line about an evaluation, above the bar.
void show_evaluation(const EvaluateResult& result);

}  // namespace reckon::cli
