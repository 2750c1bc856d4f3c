#pragma once

#include <optional>
#include <string>

#include "checkpoint/folder.h"
#include "estimator/period.h"
#include "reckon/estimator/hooks.h"

namespace reckon {

/// Saves before the first step, as often as its settings ask, and after the last step.
class CheckpointHook : public Hook {
 public:
  struct Settings {
    std::string folder;
    Period period;
    std::string stem = "model.ckpt";
    Listeners listeners;
    std::optional<Saver> saver;
    std::optional<int64_t> at_multiples_of;  ///< Of the global step, beside the period.
    SaveSettings rotation;
    std::string restored;  ///< The checkpoint of this folder that the session starts from, if any.
  };

  explicit CheckpointHook(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }

  void begin() override;
  void after_create_session(RunContext& context) override;
  [[nodiscard]] Due next_due(const RunContext& context) const override;
  void after_run(RunContext& context, const Nest& results) override;
  void end(RunContext& context) override;

  /// Saves without telling the listeners. `finished` tells the next call of `train` to start its input anew.
  void write(const RunContext& context, bool finished);

 private:
  /// True if a listener wants training to stop.
  bool save(RunContext& context);

  Settings settings_;
  std::string prefix_;
  std::optional<int64_t> saved_step_;
  Due periodic_;
};

}  // namespace reckon
