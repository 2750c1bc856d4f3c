#pragma once

#include <memory>
#include <optional>

#include "distribute/ps/heartbeat.h"
#include "distribute/ps/server.h"
#include "estimator/cluster/end_marker.h"

namespace reckon {

/// This process was told from outside to stop while it was waiting.
struct Halted : std::exception {};

/// A trainer's or the evaluator's place in a cluster, for the whole of one job. A chief without servers is its own.
class Membership {
 public:
  /// It borrows its arguments.
  Membership(const distribute::Task& task, const ClusterOptions& options, const Mission& mission,
             const EndMarker& marker, int64_t job);

  [[nodiscard]] const distribute::Task& task() const { return task_; }
  [[nodiscard]] const ClusterOptions& options() const { return options_; }
  [[nodiscard]] bool is_interrupted() const { return mission_.is_interrupted(); }
  [[nodiscard]] distribute::Link& link() { return link_; }

  /// A fingerprint of the recipe that this task goes by: its mission's, until it takes the chief's job.
  [[nodiscard]] uint64_t recipe() const { return recipe_; }
  void set_recipe(uint64_t recipe) { recipe_ = recipe; }

  /// Sets a note of this task, which the others can fetch.
  void post(const std::string& key, std::string text) { heartbeat_.post(key, std::move(text)); }
  /// For the chief.
  std::vector<distribute::Attendee> attendance() { return link_.ask(distribute::Beat()).attendance; }

  /// The error with which this worker is about to leave is about the job's rows, and so ends the job.
  void blame_input() { blames_input_ = true; }

  /// The chief ends the job, and waits for the others to leave. Any other task just leaves. Neither throws.
  void close(const std::string& failure = "");

 private:
  std::vector<distribute::Peer> reach_servers();
  void on_wait(bool is_missing) const;

  const distribute::Task& task_;
  const ClusterOptions& options_;
  const Mission& mission_;
  const EndMarker& marker_;
  uint64_t recipe_;
  bool blames_input_ = false;
  bool has_failed_ = false;
  std::optional<Clock::time_point> closing_since_;

  std::optional<distribute::Server> own_server_;
  std::unique_ptr<distribute::Listener> listener_;
  distribute::Link link_;
  distribute::Heartbeat heartbeat_;
};

}  // namespace reckon
