#pragma once

#include <optional>
#include <string>

#include "estimator/model_graph.h"

namespace reckon {

/// Saves before the first step, as often as the config asks, and after the last step.
class CheckpointHook : public Hook {
 public:
  /// `restored` is the checkpoint that the session started from, or empty.
  CheckpointHook(const ModelGraph& model, std::string folder, RunConfig config, std::string restored)
      : model_(model), folder_(std::move(folder)), config_(std::move(config)), prefix_(std::move(restored)) {}

  void after_create_session(RunContext& context) override;
  [[nodiscard]] Due next_due(const RunContext& context) const override;
  void after_run(RunContext& context, const Nest& results) override;
  void end(RunContext& context) override;

  /// `finished` tells the next call of `train` to start its input anew.
  void save(const RunContext& context, bool finished);

 private:
  const ModelGraph& model_;
  std::string folder_;
  RunConfig config_;
  std::string prefix_;
  std::optional<int64_t> saved_step_;
  std::chrono::steady_clock::time_point saved_time_ = std::chrono::steady_clock::now();
};

}  // namespace reckon
