#include "distribute/ps/round.h"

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

void Round::hold_meeting() {
  std::vector<Values> replicas;
  replicas.reserve(arrived_.size());
  for (const auto& [rank, meet] : arrived_) replicas.push_back(meet.values);
  const MeetingParts& parts = arrived_.begin()->second.parts;
  results_.clear();
  if (!parts.empty()) combine(parts, replicas, results_);
  if (meetings_++ == 0) {
    leader_ = arrived_.begin()->first;
    for (auto& [rank, meet] : arrived_) {
      members_.insert(rank);
      batches_[rank] = std::move(meet.batch);
    }
  }
  arrived_.clear();
}

Meet::Answer Round::answer(int64_t rank, const Meet& meet) const {
  return {is_led_by(rank), is_led_by(rank) || !meet.is_for_leader ? results_ : Values()};
}

bool Round::has_leader_reached(int64_t index) const { return has_held(index) || (has_met() && has_arrived(leader_)); }

}  // namespace reckon::distribute
