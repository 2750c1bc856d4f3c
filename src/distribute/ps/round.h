#pragma once

#include <map>
#include <set>

#include "distribute/ps/protocol.h"

namespace reckon::distribute {

/// The meetings of one synchronous step. Its members are settled by the first, and the lowest rank among them leads.
class Round {
 public:
  explicit Round(int64_t number) : number_(number) {}

  [[nodiscard]] int64_t number() const { return number_; }
  /// Once it has, the leader may be writing.
  [[nodiscard]] bool has_met() const { return meetings_ > 0; }
  [[nodiscard]] int64_t leader() const { return leader_; }
  [[nodiscard]] bool is_led_by(int64_t rank) const { return has_met() && leader_ == rank; }
  [[nodiscard]] const std::set<int64_t>& members() const { return members_; }

  /// Throws InvalidArgument for a meeting that is out of turn.
  void arrive(int64_t rank, const Meet& meet);
  void withdraw(int64_t rank);
  [[nodiscard]] bool has_arrived(int64_t rank) const { return arrived_.contains(rank); }
  [[nodiscard]] bool has_held(int64_t index) const { return index < meetings_; }

  /// Among those that have arrived. Throws InvalidArgument if their values do not fit together.
  void hold_meeting();
  /// Of the latest meeting.
  [[nodiscard]] Meet::Answer answer(int64_t rank, const Meet& meet) const;
  [[nodiscard]] bool has_leader_reached(int64_t index) const;

  /// Of all that came to the first meeting, by rank.
  [[nodiscard]] const std::map<int64_t, Batch>& batches() const { return batches_; }

 private:
  int64_t number_;
  int64_t meetings_ = 0;
  int64_t leader_ = 0;
  std::set<int64_t> members_;
  std::map<int64_t, Meet> arrived_;
  std::map<int64_t, Batch> batches_;
  Values results_;
};

}  // namespace reckon::distribute
