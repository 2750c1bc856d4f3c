// Each rank sends its values to every other, and adds them up itself. A large dense value would so travel once for each
// rank. Instead each rank adds up one slice of it, and in a second round sends that to the others.
#include "estimator/all_reduce.h"

#include <algorithm>

#include "distribute/wire.h"

namespace reckon {
namespace {

using distribute::decode;
using distribute::encode;
using distribute::Topic;

constexpr int64_t kSmallestSliced = 1 << 14;

struct Contribution {
  std::string marker;
  Values values;  // None from a rank that stays away.

  void fields(auto&& f) { f(marker, values); }
};

class Slicing {
 public:
  Slicing(std::span<const MeetingPart> parts, const Values& own, int ranks) : own_(own), ranks_(ranks) {
    for (size_t i = 0; ranks > 2 && i < parts.size(); ++i) {
      if (!parts[i].is_rows && is_floating(own[i].dtype()) && own[i].size() >= kSmallestSliced) sliced_.push_back(i);
    }
  }

  [[nodiscard]] bool is_needed() const { return !sliced_.empty(); }

  [[nodiscard]] Values for_rank(int rank) const {
    Values values = own_;
    for (const size_t i : sliced_) {
      values[i].reset(own_[i].dtype(), {start(i, rank + 1) - start(i, rank)});
      values[i].copy_elements(0, own_[i], start(i, rank), values[i].size());
    }
    return values;
  }

  /// The second round, which makes the slices among `results` whole.
  void complete(distribute::Ranks& ranks, Values& results) const {
    Values summed;
    for (const size_t i : sliced_) {
      summed.push_back(std::exchange(results[i], Value(own_[i].dtype(), own_[i].shape())));
    }
    ranks.send_to_others(Topic::kSlices, encode(summed));
    const std::vector<std::string> messages = ranks.receive_from_others(Topic::kSlices);
    for (int rank = 0; rank < ranks_; ++rank) {
      const Values slices = rank == ranks.rank() ? summed : decode<Values>(messages[rank]);
      // The first round has shown that every rank's values have these sizes.
      for (size_t k = 0; k < sliced_.size(); ++k) {
        results[sliced_[k]].copy_elements(start(sliced_[k], rank), slices.at(k), 0, slices[k].size());
      }
    }
  }

 private:
  [[nodiscard]] int64_t start(size_t input, int rank) const { return own_[input].size() * rank / ranks_; }

  const Values& own_;
  int ranks_;
  std::vector<size_t> sliced_;
};

}  // namespace

bool all_reduce(distribute::Ranks& ranks, std::string_view marker, std::span<const MeetingPart> parts,
                const Values& own, Values& results) {
  const Slicing slicing(parts, own, ranks.size());
  const auto message_for = [&](int rank) { return encode(Contribution{std::string(marker), slicing.for_rank(rank)}); };
  if (!slicing.is_needed()) ranks.send_to_others(Topic::kMeeting, message_for(0));
  for (int to = 0; slicing.is_needed() && to < ranks.size(); ++to) {
    if (to != ranks.rank()) ranks.send(to, Topic::kMeeting, message_for(to));
  }

  std::vector<Values> replicas;
  for (const std::string& message : ranks.receive_from_others(Topic::kMeeting)) {
    if (std::ssize(replicas) == ranks.rank()) {
      replicas.push_back(slicing.for_rank(ranks.rank()));
      continue;
    }
    auto [their_marker, values] = decode<Contribution>(message);
    if (values.empty()) return false;
    if (their_marker != marker) {
      fail<FailedPrecondition>("Rank {} has come to {}, and rank {} to {}. All must have the same model function.",
                               ranks.rank(), quote(marker), replicas.size(), quote(their_marker));
    }
    replicas.push_back(std::move(values));
  }
  combine(parts, replicas, results);
  if (slicing.is_needed()) slicing.complete(ranks, results);
  return true;
}

void stay_away(distribute::Ranks& ranks) {
  ranks.send_to_others(Topic::kMeeting, encode(Contribution()));
  ranks.receive_from_others(Topic::kMeeting);
}

}  // namespace reckon
