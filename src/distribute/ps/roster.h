#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "distribute/ps/protocol.h"

namespace reckon::distribute {

/// The tasks that a server has heard, and which of them are still there.
class Roster {
 public:
  enum class Arrival {
    kKnown,
    kNew,   ///< In place of any that had its rank before.
    kTwin,  ///< Another process has its rank, and was heard a moment ago. Nothing has changed.
  };

  /// Moves the clock on, but by no more than a second. So a server that was itself held up gives nobody up for lost.
  void tick();
  /// In seconds, by that clock.
  [[nodiscard]] double now() const { return now_; }

  Arrival hear(const Sender& sender);
  void see_off(int64_t rank) { members_.at(rank).has_left = true; }

  [[nodiscard]] bool has_heard(int64_t rank) const { return members_.contains(rank); }
  /// Whether it has gone on to a later job.
  [[nodiscard]] bool is_ahead_of_chief(const Sender& sender) const;
  [[nodiscard]] bool is_present(int64_t rank) const;
  /// Since it was last heard, or else since the start.
  [[nodiscard]] double silence(int64_t rank) const;
  [[nodiscard]] std::string name(int64_t rank) const;
  [[nodiscard]] std::vector<Attendee> attendance() const;

  /// Tells a trainer to wait for that task.
  [[nodiscard]] Setback wait_for(int64_t rank) const { return {.text = name(rank), .seconds = silence(rank)}; }

 private:
  struct Member {
    Sender sender;
    double heard = 0;
    bool has_left = false;
  };

  std::map<int64_t, Member> members_;
  std::chrono::steady_clock::time_point ticked_ = std::chrono::steady_clock::now();
  double now_ = 0;
};

}  // namespace reckon::distribute
