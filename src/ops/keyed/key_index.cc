#include "ops/keyed/key_index.h"

#include <algorithm>
#include <bit>

#include "ops/keyed/table.h"

namespace reckon::keyed {

// Storage doubles, and for a moment both copies are there. So the last move is made while that is still within the
// cap, to storage for all rows. Its pages take no memory until they are used.
void reserve_rows(Value& value, int64_t rows, int64_t most) {
  const Shape shape = value.shape();
  value.resize(shape.with(0, rows > most / 4 ? most : rows));
  value.resize(shape);
}

KeyIndex& KeyIndex::of(VariableState& keys) {
  const std::lock_guard lock(keys.derived_mutex);
  if (!keys.derived) keys.derived = std::make_unique<KeyIndex>();
  auto& index = static_cast<KeyIndex&>(*keys.derived);
  if (index.indexed_.has_value() && index.indexed_.bytes().data() == keys.value.bytes().data()) return index;
  if (keys.value.size() > kMostIds) {
    fail("A keyed table has {} keys, and the limit is {}.", keys.value.size(), kMostIds);
  }
  index.indexed_ = Value();
  index.keys_ = keys.value.mutable_data<int64_t>();
  index.build(index.size());
  index.indexed_ = keys.value;
  return index;
}

void KeyIndex::build(int64_t room) {
  buffer_.emplace().reserve(bytes_for(room));
  cells_ = {reinterpret_cast<uint32_t*>(buffer_->data()), static_cast<size_t>(cells_for(room))};
  std::ranges::fill(cells_, 0);
  row_mask_ = std::bit_ceil(static_cast<uint32_t>(room) + 1) - 1;
  room_ = room;
  constexpr int64_t kAhead = 16;
  for (int64_t row = 0; row < size(); ++row) {
    if (row + kAhead < size()) __builtin_prefetch(&cells_[home_of(mix(keys_[row + kAhead]), cells_.size())]);
    insert(row);
  }
}

void KeyIndex::insert(int64_t row) {
  const uint64_t hash = mix(keys_[row]);
  size_t at = home_of(hash, cells_.size());
  while (cells_[at] != 0) at = next_cell(at, cells_.size());
  cells_[at] = (static_cast<uint32_t>(hash) & ~row_mask_) | static_cast<uint32_t>(row + 1);
}

size_t KeyIndex::probe(size_t at, uint64_t hash) const {
  while (cells_[at] != 0 && (cells_[at] ^ static_cast<uint32_t>(hash)) > row_mask_) at = next_cell(at, cells_.size());
  return at;
}

// In three rounds over a block, each of which asks for the memory that the next will read.
void KeyIndex::find(std::span<const int64_t> wanted, std::span<int64_t> rows) const {
  constexpr size_t kBlock = 128;
  const size_t cells = cells_.size();
  for (size_t first = 0; first < wanted.size(); first += kBlock) {
    const size_t end = std::min(first + kBlock, wanted.size());
    for (size_t i = first; i < end; ++i) __builtin_prefetch(&cells_[home_of(mix(wanted[i]), cells)]);
    for (size_t i = first; i < end; ++i) {
      const uint64_t hash = mix(wanted[i]);
      rows[i] = row_in(cells_[probe(home_of(hash, cells), hash)]);
      __builtin_prefetch(keys_.data() + std::max<int64_t>(rows[i], 0));
    }
    for (size_t i = first; i < end; ++i) {
      const uint64_t hash = mix(wanted[i]);
      for (size_t at = home_of(hash, cells); rows[i] >= 0 && keys_[rows[i]] != wanted[i]; at = next_cell(at, cells)) {
        at = probe(at, hash);
        rows[i] = row_in(cells_[at]);
      }
    }
  }
}

void KeyIndex::begin_changes(Value& keys, int64_t rows, int64_t most) {
  indexed_ = Value();
  keys.unshare();
  reserve_rows(keys, rows, most);
  keys_ = keys.mutable_data<int64_t>();
  if (rows > room_ || room_ > most) build(std::min(2 * rows, most));
}

int64_t KeyIndex::append(int64_t key) {
  const int64_t row = size();
  keys_ = {keys_.data(), keys_.size() + 1};
  keys_[row] = key;
  insert(row);
  return row;
}

void KeyIndex::replace(int64_t row, int64_t key) {
  size_t at = home_of(mix(keys_[row]), cells_.size());
  while (row_in(cells_[at]) != row) at = next_cell(at, cells_.size());
  erase_cell(cells_, at, [&](uint32_t cell) { return mix(keys_[row_in(cell)]); });
  keys_[row] = key;
  insert(row);
}

void KeyIndex::end_changes(Value& keys) {
  keys.resize({size()});
  indexed_ = keys;
}

}  // namespace reckon::keyed
