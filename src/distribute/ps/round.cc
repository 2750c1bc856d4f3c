#include "distribute/ps/round.h"

#include <utility>

namespace reckon::distribute {

void Round::arrive(int64_t rank, const Meet& meet) {
  if (meet.index != meetings_) fail("A trainer has come to meeting {} of a step, not {}.", meet.index, meetings_);
  if (!arrived_.empty() && meet.parts != arrived_.begin()->second.parts) {
    fail("The trainers' gradients are not of one model. Check that all run the same program.");
  }
  arrived_.try_emplace(rank, meet);
}

void Round::withdraw(int64_t rank) {
  arrived_.erase(rank);
  members_.erase(rank);
}

// Values that do not fit are gone with the error, and the other trainers bring theirs again.
void Round::hold_meeting() {
  std::map<int64_t, Meet> present = std::exchange(arrived_, {});
  std::vector<Values> replicas;
  replicas.reserve(present.size());
  for (auto& [rank, meet] : present) replicas.push_back(std::move(meet.values));
  Values results;
  if (const MeetingParts& parts = present.begin()->second.parts; !parts.empty()) combine(parts, replicas, results);
  results_ = std::move(results);
  if (meetings_++ > 0) return;
  leader_ = present.begin()->first;
  for (auto& [rank, meet] : present) {
    members_.insert(rank);
    batches_[rank] = std::move(meet.batch);
  }
}

Meet::Answer Round::answer(int64_t rank, const Meet& meet) const {
  return {is_led_by(rank), is_led_by(rank) || !meet.is_for_leader ? results_ : Values()};
}

bool Round::has_leader_reached(int64_t index) const { return has_held(index) || (has_met() && has_arrived(leader_)); }

}  // namespace reckon::distribute
