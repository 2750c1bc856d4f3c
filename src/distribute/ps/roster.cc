#include "distribute/ps/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace reckon::distribute {

void Roster::tick() {
  const auto last = std::exchange(ticked_, std::chrono::steady_clock::now());
  now_ += std::min(std::chrono::duration<double>(ticked_ - last).count(), 1.0);
}

Roster::Arrival Roster::hear(const Sender& sender) {
  constexpr double kBeatsMissed = 4;
  const auto found = members_.find(sender.rank);
  if (found != members_.end() && found->second.sender.life == sender.life) {
    found->second.heard = now_;
    return Arrival::kKnown;
  }
  const bool is_taken = is_present(sender.rank) && silence(sender.rank) < kBeatsMissed * kBeatSeconds;
  if (is_taken && sender.job <= found->second.sender.job) return Arrival::kTwin;
  members_[sender.rank] = {sender, now_};
  return Arrival::kNew;
}

bool Roster::is_ahead_of_chief(const Sender& sender) const {
  return is_present(kChiefRank) && sender.job > members_.at(kChiefRank).sender.job;
}

bool Roster::is_present(int64_t rank) const {
  return has_heard(rank) && !members_.at(rank).has_left && silence(rank) < kLeaseSeconds;
}

double Roster::silence(int64_t rank) const { return now_ - (has_heard(rank) ? members_.at(rank).heard : 0); }

std::string Roster::name(int64_t rank) const {
  if (has_heard(rank)) return members_.at(rank).sender.name;
  if (rank == kChiefRank) return "the chief";
  return rank == kEvaluatorRank ? "the evaluator" : fmt::format("trainer {}", rank);
}

std::vector<Attendee> Roster::attendance() const {
  std::vector<Attendee> all;
  all.reserve(members_.size());
  for (const auto& [rank, member] : members_) all.push_back({rank, name(rank), is_present(rank), member.has_left});
  return all;
}

}  // namespace reckon::distribute
