#include "ops/keyed/waiting_room.h"

#include <algorithm>

#include "base/messages.h"
#include "ops/keyed/table.h"

namespace reckon::keyed {
namespace {

constexpr uint64_t kCountBits = kMostCount;

constexpr uint64_t hash_in(uint64_t cell) { return cell & ~kCountBits; }
constexpr int64_t count_in(uint64_t cell) { return static_cast<int64_t>(cell & kCountBits); }
constexpr bool is_crowded(int64_t keys, int64_t cells) { return keys > cells / 4 * 3; }

[[noreturn]] void refuse_counts() { fail<DataLoss>("The counts of the ids that wait for a keyed table are damaged."); }

}  // namespace

WaitingRoom::WaitingRoom(Value& stored, int64_t capacity) : stored_(stored), most_cells_(cells_for(capacity)) {
  if (stored.size() > 1 + most_cells_) stored = Value(DType::kInt64, {0});
  view();
}

void WaitingRoom::view() {
  if (stored_.size() == 0) return;
  occupied_ = stored_.mutable_data<int64_t>().data();
  cells_ = {reinterpret_cast<uint64_t*>(occupied_ + 1), static_cast<size_t>(stored_.size() - 1)};
  if (std::ssize(cells_) < kFewestCells || *occupied_ < 0 || *occupied_ >= std::ssize(cells_)) refuse_counts();
}

void WaitingRoom::expect(int64_t keys) {
  const int64_t all = keys + (is_empty() ? 0 : *occupied_);
  if (!is_crowded(all, std::ssize(cells_)) || std::ssize(cells_) == most_cells_) return;
  const int64_t wanted = std::max(3 * all, kFewestCells);
  const std::span<const uint64_t> old_cells = cells_;
  const Value old =
      std::exchange(stored_, Value::zeros(DType::kInt64, {1 + (wanted > most_cells_ / 2 ? most_cells_ : wanted)}));
  view();
  for (const uint64_t cell : old_cells) put(cell);
}

void WaitingRoom::prefetch(int64_t key) const {
  __builtin_prefetch(&cells_[home_of(hash_in(mix(key)), cells_.size())]);
}

size_t WaitingRoom::find(uint64_t hash) const {
  const size_t home = home_of(hash, cells_.size());
  size_t at = home;
  while (cells_[at] != 0 && hash_in(cells_[at]) != hash) {
    at = next_cell(at, cells_.size());
    if (at == home) refuse_counts();
  }
  return at;
}

void WaitingRoom::put(uint64_t cell) {
  if (count_in(cell) == 0) return;
  cells_[find(hash_in(cell))] = cell;
  ++*occupied_;
}

WaitingRoom::Seat WaitingRoom::arrive(int64_t key, int64_t times) {
  if (const int64_t cells = std::ssize(cells_); is_crowded(*occupied_ + 1, cells)) {
    while (*occupied_ > cells / 2) halve_counts();
  }
  const uint64_t hash = hash_in(mix(key));
  const size_t at = find(hash);
  *occupied_ += cells_[at] == 0 ? 1 : 0;
  const int64_t count = std::min(count_in(cells_[at]) + times, kMostCount);
  cells_[at] = hash | static_cast<uint64_t>(count);
  return {at, count};
}

void WaitingRoom::leave(const Seat& seat) {
  erase_cell(cells_, seat.cell, hash_in);
  --*occupied_;
}

// Going round from an empty cell, each key is put back somewhere between its home and where it was.
void WaitingRoom::halve_counts() {
  if (is_empty()) return;
  *occupied_ = 0;
  const auto halve = [&](std::span<uint64_t> part) {
    for (uint64_t& place : part) {
      const uint64_t cell = std::exchange(place, 0);
      put(hash_in(cell) | (cell & kCountBits) / 2);
    }
  };
  const auto empty = std::ranges::find(cells_, 0);
  halve({empty, cells_.end()});
  halve({cells_.begin(), empty});
}

}  // namespace reckon::keyed
