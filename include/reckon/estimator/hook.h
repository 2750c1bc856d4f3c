#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "reckon/estimator/mode.h"
#include "reckon/estimator/shared.h"
#include "reckon/graph/nest.h"
#include "reckon/runtime/session.h"

namespace reckon {

/// The state of one call of `train`, `evaluate` or `predict`.
struct RunContext {
  Session session;
  int64_t global_step = 0;
  int64_t steps = 0;     ///< Run by this call.
  int64_t examples = 0;  ///< In those steps.
  double seconds = 0;    ///< Spent on those steps and their input, without the time spent on checkpoints.
  float loss = 0;        ///< Of the latest step; 0 in `predict`.
  bool stop_requested = false;
  Mode mode = Mode::kTrain;
  std::string output_dir;  ///< Where this call's events go: the model folder, or the evaluation's folder in it.
  Feeds feeds;             ///< For the coming step.
  /// The call is at its planned end, so the next `train` starts its input anew. A hook may set it with `request_stop`.
  bool has_reached_limit = false;

  /// Ends the call in good order before the next step. Training saves a checkpoint.
  void request_stop() { stop_requested = true; }
  /// In `before_run`: gives a tensor of the graph this value in the coming step.
  void feed(Tensor tensor, Tensor value) { feeds.emplace_back(std::move(tensor), std::move(value)); }
};

/// When a hook next wants to run: in the `step`th step of this call, counted from 1, or in the first step to start
/// after `time`, whichever comes first. The default is never.
struct Due {
  int64_t step = std::numeric_limits<int64_t>::max();
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::time_point::max();
};

/// Code that runs around the steps of `train`, `evaluate` or `predict`: TF's SessionRunHook. It costs nothing until it
/// is due. Only `begin` is called while a graph is being built; in the other methods ops run at once.
class Hook {
 public:
  virtual ~Hook() = default;

  /// The graph is built, and ops can still be added to it.
  virtual void begin() {}
  /// The variables have their values.
  virtual void after_create_session(RunContext& /*context*/) {}
  /// Asked before the first step, and after each step in which the hook ran. By default it runs in every step.
  [[nodiscard]] virtual Due next_due(const RunContext& context) const { return {.step = context.steps + 1}; }
  /// Returns tensors to compute along with the step.
  virtual Nest before_run(RunContext& /*context*/) { return {}; }
  /// `results` has the values of those tensors.
  virtual void after_run(RunContext& /*context*/, const Nest& /*results*/) {}
  /// The last step has run, and training has saved it. Not called after an error.
  virtual void end(RunContext& /*context*/) {}
};

using SessionRunHook = Hook;
using Hooks = std::vector<Shared<Hook>>;

}  // namespace reckon
