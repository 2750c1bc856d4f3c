#include "distribute/ps/gate.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace reckon::distribute {
namespace {

constexpr int64_t kPaused = std::numeric_limits<int64_t>::min();

void check_batch(const Batch& batch) {
  if (!std::in_range<uint32_t>(batch.rows)) fail("A batch cannot have {} rows.", batch.rows);
}

Setback void_step() { return {.kind = Setback::Kind::kVoid}; }

}  // namespace

Gate::Gate(const Roster& roster, const Publish& publish, int64_t global_step)
    : roster_(roster),
      terms_(publish.terms),
      opened_at_(roster.now()),
      awaited_(publish.awaited),
      moved_at_(roster.now()),
      progress_{global_step},
      hold_(kPaused) {
  if (terms_.shares < 1 || terms_.shares != std::ssize(publish.starts)) fail("The shares do not fit their number.");
  for (const InputPositions& start : publish.starts) shares_[std::ssize(shares_)] = {start};
}

std::optional<int64_t> Gate::share_of(int64_t rank) const {
  const auto found = std::ranges::find_if(shares_, [&](const auto& share) { return share.second.holder == rank; });
  return found != shares_.end() ? std::optional(found->first) : std::nullopt;
}

bool Gate::is_reserved(int64_t share) const {
  if (shares_.at(share).was_claimed) return false;
  if (roster_.has_heard(share)) return roster_.is_present(share);
  return share < std::ssize(awaited_) || roster_.now() - opened_at_ < kLeaseSeconds;
}

// Its own if that is free, and otherwise that of a trainer who is gone.
std::optional<int64_t> Gate::find_share(int64_t rank) {
  if (const auto held = share_of(rank)) return held;
  if (!terms_.is_split) shares_.try_emplace(rank);  // A sparse cluster may have more trainers than the chief knew of.
  const auto is_free = [&](const auto& entry) {
    const auto& [index, share] = entry;
    return !share.holder && !share.has_ended && (index == rank || (terms_.is_split && !is_reserved(index)));
  };
  auto found = shares_.find(rank);
  if (found == shares_.end() || !is_free(*found)) found = std::ranges::find_if(shares_, is_free);
  if (found == shares_.end()) return std::nullopt;
  found->second.holder = rank;
  found->second.was_claimed = true;
  return found->first;
}

std::optional<int64_t> Gate::absentee() const {
  for (const auto& [index, share] : shares_) {
    const std::optional<int64_t> reader = is_reserved(index) ? index : share.holder;
    if (!reader || round_.has_arrived(*reader)) continue;
    if (!round_.has_met() || round_.members().contains(*reader)) return reader;
  }
  return std::nullopt;
}

void Gate::begin_round() {
  round_ = Round(round_.number() + 1);
  tickets_.clear();
}

void Gate::return_ticket(int64_t rank) {
  if (round_.is_led_by(rank)) return begin_round();
  tickets_.erase(rank);
  round_.withdraw(rank);
}

void Gate::drop(int64_t rank) {
  return_ticket(rank);
  if (const auto share = share_of(rank)) shares_[*share].holder.reset();
}

void Gate::drop_the_lost() {
  for (const auto& [index, share] : shares_) {
    if (share.holder && !roster_.is_present(*share.holder)) drop(*share.holder);
  }
}

Setback Gate::wait_for(int64_t rank) const {
  if (!roster_.is_present(kChiefRank) || rank == kChiefRank) return roster_.wait_for(kChiefRank);
  const bool is_awaited = !roster_.has_heard(rank) && rank < std::ssize(awaited_);
  return {.text = is_awaited ? awaited_[rank] : roster_.name(rank),
          .seconds = roster_.now() - moved_at_,
          .is_busy = roster_.is_present(rank)};
}

Reply<Admit> Gate::admit(int64_t rank, const Admit& request) {
  return_ticket(rank);
  if (request.hold && std::exchange(hold_, *request.hold) != hold_) moved_at_ = roster_.now();
  if (request.ending && request.share && request.share == share_of(rank)) {
    shares_[*request.share] = {.positions = *request.ending, .has_ended = true, .was_claimed = true};
  }
  Admit::Answer answer{.progress = progress_, .round = round_.number()};
  const auto tell_chief = [&](Admit::Verdict verdict) -> Reply<Admit> {
    answer.verdict = verdict;
    return rank == kChiefRank ? Reply<Admit>(answer) : wait_for(kChiefRank);
  };
  if (!roster_.is_present(kChiefRank)) return wait_for(kChiefRank);  // No checkpoint would ever hold the step.
  if (round_.has_met()) return wait_for(round_.leader());
  if (progress_.global_step >= hold_) return tell_chief(Admit::Verdict::kHeld);
  const uint64_t steps_left = static_cast<uint64_t>(hold_) - progress_.global_step;
  if (!terms_.is_sync && tickets_.size() >= steps_left) return wait_for(*tickets_.begin());

  const bool is_in_place = request.share && request.share == share_of(rank);
  const std::optional<int64_t> share = find_share(rank);
  if (!share) {
    const bool has_input = std::ranges::any_of(
        shares_, [&](const auto& entry) { return entry.second.holder || is_reserved(entry.first); });
    return has_input ? wait_for(absentee().value_or(kChiefRank)) : tell_chief(Admit::Verdict::kInputEnded);
  }
  if (!is_in_place) answer.assignment = {*share, shares_[*share].positions};
  tickets_.insert(rank);
  return answer;
}

// Until a round has met, its trainers only read, and one of those that they wait for may be the chief.
Reply<Pause> Gate::pause() {
  hold_ = kPaused;
  return_ticket(kChiefRank);
  if (round_.has_met()) return wait_for(round_.leader());
  if (!terms_.is_sync && !tickets_.empty()) return wait_for(*tickets_.begin());
  Pause::Answer answer{progress_};
  for (int64_t i = 0; i < terms_.shares; ++i) answer.shares.push_back(shares_[i].positions);
  return answer;
}

Reply<Meet> Gate::meet(int64_t rank, const Meet& request) {
  check_batch(request.batch);
  if (request.round == committed_.number() && committed_.has_held(request.index)) {
    return committed_.answer(rank, request);
  }
  if (request.round != round_.number() || !tickets_.contains(rank) || share_of(rank) != request.batch.share) {
    return void_step();
  }
  if (round_.has_met() && !round_.members().contains(rank)) return void_step();
  if (!round_.has_held(request.index)) {
    round_.arrive(rank, request);
    if (const auto missing = absentee()) return wait_for(*missing);
    if (!round_.has_met() && progress_.global_step >= hold_) return wait_for(kChiefRank);
    round_.hold_meeting();
  }
  return round_.answer(rank, request);
}

Reply<Follow> Gate::follow(int64_t rank, const Follow& request) {
  if (request.round == committed_.number()) return Nothing();
  if (request.round != round_.number() || !round_.members().contains(rank)) return void_step();
  if (round_.has_leader_reached(request.index)) return Nothing();
  return wait_for(round_.leader());
}

bool Gate::may_commit(int64_t rank, const Batch& batch) const {
  check_batch(batch);
  return terms_.is_sync ? round_.is_led_by(rank) : tickets_.contains(rank) && share_of(rank) == batch.share;
}

void Gate::commit(int64_t rank, const Batch& batch) {
  const auto count = [&](const Batch& taken) {
    shares_[taken.share].positions = taken.positions;
    progress_.examples += taken.rows;
  };
  if (terms_.is_sync) {
    for (const auto& [member, taken] : round_.batches()) count(taken);
    committed_ = round_;
    begin_round();
  } else {
    count(batch);
    tickets_.erase(rank);
  }
  ++progress_.steps;
  moved_at_ = roster_.now();
}

}  // namespace reckon::distribute
