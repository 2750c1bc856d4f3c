#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "estimator/peers.h"
#include "estimator/period.h"
#include "runtime/plan.h"

namespace reckon {

/// What each step of a call computes.
struct Step {
  Tensor loss;
  Tensor batch_size;
  Tensor global_step;                                   ///< Its value after the step.
  Tensors outputs;                                      ///< The train op, the metrics' updates or the predictions.
  int64_t limit = std::numeric_limits<int64_t>::max();  ///< In training the global step to stop at; otherwise a count.

  /// Whether that is a step's program, and not one of a hook's own.
  [[nodiscard]] bool is_run_by(const Program& program) const;
  /// A step's program also fetches what the hooks want. These are the rest.
  [[nodiscard]] Tensors fetches_in(const Program& program) const;
  [[nodiscard]] static Tensor batch_size_in(const Program& program);
};

/// The one loop, for every mode and strategy. It runs steps, and the hooks that are due, until the limit, the end of
/// the input or a hook stops it. It calls every method of the hooks but `begin`.
class StepLoop {
 public:
  /// `context` must outlive the loop, and so must `peers`, which only training has.
  StepLoop(const Step& step, RunContext& context, const Hooks& hooks, Peers* peers = nullptr);

  /// Runs one step. If there is none left, it ends the hooks and returns false, and must not be called again.
  bool next();
  void run();

  /// Of the latest step.
  [[nodiscard]] std::span<const Value> outputs() const;

 private:
  struct Scheduled {
    Shared<Hook> hook;
    timing::Activity activity;
    Due due;
    bool is_running = false;
    Nest fetches;
  };

  [[nodiscard]] int64_t progress() const;
  bool admit();
  bool try_step();
  bool start_hooks();
  Plan& choose_plan(bool has_hooks);
  void run_plan(Plan& plan);
  void finish_hooks();
  void tick();

  const Tensors fetches_;
  const int64_t limit_;
  RunContext& context_;
  Peers* const peers_;
  std::vector<Scheduled> hooks_;
  Clock::time_point now_;
  Plan* plain_ = nullptr;
  // Each kind of step keeps its own buffers, so that a hook's turn does not make the next plain step allocate.
  Values plain_results_;
  Values hook_results_;
  Values* results_ = &plain_results_;
  Values fed_values_;
};

}  // namespace reckon
