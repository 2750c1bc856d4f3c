#pragma once

#include <memory>
#include <optional>
#include <string>

#include "checkpoint/background_save.h"
#include "checkpoint/saving.h"
#include "estimator/peers.h"
#include "estimator/period.h"
#include "reckon/estimator/hooks.h"

namespace reckon {

/// Saves at multiples of the global step, which stay the same wherever a call starts.
struct RoundSaves {
  bool aligns_period = false;                   ///< A period in steps counts from step 0, not from the call's start.
  std::optional<int64_t> every = std::nullopt;  ///< Beside the period.
};

/// A listener that reaches checkpoints only through checkpoint/folder.h, and so may hear of one before it is whole.
class PatientListener : public CheckpointSaverListener {
 public:
  /// The newest checkpoint is whole, so looking at it costs no wait. This may come before or after its `after_save`.
  virtual void after_write() = 0;
};

/// Saves before the first step, as often as its settings ask, and after the last step. Training goes on while a large
/// checkpoint goes from the system's cache to the disk, unless a listener or another task may want its files.
class CheckpointHook : public Hook {
 public:
  struct Settings {
    std::string folder;
    Period period;
    std::string stem = "model.ckpt";
    Listeners listeners;
    std::optional<Saver> saver;
    RoundSaves round_saves;
    SaveSettings rotation;
    std::string restored;  ///< The checkpoint of this folder that the session starts from, if any.
    Peers* peers = nullptr;
  };

  explicit CheckpointHook(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }

  void begin() override;
  void after_create_session(RunContext& context) override;
  [[nodiscard]] Due next_due(const RunContext& context) const override;
  void after_run(RunContext& context, const Nest& results) override;
  void end(RunContext& context) override;

  /// For one who knows when all trainers are between two steps. The hook is then never due.
  void leave_timing_to_caller() { is_timed_by_caller_ = true; }
  /// Saves, unless this step is saved already. A listener may request a stop.
  void save_between_steps(RunContext& context, bool is_last);

  /// The first half of `end`, which leaves out the listeners' `after_save` and `end`.
  void save_last_step(RunContext& context);
  /// Saves without telling the listeners. `finished` tells the next call of `train` to start its input anew.
  void write(RunContext& context, bool finished);
  /// Throws if a save has failed in the background. Does not wait.
  void check_background();

 private:
  void begin_write(RunContext& context, bool finished);
  void finish_write();
  void await_background();
  void save(RunContext& context);
  /// True if a listener wants training to stop.
  bool announce(RunContext& context);
  void announce_last(RunContext& context);

  Settings settings_;
  std::string prefix_;
  std::optional<int64_t> saved_step_;
  bool is_announced_ = true;
  bool is_timed_by_caller_ = false;
  bool is_large_ = false;  // The latest checkpoint.
  Due periodic_;
  std::shared_ptr<BackgroundSave> background_;
};

}  // namespace reckon
